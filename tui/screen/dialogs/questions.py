"""Dialogs for one question: a secret or a value to type, a countdown, and --step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from textual.widget import Widget

from ....core.questions import QuestionKind
from ...asking.form import ENTER, TAB, Note
from ...asking.questions import CountdownForm, EntryForm, QuestionForm
from ..widgets.formats import text_lines
from ..widgets.lines import Line, Span, gauge, one_line
from ..widgets.painter import Painter
from .field import Field
from .form import FormDialog
from .inbox import Inbox

_GAUGE_WIDTH = 30


class QuestionDialog(FormDialog):
    DEFAULT_CLASSES = "question"
    form: QuestionForm

    def __init__(self, painter: Painter, inbox: Inbox, form: QuestionForm) -> None:
        super().__init__(painter, form, inbox.reply)
        self.inbox = inbox

    def sync(self) -> None:
        if asked := self.inbox.monitor.board.questions.get(self.form.asked.id):
            self.form.asked = asked
            super().sync()
        else:
            self.done = True

    def text(self) -> Iterator[Line]:
        heading = list(self.heading())
        others = len(self.inbox.requests) - 1
        if others > 0:
            heading.append((f" {others} more to answer", "muted"))
        yield heading
        prompt = self.form.prompt.strip()
        if prompt not in ("", self.form.title):
            yield from self.draw_note(Note(prompt, "quote"))
        if self.form.asked.question.kind is QuestionKind.VAULT and self.inbox.notice:
            yield from text_lines(self.inbox.notice, "changed")
        yield from self.note_lines()


class EntryDialog(QuestionDialog):
    form: EntryForm

    def __init__(self, painter: Painter, inbox: Inbox, form: EntryForm) -> None:
        super().__init__(painter, inbox, form)
        self._field = Field(hidden=form.hidden, placeholder=one_line(form.shown_default or ""))

    def body(self) -> Iterable[Widget]:
        return [self._field]

    def text(self) -> Iterator[Line]:
        yield from super().text()
        if recipients := self.form.recipients():
            yield [_radio_button(label, is_chosen) for label, is_chosen in recipients]

    def on_input_submitted(self) -> None:
        self.action_press(ENTER)

    def action_press(self, key: str) -> None:
        typed = self._field.value
        if key == ENTER:
            self._field.value = ""
        self.press(key, typed)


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
