"""Filters over dictionaries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from jinja2 import Environment, pass_environment

from ...core.errors import TemplateError
from ...core.templating.lazy import guarded
from ...core.values import merge
from ...core.values.convert import type_name
from .sequences import flatten


def combine(*terms: Any, recursive: bool = False, list_merge: str = "replace", **others: Any) -> Any:
    if others:
        raise TemplateError("'recursive' and 'list_merge' are the only valid keyword arguments")
    mappings = flatten(terms, levels=1)
    # Copying also reads every value, so one that is undefined makes the result undefined.
    mappings = [dict(guarded(dict(mapping))) if isinstance(mapping, Mapping) else mapping for mapping in mappings]
    if len(mappings) < 2:
        return mappings[0] if mappings else {}
    if list_merge not in merge.LIST_MERGES:
        raise TemplateError(f"'list_merge' must be one of {', '.join(map(repr, merge.LIST_MERGES))}")
    if not all(isinstance(mapping, Mapping) for mapping in mappings):
        kinds = ", ".join(f"'{type_name(mapping)}'" for mapping in mappings)
        raise TemplateError(f"failed to combine variables, expected dicts but got {kinds}")
    # From the right: it shows when lists are merged, or a value that is not a dict comes between two that are.
    result = mappings.pop()
    for lower in reversed(mappings):
        result = merge.combine(lower, result, recursive, list_merge)
    return result


def dict2items(mydict: Any, key_name: str = "key", value_name: str = "value") -> list[dict[str, Any]]:
    if not isinstance(mydict, Mapping):
        raise TemplateError(f"dict2items requires a dictionary, got <class '{type_name(mydict)}'> instead.")
    return [{key_name: key, value_name: mydict[key]} for key in mydict]


def items2dict(mylist: Any, key_name: str = "key", value_name: str = "value") -> dict[Any, Any]:
    if not isinstance(mylist, list | tuple):
        raise TemplateError(f"items2dict requires a list, got <class '{type_name(mylist)}'> instead.")
    try:
        return {item[key_name]: item[value_name] for item in mylist}
    except KeyError:
        raise TemplateError(
            f"items2dict requires each dictionary in the list to contain the keys '{key_name}' and '{value_name}', "
            f"got {mylist} instead."
        ) from None
    except TypeError:
        raise TemplateError(f"items2dict requires a list of dictionaries, got {mylist} instead.") from None


@pass_environment
def extract(environment: Environment, item: Any, container: Any, morekeys: Any = None) -> Any:
    value = container
    for key in (item,) if morekeys is None else (item, *morekeys) if isinstance(morekeys, list) else (item, morekeys):
        try:
            value = value[key]
        except (TypeError, LookupError):
            value = environment.getitem(value, key)
    return value


def rekey_on_member(data: Any, key: Any, duplicates: str = "error") -> dict[Any, Any]:
    if duplicates not in ("error", "overwrite"):
        raise TemplateError(f"duplicates parameter to rekey_on_member has unknown value {duplicates!r}")
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        raise TemplateError("Type is not a valid list, set, or dict")
    result: dict[Any, Any] = {}
    for item in data.values() if isinstance(data, Mapping) else data:
        if not isinstance(item, Mapping):
            raise TemplateError("List item is not a valid dict")
        if key not in item:
            raise TemplateError(f"Key {key!r} was not found.")
        if duplicates == "error" and item[key] in result:
            raise TemplateError(f"Key {item[key]!r} is not unique, cannot convert to dict.")
        result[item[key]] = item
    return result
