"""Dialogs for one question: a secret or a value to type, a countdown, and --step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget

from ....core.events import QuestionAsked
from ....core.questions import QuestionKind
from ....core.values.masking import MASK
from ...asking.form import ENTER, ESCAPE, TAB, Note
from ...asking.questions import CountdownForm, EntryForm, QuestionForm
from ...model.requests import RevealRequest
from ..widgets.formats import text_lines
from ..widgets.lines import Line, Span, gauge, one_line
from ..widgets.painter import Painter
from .base import Hint
from .field import Field
from .form import FormDialog
from .inbox import Inbox

_GAUGE_WIDTH = 30


class QuestionDialog(FormDialog):
    DEFAULT_CLASSES = "question"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+o", "reveal")]
    form: QuestionForm

    def __init__(self, painter: Painter, inbox: Inbox, form: QuestionForm) -> None:
        super().__init__(painter, form, inbox.reply)
        self.inbox = inbox
        self._hides_secret = MASK in repr(form.asked.question)
        self._revealing = False

    def sync(self) -> None:
        if asked := self.inbox.monitor.board.all_questions.get(self.form.asked.id):
            self.form.asked = self._revealed(asked) if self._revealing else asked
        else:
            self.when_withdrawn()
        super().sync()

    def when_withdrawn(self) -> None:
        self.done = True

    def hints(self) -> list[Hint]:
        label = "hide secrets" if self._revealing else "show secrets"
        return super().hints() + ([Hint("Ctrl-O", label, "reveal")] if self._hides_secret else [])

    def action_reveal(self) -> None:
        self._revealing = self._hides_secret and not self._revealing
        self.sync()

    def _revealed(self, asked: QuestionAsked) -> QuestionAsked:
        reply = self.inbox.monitor.ask(RevealRequest("question", asked.id, asked.at))
        return reply.event if reply and isinstance(reply.event, QuestionAsked) else asked

    def text(self) -> Iterator[Line]:
        heading = list(self.heading())
        others = len(self.inbox.requests) - 1
        if others > 0:
            heading.append((f" {others} more to answer", "muted"))
        yield heading
        prompt = self.form.prompt.strip()
        if prompt not in ("", self.form.title):
            yield from self.draw_note(Note(prompt, "quote"))
        if self.form.asked.question.kind is QuestionKind.VAULT and self.inbox.monitor.notice:
            yield from text_lines(self.inbox.monitor.notice, "changed")
        yield from self.note_lines()


class EntryDialog(QuestionDialog):
    form: EntryForm

    def __init__(self, painter: Painter, inbox: Inbox, form: EntryForm) -> None:
        super().__init__(painter, inbox, form)
        self._field = Field(hidden=form.hidden, placeholder=one_line(form.shown_default or ""))
        self._is_withdrawn = False

    def body(self) -> Iterable[Widget]:
        return [self._field]

    def text(self) -> Iterator[Line]:
        if self._is_withdrawn:
            yield [("This needs no answer any more", "accent bold"), ("  What you type here goes nowhere.", "muted")]
            return
        yield from super().text()
        if recipients := self.form.recipients():
            yield [_radio_button(label, is_chosen) for label, is_chosen in recipients]

    def hints(self) -> list[Hint]:
        return [Hint("Enter", "close", f"press('{ENTER}')")] if self._is_withdrawn else super().hints()

    def sync(self) -> None:
        super().sync()
        if self._hides_secret and not self.form.hidden:
            self._field.placeholder = one_line(self.form.asked.question.default or "")

    def when_withdrawn(self) -> None:
        """Another screen may have answered. The rest of a password must not reach the board as commands."""
        self._is_withdrawn |= bool(self._field.value)
        self.done |= not self._is_withdrawn

    def on_input_submitted(self) -> None:
        self.action_press(ENTER)

    def action_press(self, key: str) -> None:
        typed = self._field.value
        if key == ENTER:
            self._field.value = ""
        if not self._is_withdrawn:
            self.press(key, typed)
        elif key in (ENTER, ESCAPE):
            self.close()


def _radio_button(label: str, is_chosen: bool) -> Span:
    if is_chosen:
        return f"● {one_line(label)}   ", ""
    return f"○ {one_line(label)}   ", f"muted @press('{TAB}')"


class CountdownDialog(QuestionDialog):
    form: CountdownForm

    def text(self) -> Iterator[Line]:
        yield from super().text()
        now = self.inbox.monitor.now
        yield [*gauge(self.form.share_gone(now), _GAUGE_WIDTH, "waiting"), (f"  {self.form.time_left(now)}", "")]
        yield []


class StepDialog(QuestionDialog):
    def text(self) -> Iterator[Line]:
        yield from super().text()
        yield []
