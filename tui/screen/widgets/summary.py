"""What a run ends on: its failures by cause, what it left undone, what it changed, and its slowest tasks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from ....core.events import Level
from ...model.board import Board
from ...model.causes import by_cause, shared_message
from ...model.queries import shared_domain, short_name
from ...model.records import FAILURES, State
from ...plurals import counted
from .formats import text_lines
from .lines import ROLES, Line, Span, crop, duration, one_line, spread, symbol, wrap
from .pager import Pager
from .painter import Painter

_SLOWEST = 5
_NOTICEABLE_SECONDS = 0.1
_WARNINGS = 3


class _Entry(NamedTuple):
    lead: Line
    text: Line
    hosts: Sequence[str] = ()


class _Section(NamedTuple):
    title: str
    role: str
    entries: list[_Entry]


class SummaryView(Pager):
    """It gives each entry one line and each section a share of the room, until it is zoomed."""

    def __init__(self, painter: Painter) -> None:
        super().__init__(painter, id="summary")

    def follow(self, board: Board, most_rows: int | None) -> None:
        width = self.app.size.width - 5
        self.show((board, board.finished), (width, most_rows), lambda: list(_write(board, width, most_rows)))


def _write(board: Board, width: int, most_rows: int | None) -> Iterator[Line]:
    sections = [section for section in _sections(board) if section.entries]
    title_width = max(len(section.title) for section in sections) + 2
    lead_width = max(cell_len(text) for section in sections for text in map(_lead_text, section.entries))
    for section, rows in zip(sections, _share_out(sections, most_rows), strict=True):
        left_out = len(section.entries) - rows
        for number, entry in enumerate(section.entries[:rows]):
            title: Span = (f"{'' if number else section.title:<{title_width}}", f"{section.role} bold")
            lead = [title, *spread(entry.lead, (), lead_width + 1)] if entry.lead else [title]
            names = ", ".join(short_name(board, host) for host in entry.hosts[: None if most_rows is None else width])
            line = [*lead, *entry.text, (f"  {names}" if names else "", "muted")]
            if most_rows is None:
                yield from _hanging(line, width, title_width)
            elif left_out and number == rows - 1:
                yield spread(line, [(f"+{left_out:,} more", "accent")], width)
            else:
                yield crop(line, width)


def _lead_text(entry: _Entry) -> str:
    return "".join(text for text, _ in entry.lead)


def _hanging(line: Line, width: int, margin: int) -> Iterator[Line]:
    title, *rest = line
    for number, row in enumerate(wrap([(one_line(text), role) for text, role in rest], width - margin)):
        yield [(" " * margin, "") if number else title, *row]


def _share_out(sections: list[_Section], most_rows: int | None) -> list[int]:
    """A row for each, and then more by turns. Failures get two to the others' one."""
    wanted = [len(section.entries) for section in sections]
    if most_rows is None:
        return wanted
    rows = [1] * len(sections)
    turns = [number for number, section in enumerate(sections) for _ in range(1 + (section.role == "failed"))]
    while sum(rows) < min(most_rows, sum(wanted)):
        for number in turns:
            rows[number] += rows[number] < wanted[number] and sum(rows) < most_rows
    return rows


def _sections(board: Board) -> Iterator[_Section]:
    end = board.finished
    error = text_lines(end.error, "failed") if end and end.error else []
    yield _Section("Error", "failed", [_Entry((), line) for line in error])
    yield _Section("Failed", "failed", list(_failures(board)))
    yield _Section("Unfinished", "unreachable", list(_unfinished(board)))
    owed = [(f"handler {name}", hosts) for name, hosts in end.pending_handlers.items()] if end else []
    yield _Section("Owed", "unreachable", _by_name(owed, State.STOPPED))
    yield _Section("Declined", "unreachable", _by_name(_hosts_by_task(board, State.DECLINED), State.DECLINED))
    changes = _by_name(_hosts_by_task(board, State.CHANGED), State.CHANGED)
    title = "Would change" if board.is_dry_run else "Changed"
    yield _Section(title, "changed", changes or [_Entry((), [("nothing", "muted")])])
    warnings = [log.text for log in board.log if log.level is Level.WARNING]
    yield _Section("Warnings", "changed", [_Entry((), text_lines(text)[0]) for text in warnings[-_WARNINGS:]])
    yield _Section("Slowest", "accent", list(_slowest(board)))


def _count(state: State, hosts: Sequence[object]) -> Line:
    return [symbol(state), (f" {counted(len(hosts), 'host')}", ROLES[state])]


def _failures(board: Board) -> Iterator[_Entry]:
    for cause, jobs in by_cause(board, board.hosts.values()).items():
        message = shared_message(jobs).replace(shared_domain(board), "")
        text = [(message, ROLES[cause.state]), (f"  at {cause.task}", "")]
        yield _Entry(_count(cause.state, jobs), text, [job.host for job in jobs])


def _unfinished(board: Board) -> Iterator[_Entry]:
    hosts = [host for host in board.hosts.values() if host.is_unfinished and host.verdict not in FAILURES]
    for begun, words in ((True, "stopped part of the way"), (False, "not started")):
        if names := [host.name for host in hosts if bool(host.jobs) is begun]:
            yield _Entry(_count(State.STOPPED, names), [(words, "")], names)


def _hosts_by_task(board: Board, state: State) -> Iterable[tuple[str, Sequence[str]]]:
    found: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for play in board.plays:
        for task in play.tasks:
            if task.counts[state]:
                found[task.info.name] |= {job.host: None for job in task.jobs if job.state is state}
    return [(name, list(hosts)) for name, hosts in found.items()]


def _by_name(named: Iterable[tuple[str, Sequence[str]]], state: State) -> list[_Entry]:
    return [_Entry(_count(state, hosts), [(name, "")], hosts) for name, hosts in named]


def _slowest(board: Board) -> Iterator[_Entry]:
    for task in sorted(board.tasks.values(), key=lambda task: -task.busy_seconds)[:_SLOWEST]:
        if task.busy_seconds >= _NOTICEABLE_SECONDS:
            yield _Entry([(f"  {duration(task.busy_seconds)}", "muted")], [(task.info.name, "")])
