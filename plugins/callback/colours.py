"""The colour of each role, with the user's [colors] settings."""

from __future__ import annotations

import re

from ...core.errors import OptionsError
from ...core.settings import Settings

_DEFAULTS = {
    "ok": "green",
    "changed": "yellow",
    "skip": "cyan",
    "included": "cyan",
    "error": "red",
    "unreachable": "bright red",
    "warn": "bright purple",
    "deprecate": "purple",
    "verbose": "blue",
    "debug": "dark gray",
    "diff_add": "green",
    "diff_remove": "red",
    "diff_lines": "cyan",
}
_HUES = {"black": 30, "red": 31, "green": 32, "yellow": 33, "blue": 34, "purple": 35, "magenta": 35, "cyan": 36}
_NAMED = {
    **{name: f"0;{code}" for name, code in _HUES.items()},
    **{f"bright {name}": f"1;{code}" for name, code in _HUES.items()},
    "bright gray": "0;37",
    "white": "1;37",
    "dark gray": "1;30",
    "normal": "0",
}


def colour_sequences(settings: Settings) -> dict[str, str]:
    sequences = {}
    for role, default in _DEFAULTS.items():
        name = settings.option([("colors", role)], [f"ANSIBLE_COLOR_{role.upper()}"]) or default
        sequences[role] = f"\x1b[{_NAMED.get(name) or _numbered(name, role)}m"
    return sequences


def _numbered(name: str, role: str) -> str:
    if match := re.fullmatch(r"color(\d{1,3})", name):
        return f"38;5;{match[1]}"
    if match := re.fullmatch(r"gray(\d{1,2})", name):
        return f"38;5;{232 + int(match[1])}"
    if match := re.fullmatch(r"rgb([0-5])([0-5])([0-5])", name):
        red, green, blue = map(int, match.groups())
        return f"38;5;{16 + 36 * red + 6 * green + blue}"
    raise OptionsError(f"[colors] {role} has an invalid value: '{name}' is not a colour.")
