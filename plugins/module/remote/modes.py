"""Permission modes, in octal or in chmod's symbolic form."""

from __future__ import annotations

import contextlib
import re
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

_SHIFT = {"u": 6, "g": 3, "o": 0}
_SPECIAL = {"u": ("s", stat.S_ISUID), "g": ("s", stat.S_ISGID), "o": ("t", stat.S_ISVTX)}


def resolve(wanted: int | str, current: int, umask: Callable[[], int]) -> int:
    """The permission bits that `wanted` means for a file whose st_mode is `current`. Raises ValueError."""
    if isinstance(wanted, int):
        wanted = f"{wanted:o}"
    with contextlib.suppress(ValueError):
        if int(wanted, 8) >= 0:
            return int(wanted, 8) & 0o7777
    mode = stat.S_IMODE(current)
    for clause in wanted.split(","):
        match = re.fullmatch(r"([ugo]*|a)((?:[-+=][rwxXstugo]*)*)", clause)
        if not match:
            raise ValueError(f"bad symbolic permission for mode: {clause}")
        who = match.group(1)
        allowed = 0o777 if who else ~umask()
        for operator, letters in re.findall(r"([-+=])(\w*)", match.group(2)):
            for party in "ugo" if who in ("", "a") else who:
                bits = _bits(party, letters, mode, stat.S_ISDIR(current), allowed)
                if operator == "=":
                    mode &= ~(7 << _SHIFT[party] | _SPECIAL[party][1])
                mode = mode & ~bits if operator == "-" else mode | bits
    return mode


def _bits(party: str, letters: str, mode: int, is_folder: bool, allowed: int) -> int:
    shift = _SHIFT[party]
    special_letter, special_bit = _SPECIAL[party]
    bits = 0
    for letter in letters:
        if letter in "rwx":
            bits |= 4 >> "rwx".index(letter) << shift & allowed
        elif letter == "X" and (is_folder or mode & 0o111):
            bits |= 1 << shift
        elif letter in _SHIFT:
            bits |= (mode >> _SHIFT[letter] & 7) << shift
        elif letter == special_letter:
            bits |= special_bit
    return bits
