"""What all dialogs share. A dialog is a sheet under the board, so that the board stays in view and alive."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widget import Widget

from ..widgets.bars import Lines
from ..widgets.lines import Line, flow, hint, one_line, wrap
from ..widgets.painter import Painter
from ..widgets.rows import Scroller


class Hint(NamedTuple):
    key: str
    label: str
    action: str = ""  # for a click on it


class Dialog(Vertical, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel")]
    yields_to_questions = False
    covers_detail = True  # on a short terminal
    covers_board = False
    wants_arrows = False

    def __init__(self, painter: Painter) -> None:
        super().__init__()
        self.painter = painter
        self.done = False
        self.when_closed: Callable[[], None] = lambda: None
        self._text = Lines(painter, self._draw_text, target=self)
        self._hints = Lines(painter, self._draw_hints, target=self)

    @property
    def is_question(self) -> bool:
        """Whether it is the run that asks. Otherwise the operator opened it."""
        return self.has_class("question")

    def text(self) -> Iterable[Line]:
        return ()

    def hints(self) -> list[Hint]:
        return []

    def body(self) -> Iterable[Widget]:
        return ()

    @property
    def scroller(self) -> Scroller | None:
        """What the arrow keys move while this is open. With None, they move on the board."""
        return None

    def compose(self) -> ComposeResult:
        yield self._text
        yield from self.body()
        yield self._hints

    def on_mount(self) -> None:
        self.take_focus()

    def take_focus(self) -> None:
        if self.is_attached and not self.done:
            fields = (child for child in self.children if child.focusable)
            self.screen.set_focus(next(fields, self), scroll_visible=False)

    def sync(self) -> None:
        self._text.sync()
        self._hints.sync()

    def close(self) -> None:
        self.done = True
        self.when_closed()

    def action_cancel(self) -> None:
        self.close()

    def _draw_text(self, width: int) -> list[Line]:
        return [row for line in self.text() for row in wrap(line, width)]

    def _draw_hints(self, width: int) -> list[Line]:
        return flow([hint(each.key, one_line(each.label), each.action) for each in self.hints()], "   ", width)
