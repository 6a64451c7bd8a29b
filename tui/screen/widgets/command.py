"""The view of the operator's own command: its results, with equal ones folded."""

from __future__ import annotations

from collections.abc import Iterator

from ....core.events import Level, TaskInfo
from ...model.board import Board
from ...model.monitor import CommandMonitor, Monitor
from ...model.records import Task
from ...plurals import counted
from .formats import limited, note, text_lines
from .lines import Line, crop
from .pager import Pager
from .pages import folded_page, output_page
from .painter import Painter


class CommandView(Pager):
    def __init__(self, painter: Painter, monitor: Monitor) -> None:
        super().__init__(painter, id="command")
        self.names_all = False
        self._monitor = monitor

    def heading(self) -> Line:
        board = self._monitor.board.beside
        if board is None:
            return [("Command", "bold")]
        done = sum(bool(host.jobs and not host.current) for host in board.hosts.values())
        progress = f"{done:,} of {counted(len(board.hosts), 'host')} done"
        return [*crop([(f"! {board.playbook}", "bold")], self.app.size.width // 3), (f" · {progress}", "muted")]

    def follow(self) -> None:
        board = self._monitor.board.beside
        revision = board and board.revision, self._monitor.late_replies, self.names_all
        self.show(board, revision, lambda: limited(self._write(board)) if board else [note("…")])

    def _write(self, board: Board) -> Iterator[Line]:
        if board.finished and board.finished.error:
            yield from text_lines(board.finished.error, "failed")
        for log in board.log:
            if log.level is Level.WARNING:
                yield from text_lines(log.text, "changed")
        if jobs := [job for host in board.hosts.values() for job in host.jobs]:
            task = Task(TaskInfo(0, "", ""), jobs=jobs)  # hosts in different plays have different tasks
            yield from folded_page(CommandMonitor(self._monitor, board), task, output_page, all_hosts=self.names_all)
