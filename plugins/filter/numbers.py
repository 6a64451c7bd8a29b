"""Arithmetic, and sizes in bytes and bits."""

from __future__ import annotations

import math
from typing import Any

from ...core.errors import TemplateError
from ...core.values.convert import type_name
from ...core.values.sizes import SCALES, parse_size


def _need_numbers(*values: Any, complaint: str = "It can only be used on numbers") -> None:
    for value in values:
        if not isinstance(value, int | float):
            raise TemplateError(f"{complaint}, and was given a value of type '{type_name(value)}'.")


def log(x: float, base: float = math.e) -> float:
    _need_numbers(x, base)
    return math.log10(x) if base == 10 else math.log(x, base)  # math.log(1000, 10) falls short of 3


def power(x: float, y: float) -> float:
    _need_numbers(x, y)
    return math.pow(x, y)


def root(x: float, base: Any = 2) -> float:
    _need_numbers(x)
    try:
        return math.sqrt(x) if base == 2 else math.pow(x, 1 / float(base))
    except (TypeError, ValueError):
        raise TemplateError(f"{x!r} has no real root of degree {base!r}.") from None


def human_readable(size: float, isbits: bool = False, unit: str | None = None) -> str:
    _need_numbers(size, complaint="It failed on bad input: it needs a number")
    largest_fitting = next((letter for letter, scale in SCALES.items() if size >= scale), "B")
    letter = largest_fitting if unit is None else unit.upper()
    word = "bits" if isbits else "Bytes"
    if letter == "B" or letter not in SCALES:
        return f"{size:.2f} {word}"
    return f"{size / SCALES[letter]:.2f} {letter}{word[0]}"


def human_to_bytes(size: Any, default_unit: str | None = None, isbits: bool = False) -> int:
    if isinstance(size, list | dict):
        raise TemplateError(f"A value of type '{type_name(size)}' is not a size.")
    return parse_size(size, default_unit, bits=isbits)
