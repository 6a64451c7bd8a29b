"""Filters over lists."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from random import Random, SystemRandom
from typing import Any

from jinja2 import Environment, filters, pass_context, pass_environment
from jinja2.runtime import Context

from ...core.errors import TemplateError
from ...core.source import SourceStr
from ...core.templating.lazy import guarded
from ...core.templating.values import takes_nested_markers

combinations = itertools.combinations
permutations = itertools.permutations
product = itertools.product
zip_longest = itertools.zip_longest
zip_shortest = zip


def _passing_markers(function: Callable[..., Any]) -> Callable[..., Any]:
    """These hand each item on to another filter or a test, which decides what an undefined one means."""

    @takes_nested_markers
    @pass_context
    def call(context: Context, /, *args: Any, **kwargs: Any) -> Any:
        return function(context, *args, **kwargs)

    return call


@takes_nested_markers
@pass_context
def map_items(context: Context, value: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not args or not value or (plugin := context.environment.filters.get(args[0])) is None:
        return filters.sync_do_map(context, value, *args, **kwargs)
    return guarded(plugin.each(context, list(value), args[1:], kwargs))


select = _passing_markers(filters.sync_do_select)
reject = _passing_markers(filters.sync_do_reject)
selectattr = _passing_markers(filters.sync_do_selectattr)
rejectattr = _passing_markers(filters.sync_do_rejectattr)


@pass_environment
def sort(environment: Environment, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
    """Jinja's, which makes a list as the key of every item, only where that is needed."""
    if not args and not kwargs and type(value) is list:
        kinds = set(map(type, value))
        if kinds <= {int, float}:
            return sorted(value)
        if kinds <= {str, SourceStr}:
            return sorted(value, key=str.lower)
    return filters.do_sort(environment, value, *args, **kwargs)


def flatten(mylist: Iterable[Any], levels: Any = None, skip_nulls: bool = True) -> list[Any]:
    flat = []
    for item in mylist:
        if skip_nulls and (item is None or item in ("None", "null")):
            continue
        if isinstance(item, list | tuple | range) and (levels is None or levels >= 1):
            flat += flatten(item, None if levels is None else int(levels) - 1, skip_nulls)
        else:
            flat.append(item)
    return flat


def random_item(end: Any, start: int | None = None, step: int | None = None, seed: Any = None) -> Any:
    source = SystemRandom() if seed is None else Random(seed)
    if isinstance(end, int):
        return source.randrange(start or 0, end, step or 1)
    if not isinstance(end, Iterable):
        raise TemplateError("random can only be used on sequences and integers")
    if start or step:
        raise TemplateError("start and step can only be used with integer values")
    return source.choice(end)  # type: ignore[arg-type]


def shuffle(mylist: Any, seed: Any = None) -> Any:
    if not isinstance(mylist, Iterable):
        return mylist
    items = list(mylist)
    Random(seed or None).shuffle(items)
    return items


def subelements(obj: Any, subelements: Any, skip_missing: bool = False) -> Iterator[tuple[Any, Any]]:
    if not isinstance(obj, dict | list):
        raise TemplateError("obj must be a list of dicts or a nested dict")
    if not isinstance(subelements, str | list):
        raise TemplateError("subelements must be a list or a string")
    keys = subelements.split(".") if isinstance(subelements, str) else subelements
    for element in obj.values() if isinstance(obj, dict) else obj:
        for child in _children(element, keys, skip_missing):
            yield element, child


def _children(element: Any, keys: list[Any], skip_missing: bool) -> list[Any]:
    for key in keys:
        try:
            element = element[key]
        except KeyError:
            if skip_missing:
                return []
            raise TemplateError(f"could not find {key!r} key in iterated item {element!r}") from None
        except TypeError:
            raise TemplateError(f"the key {key} should point to a dictionary, got '{element}'") from None
    if not isinstance(element, list):
        raise TemplateError(f"the key {keys[-1]!r} should point to a list, got {element!r}")
    return element
