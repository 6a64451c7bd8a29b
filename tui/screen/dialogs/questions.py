"""Dialogs for one question: a secret or a value to type, a countdown, and --step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.widget import Widget

from ....core.commands import Answer, Decline, UsePrevious
from ....core.events import QuestionAsked
from ....core.questions import QuestionKind
from ..widgets.formats import text_lines
from ..widgets.lines import Line, counted, gauge, one_line, some_of, stopwatch
from ..widgets.painter import Painter
from .base import Dialog
from .field import Field
from .host import Inbox

_FROM_THE_PLAYBOOK = (QuestionKind.VARIABLE, QuestionKind.PAUSE, QuestionKind.STEP)
_LONGEST_WORDS = 2_000


class QuestionDialog(Dialog):
    def __init__(self, painter: Painter, inbox: Inbox, asked: QuestionAsked) -> None:
        super().__init__(painter)
        self.inbox = inbox
        self.asked = asked

    def sync(self) -> None:
        if asked := self.inbox.monitor.board.questions.get(self.asked.id):
            self.asked = asked
            super().sync()
        else:
            self.done = True

    def text(self) -> Iterator[Line]:
        asked, others = self.asked, len(self.inbox.requests) - 1
        yield [(one_line(asked.title), "waiting bold"), (f"   {others} more to answer" * (others > 0), "muted")]
        if len(asked.hosts) > 1 or (asked.hosts and asked.hosts[0] not in asked.title):
            yield [(f"{counted(len(asked.hosts), 'host')} waiting: {some_of(asked.hosts, 4)}", "muted")]
        yield from self._words()
        if asked.question.kind is QuestionKind.VAULT and self.inbox.notice:
            yield from text_lines(self.inbox.notice, "changed")
        if asked.rejected:
            yield [("✗ The last answer was rejected.", "failed bold")]
        if asked.caution:
            yield from text_lines(f"! {asked.caution}", "changed")

    def reply(self, command: Answer | Decline | UsePrevious) -> None:
        if not self.done:
            self.inbox.reply(self.asked, command)
            self.close()

    def action_cancel(self) -> None:
        self.reply(Decline(self.asked.id))

    def _words(self) -> Iterator[Line]:
        question = self.asked.question
        if not question.words.strip() or question.words.strip() == self.asked.title:
            return
        # The end is where a prompt asks; and no prompt may push the field off the screen.
        room = max(2, self.app.size.height - 16)
        lines = text_lines(question.words.strip()[-min(_LONGEST_WORDS, room * self.app.size.width) :])[-room:]
        if question.kind in _FROM_THE_PLAYBOOK:
            yield from lines
        else:
            yield [(f"{one_line(question.subject or question.host)} says:", "muted")]
            yield from ([("  │ ", "muted"), *((text, "italic") for text, _ in line)] for line in lines)


class TypedDialog(QuestionDialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab,shift+tab", "switch_scope"),
        Binding("ctrl+r", "use_previous"),
    ]

    def __init__(self, painter: Painter, inbox: Inbox, asked: QuestionAsked) -> None:
        super().__init__(painter, inbox, asked)
        question = asked.question
        default = "" if question.hidden else one_line(question.default or "")
        self._field = Field(hidden=question.hidden, placeholder=default)
        self._for_all = True
        self._first_entry: str | None = None
        self._entries_differed = False

    def body(self) -> Iterable[Widget]:
        return [self._field]

    def text(self) -> Iterator[Line]:
        yield from super().text()
        if self.asked.shareable:
            host = one_line(self.asked.question.host) or "this host"
            yield [*self._choice("every host with that login", True), *self._choice(f"only {host}", False)]
        if self._first_entry is not None:
            yield [("Type it again, to confirm.", "changed")]
        elif self._entries_differed:
            yield [("✗ The two entries differ. Start again.", "failed bold")]

    def keys(self) -> Sequence[tuple[str, str, str]]:
        question = self.asked.question
        keys = [("Enter", "continue" if question.kind is QuestionKind.PAUSE else "answer", "submit")]
        if question.default is not None:
            keys = [("Enter", "answer (empty takes the default)", "submit")]
        if self.asked.shareable:
            keys.append(("Tab", "for whom", "switch_scope"))
        if self.asked.offer_previous:
            keys.append(("Ctrl-R", "send the earlier one", "use_previous"))
        return [*keys, ("Esc", "decline", "cancel")]

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_submit(self) -> None:
        value, self._field.value = self._field.value, ""
        if self.asked.question.confirm and self._first_entry != value:
            self._entries_differed = self._first_entry is not None
            self._first_entry = None if self._entries_differed else value
            self.sync()
        else:
            self.reply(Answer(self.asked.id, value, self._for_all))

    def action_switch_scope(self) -> None:
        if self.asked.shareable:
            self._for_all = not self._for_all
            self.sync()

    def action_use_previous(self) -> None:
        if self.asked.offer_previous:
            self.reply(UsePrevious(self.asked.id))

    def _choice(self, label: str, for_all: bool) -> Line:
        return [(f"● {label}   ", "") if for_all == self._for_all else (f"○ {label}   ", "muted @switch_scope")]


class CountdownDialog(QuestionDialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,c", "skip")]

    def __init__(self, painter: Painter, inbox: Inbox, asked: QuestionAsked) -> None:
        super().__init__(painter, inbox, asked)
        self._began = asked.at

    def text(self) -> Iterator[Line]:
        yield from super().text()
        total = self.asked.question.seconds or 1.0
        gone = int(self.inbox.monitor.now - self._began)
        yield [*gauge(gone / total, 30, "waiting"), (f"  {stopwatch(total - gone)} to go", "")]
        yield []

    def keys(self) -> Sequence[tuple[str, str, str]]:
        return [("Enter", "continue now", "skip"), ("Esc", "abort", "cancel")]

    def action_skip(self) -> None:
        self.reply(Answer(self.asked.id, ""))


class StepDialog(QuestionDialog):
    _LABELS: ClassVar = {"yes": "run it", "no": "skip it", "continue": "run it and all the rest"}

    def text(self) -> Iterator[Line]:
        yield from super().text()
        yield []

    def keys(self) -> Sequence[tuple[str, str, str]]:
        choices = enumerate(self.asked.question.choices)
        keys = [(choice[0], self._LABELS.get(choice, choice), f"choose({number})") for number, choice in choices]
        return [*keys, ("Esc", "decline", "cancel")]

    def on_key(self, event: events.Key) -> None:
        question = self.asked.question
        for number, choice in enumerate(question.choices):
            if event.key.lower() == choice[0] or (event.key == "enter" and choice == (question.default or "no")):
                self.action_choose(number)

    def action_choose(self, number: int) -> None:
        self.reply(Answer(self.asked.id, self.asked.question.choices[number]))
