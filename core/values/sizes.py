"""Sizes in bytes and bits, such as 10, "1.5K", "2MB" or "3 gigabyte"."""

from __future__ import annotations

import re

SCALES = {letter: 1 << (10 * power) for power, letter in reversed(list(enumerate("BKMGTPEZY")))}  # largest first
_PREFIXES = {"Y": "yotta", "Z": "zetta", "E": "exa", "P": "peta", "T": "tera", "G": "giga", "M": "mega", "K": "kilo"}
_SIZE = r"(?P<number>[0-9]*\.?[0-9]+)\s*(?P<unit>[A-Za-z]*)\s*"


def parse_size(size: object, default_unit: str | None = None, *, bits: bool = False) -> int:
    """Raises ValueError for what is no size, and for one in bytes where bits are wanted, or the reverse."""
    word, symbol = ("bit", "b") if bits else ("byte", "B")
    if match := re.fullmatch(_SIZE, str(size)):
        unit = match["unit"] or default_unit or "B"
        if _is_unit(unit, word, symbol):
            return round(float(match["number"]) * SCALES[unit[0].upper()])
    raise ValueError(f"{size!r} is not a size in {word}s")


def _is_unit(unit: str, word: str, symbol: str) -> bool:
    letter = unit[0].upper()
    if letter not in SCALES:
        return False
    if len(unit) == 1 or unit.lower() == _PREFIXES.get(letter, "") + word:
        return True
    return letter != "B" and unit == letter + symbol
