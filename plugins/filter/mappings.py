"""Filters over dictionaries."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import reduce
from operator import getitem
from typing import Any

from jinja2 import Environment, pass_environment

from ...core.errors import TemplateError
from ...core.templating.lazy import guarded, reach, resolve
from ...core.templating.materialise import plain
from ...core.templating.values import ABSENT
from ...core.values import merge
from ...core.values.convert import type_name
from .sequences import flatten


def combine(*terms: Any, recursive: bool = False, list_merge: str = "replace", **others: Any) -> Any:
    if others:  # ansible-core's `filter_core` test matches this sentence
        raise TemplateError(
            f"It got {min(others)!r}: 'recursive' and 'list_merge' are the only valid keyword arguments."
        )
    layers = [_read_in_full(term) for term in flatten(terms, levels=1)]
    combined = layers.pop() if layers else {}
    # From the right: it shows when lists are merged, or a value that is not a dict comes between two that are.
    for lower in reversed(layers):
        _need_choice("list_merge", list_merge, merge.LIST_MERGES)
        if not (isinstance(lower, Mapping) and isinstance(combined, Mapping)):
            kinds = f"{type_name(lower)} and {type_name(combined)}"
            raise TemplateError(f"It failed to combine variables, expected dicts but got {kinds}.")
        combined = merge.combine(lower, combined, recursive, list_merge)
    return combined


def _read_in_full(value: Any) -> Any:
    """A copy of a mapping. Making it reads every value, so one that is undefined makes the result undefined."""
    return dict(guarded(dict(value))) if isinstance(value, Mapping) else value


def _need_choice(option: str, value: Any, choices: Collection[str]) -> None:
    if value not in choices:
        raise TemplateError(f"{option} has unknown value {value!r}. It must be one of {', '.join(choices)}.")


def _column(items: Iterable[Any], key: Any) -> list[Any]:
    """What each item holds under a key. An error gives the item's index, since its other values may be secret."""
    values = []
    for index, item in enumerate(items):
        try:
            values.append(item[key])
        except (LookupError, TypeError):
            raise TemplateError(f"The key {key!r} was not found in the {type_name(item)} at index {index}.") from None
    return values


def dict2items(mydict: Any, key_name: str = "key", value_name: str = "value") -> list[dict[str, Any]]:
    if not isinstance(mydict, Mapping):
        raise TemplateError(f"dict2items requires a dictionary, not a value of type '{type_name(mydict)}'.")
    return [{key_name: key, value_name: mydict[key]} for key in mydict]


def items2dict(mylist: Any, key_name: str = "key", value_name: str = "value") -> dict[Any, Any]:
    if not isinstance(mylist, list | tuple):
        raise TemplateError(f"items2dict requires a list, not a value of type '{type_name(mylist)}'.")
    try:
        return dict(zip(_column(mylist, key_name), _column(mylist, value_name), strict=True))
    except TemplateError as error:
        plain(mylist)  # As in Ansible, a faulty list that holds an undefined value gives an undefined result.
        rule = "items2dict requires a list of dictionaries"
        if all(isinstance(item, Mapping) for item in mylist):  # ansible-core's `filter_core` test matches this sentence
            rule = (
                f"items2dict requires each dictionary in the list to contain the keys '{key_name}' and '{value_name}'"
            )
        raise TemplateError(f"{rule}.", hint=error.message) from None


@pass_environment
def extract(environment: Environment, item: Any, container: Any, morekeys: Any = None) -> Any:
    keys = [item]
    if isinstance(morekeys, list):
        keys.extend(morekeys)
    elif morekeys is not None:
        keys.append(morekeys)
    value = container
    for key in keys:
        item = reach(value, key)
        value = environment.getitem(resolve(value), key) if item is ABSENT else item
    return resolve(value)


def rekey_on_member(data: Any, key: Any, duplicates: str = "error") -> dict[Any, Any]:
    _need_choice("The duplicates parameter to rekey_on_member", duplicates, ("error", "overwrite"))
    records = list(_members(data))
    for record in records:
        if not isinstance(record, Mapping):
            raise TemplateError(f"List item is not a valid dict, but of type '{type_name(record)}'.")
    names = _column(records, key)
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated and duplicates == "error":
        hint = "With duplicates='overwrite', the last of them is kept."
        raise TemplateError(f"As a {key!r}, {repeated[0]!r} is not unique, cannot convert to dict.", hint=hint)
    return dict(zip(names, records, strict=True))


def _members(data: Any) -> Iterable[Any]:
    """The items of a list, or the values of a dictionary."""
    if isinstance(data, Mapping):
        return data.values()
    if isinstance(data, Iterable) and not isinstance(data, str | bytes):
        return data
    raise TemplateError(f"Type is not a valid list, set, or dict, but '{type_name(data)}'.")


def subelements(obj: Any, subelements: Any, skip_missing: bool = False) -> list[tuple[Any, Any]]:
    """Each record, paired with each item of the list that it holds at a path such as "a.b" or ["a", "b"]."""
    path = subelements.split(".") if isinstance(subelements, str) else subelements
    if not isinstance(obj, dict | list):
        raise TemplateError(f"Its obj must be a list of dicts or a nested dict, not '{type_name(obj)}'.")
    if not isinstance(path, list):
        raise TemplateError(f"The path to its subelements must be a list or a string, not '{type_name(path)}'.")
    pairs: list[tuple[Any, Any]] = []
    for record in _members(obj):
        try:
            found = reduce(getitem, path, record)
        except (LookupError, TypeError) as error:
            # A key that is absent may be skipped, but not a value that can have no keys.
            if skip_missing and isinstance(error, KeyError):
                continue
            fault = (
                "could not find a key" if isinstance(error, KeyError) else "met a key that should point to a dictionary"
            )
            raise TemplateError(f"On the way to {subelements!r} in {record!r}, it {fault}.") from None
        if not isinstance(found, list):
            raise TemplateError(f"{subelements!r} should point to a list, not {found!r}.")
        pairs.extend((record, item) for item in found)
    return pairs
