"""Which front end a command uses."""

from __future__ import annotations

import os

from msgspec import Struct

from .arguments import Arguments


class Presentation(Struct, frozen=True):
    form: str  # screen, plain or json
    journal: bool = True
    exit_when_done: bool = False
    notice: str = ""  # a line for the vault dialog

    @classmethod
    def take_from(cls, arguments: Arguments, notice: str = "") -> Presentation:
        """Remove the flags that concern the front end alone."""
        names = ("json", "plain", "no_journal", "exit_when_done")
        json, plain, no_journal, exit_when_done = (arguments.pop(name, False) for name in names)
        form = "json" if json else "plain" if plain or not has_screen() else "screen"
        return cls(form, not no_journal, exit_when_done, notice)


def has_screen() -> bool:
    """The screen reads keys from stdin, and Textual draws on stderr."""
    return can_use_terminal() and os.isatty(1) and os.isatty(2) and os.environ.get("TERM") != "dumb"


def can_use_terminal() -> bool:
    """A background job is suspended if it touches its terminal, and would hang on a question that nobody sees."""
    if not os.isatty(0):
        return False
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:  # not our controlling terminal, so there is no job control
        return True
