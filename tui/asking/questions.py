"""The forms for one question: a secret or a value to type, a countdown, and --step."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ...core.commands import Answer, Command, Decline, UsePrevious
from ...core.events import QuestionAsked
from ...core.questions import QuestionKind
from ...plugins.callback.recap import some_hosts
from ..plurals import counted
from .form import CTRL_R, ENTER, ESCAPE, TAB, Choice, Form, Note

_FROM_THE_PLAYBOOK = (QuestionKind.VARIABLE, QuestionKind.PAUSE, QuestionKind.STEP)
_STEP_LABELS = {"yes": "run it", "no": "skip it", "continue": "run it and all the rest"}


def form_for(asked: QuestionAsked) -> EntryForm | CountdownForm | StepForm:
    """For every kind but host keys, which share one form."""
    if asked.question.choices:
        return StepForm(asked)
    if asked.question.seconds is not None:
        return CountdownForm(asked)
    return EntryForm(asked)


class QuestionForm(Form):
    def __init__(self, asked: QuestionAsked) -> None:
        self.asked = asked  # a renderer may replace it when more hosts join
        super().__init__(asked.title, asked.question.subject if self._is_pause else "")

    @property
    def prompt(self) -> str:
        """The playbook's own words, if it is the playbook that asks."""
        question = self.asked.question
        return question.words if question.kind in _FROM_THE_PLAYBOOK else ""

    def notes(self) -> list[Note]:
        asked = self.asked
        question = asked.question
        notes = []
        if len(asked.hosts) > 1 or not set(asked.hosts).issubset(asked.title.split()):
            notes.append(Note(f"{counted(len(asked.hosts), 'host')} waiting: {some_hosts(asked.hosts)}"))
        words = question.words.strip()
        if question.kind not in _FROM_THE_PLAYBOOK and words not in ("", asked.title):
            notes.append(Note(words, "quote", speaker=question.subject or question.host))
        if asked.rejected:
            notes.append(Note("The last answer was rejected.", "error"))
        if asked.caution:
            notes.append(Note(asked.caution, "warning"))
        return notes

    @property
    def _is_pause(self) -> bool:
        return self.asked.question.kind is QuestionKind.PAUSE

    def _decline(self) -> Choice:
        return Choice((ESCAPE,), "abort" if self._is_pause else "decline", (Decline(self.asked.id),))


class EntryForm(QuestionForm):
    """A line is typed, and Enter takes it."""

    def __init__(self, asked: QuestionAsked) -> None:
        super().__init__(asked)
        self.hidden = asked.question.hidden
        self.shown_default = None if self.hidden else asked.question.default
        self._for_all = True
        self._first_entry: str | None = None
        self._entries_differed = False

    @property
    def prompt(self) -> str:
        if self._is_pause and not self.asked.question.words:
            return "Press enter to continue"
        return super().prompt

    @property
    def is_confirming(self) -> bool:
        return self._first_entry is not None

    def recipients(self) -> list[tuple[str, bool]]:
        """Whom the answer may be for, and whether that is chosen. Empty if there is no choice."""
        if not self.asked.shareable:
            return []
        host = self.asked.question.host or "this host"
        return [("every host with that login", self._for_all), (f"{host} only", not self._for_all)]

    def notes(self) -> list[Note]:
        notes = super().notes()
        if self.is_confirming:
            notes.append(Note("Type it again, to confirm."))
        elif self._entries_differed:
            notes.append(Note("The two entries differ. Start again.", "error"))
        return notes

    def choices(self) -> list[Choice]:
        label = "continue" if self._is_pause else "answer"
        if self.asked.question.default is not None:
            label += " (empty takes the default)"
        choices = [Choice((ENTER,), label)]
        if self.asked.shareable:
            choices.append(Choice((TAB,), "for whom"))
        if self.asked.offer_previous:
            choices.append(Choice((CTRL_R,), "send the earlier one", (UsePrevious(self.asked.id),)))
        return [*choices, self._decline()]

    def press(self, key: str, typed: str = "") -> Sequence[Command] | None:
        if key == ENTER:
            return self._enter(typed)
        if key == TAB and self.asked.shareable:
            self._for_all = not self._for_all
        return super().press(key)

    def _enter(self, typed: str) -> Sequence[Command] | None:
        if not self.asked.question.confirm or typed == self._first_entry:
            return (Answer(self.asked.id, typed, for_all=self._for_all),)
        self._entries_differed = self.is_confirming
        self._first_entry = None if self._entries_differed else typed
        return None


class CountdownForm(QuestionForm):
    def __init__(self, asked: QuestionAsked) -> None:
        super().__init__(asked)
        self._began = asked.at
        self._seconds = asked.question.seconds or 0.0

    def share_gone(self, now: float) -> float:
        """It moves once a second."""
        return int(now - self._began) / max(self._seconds, 1.0)

    def time_left(self, now: float) -> str:
        minutes, seconds = divmod(max(0, math.ceil(self._began + self._seconds - now)), 60)
        return f"{minutes:02}:{seconds:02} to go"

    def choices(self) -> list[Choice]:
        return [Choice((ENTER,), "continue now", (Answer(self.asked.id, ""),)), self._decline()]


class StepForm(QuestionForm):
    """Each answer's key is its first letter."""

    def __init__(self, asked: QuestionAsked) -> None:
        super().__init__(asked)
        self.default = asked.question.default or "no"

    def choices(self) -> list[Choice]:
        choices = []
        for answer in self.asked.question.choices:
            keys = (answer[0], ENTER) if answer == self.default else (answer[0],)
            choices.append(Choice(keys, _STEP_LABELS.get(answer, answer), (Answer(self.asked.id, answer),)))
        return [*choices, self._decline()]
