"""Dialogs that the operator opens: stopping, confirming, and the list of keys."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget

from ...model.monitor import Monitor
from ...model.records import State
from ..keys import GROUPS
from ..widgets.lines import Line, counted, joined, one_line, spread, symbol, wrap
from ..widgets.pager import Pager
from ..widgets.painter import Painter
from .base import Dialog

_COLUMN = 50


class ConfirmDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y,enter", "confirm"), Binding("n", "cancel")]

    def __init__(self, painter: Painter, question: str, consequence: str, then: Callable[[], None]) -> None:
        super().__init__(painter)
        self._question = question
        self._consequence = consequence
        self._then = then

    def text(self) -> Iterable[Line]:
        return [[(one_line(self._question), "accent bold")], [(self._consequence, "muted")], []]

    def keys(self) -> Sequence[tuple[str, str, str]]:
        return [("y", "yes", "confirm"), ("Esc", "no", "cancel")]

    def action_confirm(self) -> None:
        if not self.done:
            self._then()
            self.close()


class StopDialog(ConfirmDialog):
    def __init__(self, painter: Painter, monitor: Monitor, stop_gently: Callable[[], None]) -> None:
        running = counted(len(monitor.board.running), "task")
        super().__init__(
            painter, "Stop the run?", f"It has {running} running. You get the recap either way.", stop_gently
        )
        self._monitor = monitor

    def keys(self) -> Sequence[tuple[str, str, str]]:
        return [
            ("Enter", "stop after the running tasks", "confirm"),
            ("Ctrl-C", "stop now", "app.interrupt"),
            ("Esc", "keep going", "cancel"),
        ]

    def sync(self) -> None:
        self.done |= self._monitor.board.ended
        super().sync()


class HelpDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q,enter", "cancel")]
    yields_to_questions = True
    covers_board = True

    def __init__(self, painter: Painter) -> None:
        super().__init__(painter)
        self._pager = Pager(painter, background="surface")

    @property
    def scroller(self) -> Pager:
        return self._pager

    def body(self) -> Iterable[Widget]:
        self.sync()
        return [self._pager]

    def keys(self) -> Sequence[tuple[str, str, str]]:
        return [("↑↓", "scroll", ""), ("Esc", "close the help", "cancel")]

    def sync(self) -> None:
        width = self.app.size.width - 6
        self._pager.styles.height = max(1, self.app.size.height - 5)
        self._pager.show("help", width, lambda: list(_help(width)))
        super().sync()


def _help(width: int) -> Iterator[Line]:
    legend = ([symbol(state), (f"\u00a0{state.name.lower()}", "muted")] for state in State)
    yield [("Keys", "bold")]
    yield []
    columns: list[list[Line]] = [[] for _ in range(max(2, min(3, width // _COLUMN)))]
    for title, keys in GROUPS.items():
        column = min(columns, key=len)
        key_width = max(len(key.shown) for key in keys)
        column.append([(title, "changed bold")])
        for key in keys:
            first, *rest = wrap([(key.description, "")], width // len(columns) - key_width - 3)
            column.append([(f"{key.shown:<{key_width}}  ", "accent bold"), *first])
            column += [[(" " * (key_width + 2), ""), *row] for row in rest]
        column.append([])
    for row in zip_longest(*columns, fillvalue=()):
        yield [span for cell in row for span in spread(cell, (), width // len(columns))]
    yield [("Symbols", "changed bold")]
    yield joined(legend, ("  ", ""))
