"""The parts that every form is made of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ...core.commands import Command

ENTER = "Enter"
ESCAPE = "Esc"
TAB = "Tab"
CTRL_C = "Ctrl-C"
CTRL_R = "Ctrl-R"

Tone = Literal["info", "warning", "error", "quote"]


class Note(NamedTuple):
    """Text under the title. A quote is a playbook's or a host's, and may have any length."""

    text: str
    tone: Tone = "info"
    speaker: str = ""  # the host that is quoted; always shown, so that it cannot pass its words off as ours


class Choice(NamedTuple):
    keys: tuple[str, ...]  # letters, or the names above
    label: str
    commands: tuple[Command, ...] | None = None  # with None, the form stays open

    @property
    def shown(self) -> str:
        return "/".join(self.keys)


class Form:
    """Only the keys of its choices answer it. Any of its text may come from a host, so a renderer cleans it."""

    def __init__(self, title: str, subject: str = "") -> None:
        self.title = title
        self.subject = subject  # what it is about, such as a task's name

    def notes(self) -> list[Note]:
        return []

    def choices(self) -> list[Choice]:
        raise NotImplementedError

    def keys(self) -> list[str]:
        return [key for choice in self.choices() for key in choice.keys]

    def press(self, key: str, typed: str = "") -> Sequence[Command] | None:
        """The commands to send, after which the form is closed. None if it stays open."""
        for choice in self.choices():
            if key in choice.keys:
                return choice.commands
        return None
