"""The `subelements` lookup: pairs each dictionary with each item of a list inside it."""

from __future__ import annotations

from typing import Any

from ...core.errors import TemplateError
from ...core.templating.lookup_context import LookupContext
from ...core.values.convert import type_name
from .common import Options, flag, lookup_spec

_FLAGS = lookup_spec(skip_missing=flag(False))
_TERMS = (
    "subelements expects a list of two or three terms. Give first a dict or a list of records, and second a string, "
    "which names a list in each. For flags, the optional third item must be a dict."
)


def subelements(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    match terms:
        case [list() | dict() as parents, str(path)]:
            skip_missing = False
        case [list() | dict() as parents, str(path), dict(flags)]:
            skip_missing = _FLAGS.parse(flags)["skip_missing"]
        case _:
            hint = "Write it like [users, 'ssh.keys'], or like [users, 'ssh.keys', {'skip_missing': true}]."
            raise TemplateError(_TERMS, hint=hint)
    pairs = []
    for label, parent in _labelled(parents).items():
        if split := _split_off(parent, path.split(".")):
            rest, children = split
            if not isinstance(children, list):
                raise TemplateError(f"In item {label!r}, '{path}' should point to a list, not {type_name(children)}.")
            pairs += [(rest, child) for child in children]
        elif not skip_missing:
            hint = "To pass over such items, set skip_missing."
            raise TemplateError(_where_it_ends(label, parent, path), hint=hint)
    return pairs


def _where_it_ends(label: object, holder: Any, path: str) -> str:
    reached = ""
    for key in path.split("."):
        if not isinstance(holder, dict):
            return f"In item {label!r}, '{reached}' should point to a dictionary, not {type_name(holder)}."
        if key not in holder:
            break
        reached, holder = key, holder[key]
    return f"On the way to '{path}', it could not find '{key}' key in iterated item {label!r}."


def _labelled(parents: list[Any] | dict[Any, Any]) -> dict[Any, dict[Any, Any]]:
    """By position or key, since a message must not show an item: it may hold a password."""
    if _is_skipped_result(parents):
        return {}
    entries = parents.items() if isinstance(parents, dict) else enumerate(parents, 1)
    labelled = {}
    for key, parent in entries:
        if not isinstance(parent, dict):
            raise TemplateError(f"Item {key!r} must be a dictionary, not {type_name(parent)}.")
        if not _is_skipped_result(parent):
            labelled[key] = parent
    return labelled


def _is_skipped_result(value: object) -> bool:
    return isinstance(value, dict) and value.get("skipped", False) is not False


def _split_off(holder: object, keys: list[str]) -> tuple[dict[Any, Any], object] | None:
    """A copy without the value that the keys lead to, and that value. None if they lead nowhere."""
    key, *deeper = keys
    if not isinstance(holder, dict) or key not in holder:
        return None
    rest = dict(holder)
    if not deeper:
        return rest, rest.pop(key)
    split = _split_off(holder[key], deeper)
    if split is None:
        return None
    rest[key], value = split
    return rest, value
