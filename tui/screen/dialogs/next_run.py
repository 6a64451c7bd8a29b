"""Names the hosts of a rerun, or of a plan, before it starts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from textual.widget import Widget

from ....core.commands import Command
from ...asking.form import Form
from ...model.monitor import Monitor
from ...model.queries import short_name
from ..widgets.lines import Line, one_line
from ..widgets.pager import Pager
from ..widgets.painter import Painter
from .form import FormDialog


class NextRunDialog(FormDialog):
    def __init__(
        self, painter: Painter, monitor: Monitor, form: Form, hosts: Sequence[str], start: Callable[[Command], None]
    ) -> None:
        super().__init__(painter, form, start)
        self._monitor = monitor
        self._pager = Pager(painter, background="surface")
        self._names = one_line(", ".join(short_name(monitor.board, host) for host in hosts))
        self._pager.show("hosts", None, lambda: [[(self._names, "")]])

    @property
    def scroller(self) -> Pager:
        return self._pager

    def body(self) -> Iterable[Widget]:
        self._fit()
        return [self._pager]

    def text(self) -> Iterator[Line]:
        yield self.heading()
        yield from self.note_lines()

    def sync(self) -> None:
        self.done |= not self._monitor.board.ended  # another screen was first
        self._fit()
        self._pager.sync()
        super().sync()

    def _fit(self) -> None:
        guess = len(self._names) // max(1, self.app.size.width - 8) + 1
        self._pager.styles.height = min(max(guess, self._pager.length) + 1, self.app.size.height // 3)
