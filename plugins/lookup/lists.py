"""Lookups that only rearrange their terms."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Mapping
from typing import Any

from ...core.errors import TemplateError
from ...core.templating.lookup_context import LookupContext
from ...core.values.convert import type_name
from .common import Options


def _spread(terms: Iterable[Any]) -> list[Any]:
    """Flatten by one level."""
    spread: list[Any] = []
    for term in terms:
        if isinstance(term, list | tuple):
            spread.extend(term)
        else:
            spread.append(term)
    return spread


def same_list(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return terms


def items(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return _spread(terms)


def indexed_items(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return list(enumerate(_spread(terms)))


def nested(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    if not terms:
        raise TemplateError("nested needs at least one list.")
    return [_spread(row) for row in itertools.product(*terms)]


def together(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    if not terms:  # ansible-core's `lookup_together` test matches this sentence
        raise TemplateError("It has no terms: with_together requires at least one element in each list.")
    return [_spread(row) for row in itertools.zip_longest(*terms)]


def random_choice(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return [random.SystemRandom().choice(terms)] if terms else []


def dict_items(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    for term in terms:
        if not isinstance(term, Mapping):
            raise TemplateError(f"This lookup plugin expects a dictionary, not {type_name(term)}.")
    return [{"key": key, "value": value} for term in terms for key, value in term.items()]
