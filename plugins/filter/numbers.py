"""Arithmetic, and sizes in bytes and bits."""

from __future__ import annotations

import math
from typing import Any

from ...core.errors import TemplateError
from ...core.values.sizes import SCALES, parse_size


def _need_numbers(name: str, *values: Any) -> None:
    for value in values:
        if not isinstance(value, int | float):
            raise TemplateError(f"{name}() can only be used on numbers")


def log(x: float, base: float = math.e) -> float:
    _need_numbers("log", x, base)
    return math.log10(x) if base == 10 else math.log(x, base)


def power(x: float, y: float) -> float:
    _need_numbers("pow", x, y)
    return math.pow(x, y)


def root(x: float, base: Any = 2) -> float:
    try:
        return math.sqrt(x) if base == 2 else math.pow(x, 1.0 / float(base))
    except (TypeError, ValueError) as error:
        raise TemplateError(f"root() can only be used on numbers: {error}") from error


def human_readable(size: float, isbits: bool = False, unit: str | None = None) -> str:
    if not isinstance(size, int | float):
        raise TemplateError(f"human_readable() failed on bad input: {size!r} is not a number")
    if unit is None:
        letter = next((letter for letter, scale in SCALES.items() if size >= scale), "B")
    else:
        letter = next((letter for letter in SCALES if letter == unit.upper()), "B")
    word = "bits" if isbits else "Bytes"
    return f"{size / SCALES[letter]:.2f} {word if letter == 'B' else letter + word[0]}"


def human_to_bytes(size: Any, default_unit: str | None = None, isbits: bool = False) -> int:
    try:
        return parse_size(size, default_unit, bits=isbits)
    except ValueError as error:
        raise TemplateError(f"human_to_bytes() can't interpret following string: {size}") from error
