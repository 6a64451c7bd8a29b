"""Sizes in bytes and bits, such as 10, "1.5K", "2MB" or "3 gigabyte"."""

from __future__ import annotations

from string import ascii_letters

SCALES = {letter: 1 << (10 * power) for power, letter in reversed(list(enumerate("BKMGTPEZY")))}  # largest first
_PREFIXES = {"Y": "yotta", "Z": "zetta", "E": "exa", "P": "peta", "T": "tera", "G": "giga", "M": "mega", "K": "kilo"}


def parse_size(size: object, default_unit: str | None = None, *, bits: bool = False) -> int:
    """Raises ValueError for what is no size, and for one in bytes where bits are wanted, or the reverse."""
    word, symbol = ("bit", "b") if bits else ("byte", "B")
    text = str(size).rstrip()
    before_unit = text.rstrip(ascii_letters)
    number = before_unit.rstrip()
    unit = text.removeprefix(before_unit) or default_unit or "B"
    if not _is_decimal(number) or not _is_unit(unit, word, symbol):
        raise ValueError(f"{size!r} is not a size in {word}s")
    return round(float(number) * SCALES[unit[0].upper()])


def _is_decimal(number: str) -> bool:
    """Stricter than `float`: no sign, exponent, space or final point."""
    return number.isascii() and number.replace(".", "", 1).isdigit() and not number.endswith(".")


def _is_unit(unit: str, word: str, symbol: str) -> bool:
    letter = unit[0].upper()
    if letter not in SCALES:
        return False
    if len(unit) == 1 or unit.lower() == _PREFIXES.get(letter, "") + word:
        return True
    return letter != "B" and unit == letter + symbol
