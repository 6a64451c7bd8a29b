"""The list of keys."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget

from ...model.records import State
from ..keys import GROUPS
from ..widgets.lines import Line, joined, spread, symbol, wrap
from ..widgets.pager import Pager
from ..widgets.painter import Painter
from .base import Dialog, Hint

_COLUMN_WIDTH = 50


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

    def hints(self) -> list[Hint]:
        return [Hint("↑↓", "scroll"), Hint("Esc", "close the help", "cancel")]

    def sync(self) -> None:
        width = self.app.size.width - 6
        self._pager.styles.height = max(1, self.app.size.height - 5)
        self._pager.show("help", width, lambda: list(_help(width)))
        super().sync()


def _help(width: int) -> Iterator[Line]:
    legend = ([symbol(state), (f"\u00a0{state.name.lower()}", "muted")] for state in State)
    yield [("Keys", "bold")]
    yield []
    column_count = max(2, min(3, width // _COLUMN_WIDTH))
    column_width = width // column_count
    columns: list[list[Line]] = [[] for _ in range(column_count)]
    for title, keys in GROUPS.items():
        column = min(columns, key=len)
        key_width = max(len(key.shown) for key in keys)
        column.append([(title, "changed bold")])
        for key in keys:
            first, *rest = wrap([(key.description, "")], column_width - key_width - 3)
            column.append([(f"{key.shown:<{key_width}}  ", "accent bold"), *first])
            column += [[(" " * (key_width + 2), ""), *row] for row in rest]
        column.append([])
    for row in zip_longest(*columns, fillvalue=()):
        yield [span for cell in row for span in spread(cell, (), column_width)]
    yield [("Symbols", "changed bold")]
    yield joined(legend, ("  ", ""))
