"""Filters over lists."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from jinja2 import Environment, filters, pass_context, pass_environment
from jinja2.runtime import Context

from ...core.source import SourceStr
from ...core.templating.lazy import guarded
from ...core.templating.values import RenderedMapping, takes_nested_markers

_NULLS = (None, "None", "null")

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
    plugin = context.environment.filters.get(args[0]) if args and value else None
    if plugin is None:
        return filters.sync_do_map(context, value, *args, **kwargs)
    items = list(value)
    if len(args) > 1 and isinstance(args[1], RenderedMapping):  # as in `map('extract', hostvars)`
        args[1]._expect(items)
    return guarded(plugin.each(context, items, args[1:], kwargs))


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
    depth = math.inf if levels is None else levels
    return list(_leaves(mylist, depth, _NULLS if skip_nulls else ()))


def _leaves(items: Iterable[Any], depth: float, unwanted: tuple[str | None, ...]) -> Iterator[Any]:
    for item in items:
        if isinstance(item, list | tuple | range) and depth >= 1:
            yield from _leaves(item, depth - 1, unwanted)
        elif item not in unwanted:
            yield item
