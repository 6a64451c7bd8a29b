"""Dialogs in which the operator writes something: one line, or a piece of YAML."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Label

from ....core.values.text import clean
from ..widgets.lines import Line, one_line
from ..widgets.painter import Painter
from .base import Dialog, Hint
from .field import Field


class LineDialog(Dialog):
    """Takes the key bar's place. With `live`, `then` hears every keystroke, and "" on Esc."""

    covers_detail = False

    def __init__(
        self, painter: Painter, label: str, value: str, example: str, then: Callable[[str], None], *, live: bool = False
    ) -> None:
        super().__init__(painter)
        self.add_class("slim")
        self._label = label
        self._field = Field(value, placeholder=example)
        self._then = then
        self._live = live
        self.after_enter: Callable[[], None] = lambda: None

    def compose(self) -> ComposeResult:
        yield Label(Content(self._label))
        yield self._field

    def on_input_changed(self) -> None:
        if self._live and not self.done:
            self._then(self._field.value)

    def on_input_submitted(self) -> None:
        self.close()
        self._then(self._field.value)
        self.after_enter()

    def action_cancel(self) -> None:
        self.close()
        if self._live:
            self._then("")


class YamlDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "retry(False)"),
        Binding("ctrl+g", "retry(True)"),
    ]
    wants_arrows = True

    def __init__(self, painter: Painter, title: str, text: str, others: int, then: Callable[[str, bool], None]) -> None:
        """`then` gets the text, and whether it is also for the `others` that are held at the same task."""
        from textual.widgets import TextArea  # slow to import, and few runs need it

        super().__init__(painter)
        self._title = title
        self._others = others
        self._then = then
        self._area = TextArea(clean(text), placeholder="name: value", highlight_cursor_line=False)
        self._area.cursor_blink = False

    def body(self) -> Iterable[Widget]:
        return [self._area]

    def text(self) -> Iterator[Line]:
        yield [(one_line(self._title), "accent bold"), ("  as YAML; no file is changed", "muted")]

    def hints(self) -> list[Hint]:
        hints = [Hint("Ctrl-S", "retry with this", "retry(False)")]
        if self._others:
            hints.append(Hint("Ctrl-G", f"retry all {self._others + 1} held here", "retry(True)"))
        return [*hints, Hint("Esc", "discard", "cancel")]

    def action_retry(self, for_all: bool) -> None:
        if not self.done:
            self._then(self._area.text, for_all)
            self.close()
