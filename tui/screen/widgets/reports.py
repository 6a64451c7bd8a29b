"""The log view and the workers view."""

from __future__ import annotations

from collections.abc import Iterator

from ....core.events import Level
from ...model.board import Board
from ...model.engine import Engine, Plugin
from ...plurals import counted
from .formats import MOST_LINES, indented, note, text_lines
from .lines import Line, fit, fit_path, one_line, some_of, stopwatch
from .pager import Pager
from .painter import Painter

_SHORTEST_PATH = 12
_LEVELS = {
    Level.ERROR: ("error", "failed"),
    Level.WARNING: ("warning", "changed"),
    Level.DEPRECATION: ("deprecated", "unreachable"),
    Level.INFO: ("info", "accent"),
    Level.VERBOSE: ("-v", "muted"),
}


class LogView(Pager):
    def __init__(self, painter: Painter) -> None:
        super().__init__(painter, id="log")
        self.trouble_only = False

    def heading(self) -> Line:
        narrowed = " · warnings and errors only" if self.trouble_only else ""
        return [("Log", "bold"), (narrowed, "changed")]

    def follow(self, board: Board) -> None:
        self.show((board, self.trouble_only), board.logged, lambda: self._write(board), follow=True)

    def _write(self, board: Board) -> list[Line]:
        start = board.log[0].at if board.log else 0.0
        if board.started:
            start = board.started.at
        entries = [log for log in board.log if not self.trouble_only or log.level not in (Level.INFO, Level.VERBOSE)]
        lines: list[Line] = []
        for log in entries[-MOST_LINES:]:
            word, role = _LEVELS[log.level]
            first, *rest = text_lines(log.text, "muted" if log.level is Level.VERBOSE else "")
            host = f"{one_line(log.host)}  " if log.host else ""
            lines.append([(stopwatch(log.at - start), "muted"), (f" {word:<7} ", role), (host, "bold"), *first])
            lines += indented(rest, " " * 14)
        if len(entries) > MOST_LINES or board.logged > len(board.log):
            lines.insert(0, note("Earlier entries are in the journal only."))
        return lines or [note("No warnings. With -v, more lines appear here.")]


class WorkersView(Pager):
    def __init__(self, painter: Painter) -> None:
        super().__init__(painter, id="workers")

    def heading(self) -> Line:
        return [("Workers, lock and plugins", "bold")]

    def follow(self, board: Board) -> None:
        self.show(board, (board.engine.revision, self.row_width), lambda: list(self._write(board.engine)))

    def _write(self, engine: Engine) -> Iterator[Line]:
        yield [("Workers", "accent bold")]
        for worker in engine.workers:
            state = (f"✗ {one_line(worker.reason)}", "failed") if worker.reason else ("ended", "muted")
            loaded = sum(worker.number in plugin.loaders for plugin in engine.plugins.values())
            facts = f"  worker {worker.number:<3} pid {worker.pid:<8} {counted(loaded, 'plugin'):<12}"
            yield [(facts, ""), state if worker.ended else ("running", "running")]
        yield []
        yield [("Connection lock", "accent bold")]
        if holder := engine.lock_holder:
            yield [(f"  held by {one_line(holder.host)}", "waiting"), (f"  pid {holder.pid}", "muted")]
        else:
            yield [("  free", ""), (f"  taken {counted(engine.times_locked, 'time')}", "muted")]
        if engine.lock_queue:
            yield [(f"  next: {some_of([host for _, host in engine.lock_queue])}", "muted")]
        yield []
        yield [("Plugins", "accent bold")]
        yield from self._plugins(engine)

    def _plugins(self, engine: Engine) -> Iterator[Line]:
        name_width = min(40, max((len(plugin.name) for plugin in engine.plugins.values()), default=0))
        for _, plugin in sorted(engine.plugins.items()):
            room = self.row_width - name_width - 39
            yield [
                (f"  {fit(plugin.kind, 11)}", "muted"),
                (f"{fit(plugin.name, name_width)}  ", ""),
                (f"{_loaded_by(plugin):<21} ", "muted"),
                (fit_path(plugin.path, room) if room >= _SHORTEST_PATH else "", "muted"),
            ]


def _loaded_by(plugin: Plugin) -> str:
    processes = ["parent"] if None in plugin.loaders else []
    workers = sorted(loader for loader in plugin.loaders if loader is not None)
    if workers:
        processes.append(f"worker {', '.join(map(str, workers))}")
    return " + ".join(processes)
