"""Permission modes, in octal or in chmod's symbolic form."""

from __future__ import annotations

import contextlib
import re
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

# The letters that each class of user can hold. A symbolic mode is arithmetic on sets of them.
LETTERS = {
    "u": {"r": 0o400, "w": 0o200, "x": 0o100, "s": 0o4000},
    "g": {"r": 0o040, "w": 0o020, "x": 0o010, "s": 0o2000},
    "o": {"r": 0o004, "w": 0o002, "x": 0o001, "t": 0o1000},
}
_PLAIN = frozenset("rwx")


def resolve(wanted: int | str, current: int, umask: Callable[[], int]) -> int:
    """The permission bits that `wanted` means for a file whose st_mode is `current`. Raises ValueError."""
    text = f"{wanted:o}" if isinstance(wanted, int) else wanted
    with contextlib.suppress(ValueError):
        number = int(text, 8)
        if number >= 0:
            return number & 0o7777
    permissions = _Permissions(current)
    for clause in text.split(","):
        permissions.edit(clause, umask)
    return permissions.bits()


def _letters_in(mode: int, party: str) -> set[str]:
    return {letter for letter, bit in LETTERS[party].items() if mode & bit}


class _Permissions:
    def __init__(self, mode: int) -> None:
        self._is_directory = stat.S_ISDIR(mode)
        self._held = {party: _letters_in(mode, party) for party in LETTERS}

    def bits(self) -> int:
        mode = 0
        for party, held in self._held.items():
            mode |= sum(bit for letter, bit in LETTERS[party].items() if letter in held)
        return mode

    def edit(self, clause: str, umask: Callable[[], int]) -> None:
        match = re.fullmatch(r"([ugo]*|a)((?:[-+=][rwxXstugo]*)*)", clause)
        if not match:
            raise ValueError(f"'{clause}' is not a clause such as u+x or go=r")
        who, actions = match.groups()
        withheld = 0 if who else umask()
        parties = "ugo" if who in ("", "a") else who
        for operator, letters in re.findall(r"([-+=])(\w*)", actions):
            for party in parties:
                named = set(letters) - _letters_in(withheld, party)
                named |= self._implied_by(letters)
                if operator == "+":
                    self._held[party] |= named
                elif operator == "-":
                    self._held[party] -= named
                else:
                    self._held[party] = named

    def _implied_by(self, letters: str) -> set[str]:
        """What u, g, o and X stand for at this moment."""
        implied: set[str] = set()
        for party, held in self._held.items():
            if party in letters:
                implied |= held & _PLAIN
            if "X" in letters and (self._is_directory or "x" in held):
                implied.add("x")
        return implied
