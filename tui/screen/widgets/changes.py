"""The view of what a run changed. After a dry run, that is its plan."""

from __future__ import annotations

from collections.abc import Iterator

from ...model.causes import by_cause, shared_message
from ...model.monitor import Monitor
from ...model.queries import short_name
from ...model.requests import FetchChanges, Reply
from ...plurals import counted
from .formats import note
from .lines import ROLES, Line, one_line, some_of, symbol
from .pager import Pager
from .painter import Painter

_PALETTE = {"included": "accent bold", "changed": "changed bold", "warn": "unreachable bold", "skip": "muted"}
_PALETTE |= {"diff_add": "added", "diff_remove": "removed", "diff_lines": "faint", "error": "failed bold", "": ""}


class ChangesView(Pager):
    def __init__(self, painter: Painter, monitor: Monitor) -> None:
        super().__init__(painter, id="changes")
        self.by_host = False
        self.names_all = False
        self._monitor = monitor
        self._pending: FetchChanges | None = None
        self._shown: tuple[FetchChanges, Reply] | None = None

    def heading(self) -> Line:
        title = "Plan" if self._monitor.board.is_dry_run else "Changes"
        return [(title, "bold"), (" · by host" if self.by_host else "", "muted")]

    def cycle_order(self) -> None:
        self.by_host = not self.by_host

    def start_over(self) -> None:
        self._pending = self._shown = None
        self.search("")

    def follow(self) -> None:
        """One request at a time, and the last answer stays meanwhile."""
        board = self._monitor.board
        wanted = FetchChanges(board.changes, self.by_host, self.query_text, self.names_all)
        while self._shown is None or self._shown[0] != wanted:
            self._pending = self._pending or wanted
            reply = self._monitor.ask(self._pending)
            if reply is None:
                break
            self._shown, self._pending = (self._pending, reply), None
        request = self._shown[0] if self._shown else None
        subject = board, request and (request.by_host, request.text)
        self.show(subject, (request, len(board.failures), board.ended), lambda: list(self._write()))

    def _write(self) -> Iterator[Line]:
        if self._shown is None or self._shown[1].error:
            yield note(self._shown[1].error if self._shown else "…")
            return
        ((headline, _),), *rest = self._shown[1].document
        yield [(headline, "bold")]
        yield from self._caveats()
        for line in rest:
            yield [(one_line(text), _PALETTE[role]) for text, role in line]

    def _caveats(self) -> Iterator[Line]:
        board = self._monitor.board
        if board.is_dry_run:
            for cause, jobs in by_cause(board, board.hosts.values()).items():
                names = some_of([short_name(board, job.host) for job in jobs])
                where = f" The plan ends early for {counted(len(jobs), 'host')} ({names}), at {cause.task}: "
                yield [symbol(cause.state), (one_line(where), ROLES[cause.state]), (shared_message(jobs), "")]
            if board.finished and (board.finished.interrupted or board.finished.error):
                yield [("The dry run did not reach its end, so this is not the whole plan.", "failed")]
        if not (self._monitor.is_live or (board.started and board.started.diff)):
            yield note("A journal has diffs only from a run with --diff.")
