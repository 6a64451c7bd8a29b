"""Lookups that only rearrange their terms."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Mapping
from typing import Any

from ...core.errors import TemplateError
from ...core.templating.lookup_context import LookupContext
from .common import Options, flag

_SUBELEMENTS_USAGE = "subelements lookup expects a list of two or three items"


def _spread(terms: Iterable[Any]) -> list[Any]:
    """Flatten by one level."""
    return [item for term in terms for item in (term if isinstance(term, list | tuple) else [term])]


def same_list(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return terms


def items(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return _spread(terms)


def indexed_items(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return list(enumerate(_spread(terms)))


def nested(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    if not terms:
        raise TemplateError("with_nested requires at least one element in the nested list")
    return [_spread(row) for row in itertools.product(*terms)]


def together(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    if not terms:
        raise TemplateError("with_together requires at least one element in each list")
    return [_spread(row) for row in itertools.zip_longest(*terms)]


def random_choice(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return [random.SystemRandom().choice(terms)] if terms else []


def dict_items(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    if not all(isinstance(term, Mapping) for term in terms):
        raise TemplateError("the 'dict' lookup plugin expects a dictionary")
    return [{"key": key, "value": value} for term in terms for key, value in term.items()]


def subelements(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    if not 2 <= len(terms) <= 3:
        raise TemplateError(_SUBELEMENTS_USAGE)
    parents, path, flags = terms if len(terms) == 3 else [*terms, {}]
    if not isinstance(parents, list | dict) or not isinstance(path, str):
        raise TemplateError(f"{_SUBELEMENTS_USAGE}: first a dict or a list, second a string pointing to the subkey")
    if not isinstance(flags, dict):
        raise TemplateError(f"{_SUBELEMENTS_USAGE}: the optional third item must be a dict with flags skip_missing")
    if isinstance(parents, dict):
        parents = [] if _was_skipped(parents) else parents.values()
    pairs = []
    for parent in parents:
        if not isinstance(parent, dict):
            raise TemplateError(f"subelements lookup expects a dictionary, got '{parent}'")
        if not _was_skipped(parent):
            parent = dict(parent)
            children = _take_children(parent, path.split("."), flag(flags, "skip_missing", False))
            pairs += [(parent, child) for child in children]
    return pairs


def _was_skipped(result: dict[Any, Any]) -> bool:
    return result.get("skipped", False) is not False


def _take_children(parent: dict[Any, Any], keys: list[str], skip_missing: bool) -> list[Any]:
    """Unlike the filter of the same name, the lookup takes the list out of its parent, which must be a copy."""
    holder = parent
    for position, key in enumerate(keys, 1):
        if key not in holder:
            problem = f"could not find '{key}' key in iterated item '{holder}'"
            break
        if position == len(keys):
            if not isinstance(holder[key], list):
                raise TemplateError(f"the key {key} should point to a list, got '{holder[key]}'")
            return list(holder.pop(key))
        if not isinstance(holder[key], dict):
            problem = f"the key {key} should point to a dictionary, got '{holder[key]}'"
            break
        holder[key] = dict(holder[key])
        holder = holder[key]
    if not skip_missing:
        raise TemplateError(problem)
    return []
