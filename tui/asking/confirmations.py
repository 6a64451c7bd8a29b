"""The forms that the operator's own keys bring up, before something that cannot be undone."""

from __future__ import annotations

from collections.abc import Sequence

from ...core.commands import Command, Stop
from ..plurals import counted, in_words
from .form import CTRL_C, ENTER, ESCAPE, Choice, Form, Note

_YES = ("y", ENTER)
_NO = ("n", ESCAPE)
_CANCEL = Choice((ESCAPE,), "cancel", ())


class Detach(Command, frozen=True):
    """The screen acts on this itself."""


class Proceed(Command, frozen=True):
    """And on this."""

    unchecked_too: bool = False  # of a plan: the tasks that the dry run could not check are agreed to as well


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


class QuitForm(StopForm):
    """`stops_after` is set for a run that is paused."""

    def __init__(self, stops_after: float | None) -> None:
        super().__init__()
        self.title = "Detach, or stop the run?"
        self._stops_after = stops_after

    def notes(self) -> list[Note]:
        course = "goes on, and any question waits for you"
        if self._stops_after is not None:
            course = f"stays paused, and stops after {in_words(self._stops_after)}"
        return [Note(f"Detached, it {course}."), Note("`callboard attach` brings it back.")]

    def choices(self) -> list[Choice]:
        return [Choice(("d",), "detach", (Detach(),)), *super().choices()]


class RerunForm(Form):
    def __init__(self, hosts: Sequence[str], chosen_by: str, owed: str) -> None:
        super().__init__(f"Run again on {counted(len(hosts), 'host')}?", chosen_by)
        self._owed = owed

    def notes(self) -> list[Note]:
        return [Note(f"It also runs the handlers that they are owed: {self._owed}")] if self._owed else []

    def choices(self) -> list[Choice]:
        return [Choice((ENTER,), "run", (Proceed(),)), _CANCEL]


class ApplyForm(Form):
    def __init__(self, hosts: Sequence[str], chosen_by: str, *, unfinished: int, has_unchecked: bool) -> None:
        super().__init__(f"Apply the plan on {counted(len(hosts), 'host')}?", chosen_by)
        self._unfinished = unfinished
        self._has_unchecked = has_unchecked

    def notes(self) -> list[Note]:
        notes = [Note("What the plan shows goes through. Any other change waits for you.")]
        if self._has_unchecked:
            notes.append(Note("So does each task whose effect cannot be known, unless you agree to those now."))
        if self._unfinished:
            notes.append(Note(f"The dry run did not finish on {counted(self._unfinished, 'host')}.", "warning"))
        return notes

    def choices(self) -> list[Choice]:
        with_unchecked = [Choice(("t",), "apply, with those tasks as listed", (Proceed(unchecked_too=True),))]
        return [Choice((ENTER,), "apply", (Proceed(),)), *(with_unchecked if self._has_unchecked else ()), _CANCEL]
