"""The forms that the operator's own keys bring up, before something that cannot be undone."""

from __future__ import annotations

from ...core.commands import Command, Stop
from ..plurals import counted
from .form import CTRL_C, ENTER, ESCAPE, Choice, Form, Note

_YES = ("y", ENTER)
_NO = ("n", ESCAPE)


class ConfirmationForm(Form):
    def __init__(self, question: str, consequence: str, command: Command) -> None:
        super().__init__(question)
        self._consequence = consequence
        self._command = command

    def notes(self) -> list[Note]:
        return [Note(self._consequence)]

    def choices(self) -> list[Choice]:
        return [Choice(_YES, "yes", (self._command,)), Choice(_NO, "no", ())]


class StopForm(Form):
    def __init__(self, running_tasks: int | None = None) -> None:
        super().__init__("Stop the run?")
        self._running_tasks = running_tasks

    def notes(self) -> list[Note]:
        text = "You get the recap either way."
        if self._running_tasks is not None:
            text = f"It has {counted(self._running_tasks, 'task')} running. {text}"
        return [Note(text)]

    def choices(self) -> list[Choice]:
        return [
            Choice(_YES, "stop after the running tasks", (Stop(),)),
            Choice((CTRL_C,), "stop now", (Stop(now=True),)),
            Choice(_NO, "keep going", ()),
        ]
