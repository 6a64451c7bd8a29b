"""Which front end a command uses."""

from __future__ import annotations

import os
from typing import Literal

from msgspec import Struct

from .arguments import UNATTENDED_SECONDS, Arguments

FrontEnd = Literal["screen", "plain", "json"]


class Presentation(Struct, frozen=True):
    front_end: FrontEnd
    journal: bool = True
    exit_when_done: bool = False
    notice: str = ""  # a line for the vault dialog
    unattended_limit: int = UNATTENDED_SECONDS

    @classmethod
    def take_from(cls, arguments: Arguments, notice: str = "") -> Presentation:
        """Remove the flags that concern the front end alone."""
        wants_json = arguments.pop("json", False)
        wants_plain = arguments.pop("plain", False)
        front_end: FrontEnd
        if wants_json:
            front_end = "json"
        elif wants_plain or not has_screen():
            front_end = "plain"
        else:
            front_end = "screen"
        return cls(
            front_end,
            journal=not arguments.pop("no_journal", False),
            exit_when_done=arguments.pop("exit_when_done", False),
            notice=notice,
            unattended_limit=arguments.pop("unattended_limit", UNATTENDED_SECONDS),
        )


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
