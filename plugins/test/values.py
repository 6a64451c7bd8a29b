"""Tests of what a value is."""

from __future__ import annotations

import math
from typing import Any

import jinja2

from ...core.templating.markers import Undecryptable, Undefined
from ...core.templating.values import Marker, VaultedText, takes_markers
from ...core.values.convert import to_bool

all_true = all
any_true = any


def _is_undefined(value: Any) -> bool:
    # Jinja's own class is the result of an inline `if` without an `else`.
    return isinstance(value, Undefined) or type(value) is jinja2.Undefined


@takes_markers
def defined(value: Any) -> Any:
    if _is_undefined(value):
        return False
    return value if isinstance(value, Marker) else True


@takes_markers
def undefined(value: Any) -> Any:
    if _is_undefined(value):
        return True
    return value if isinstance(value, Marker) else False


def truthy(value: Any, convert_bool: bool = False) -> bool:
    try:
        return to_bool(value) if convert_bool else bool(value)
    except ValueError:
        return bool(value)


def falsy(value: Any, convert_bool: bool = False) -> bool:
    return not truthy(value, convert_bool)


def contains(seq: Any, value: Any) -> bool:
    return value in seq


def subset(a: Any, b: Any) -> bool:
    return set(a) <= set(b)


def superset(a: Any, b: Any) -> bool:
    return set(a) >= set(b)


def nan(x: Any) -> bool:
    return isinstance(x, float) and math.isnan(x)


@takes_markers
def vault_encrypted(value: Any) -> Any:
    if isinstance(value, VaultedText | Undecryptable):
        return True
    return value if isinstance(value, Marker) else False
