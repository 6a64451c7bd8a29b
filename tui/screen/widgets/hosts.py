"""The board itself, one row for each host; and the list of one host's tasks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from rich.cells import cell_len

from ...model.monitor import Monitor
from ...model.queries import HOST_ORDERS, holding_up, is_trouble, list_hosts, matcher
from ...model.records import FAILURES, Host, JobRecord, State
from .lines import ROLES, SYMBOLS, Line, Span, crop, duration, fit, fit_path, joined, some_of, spread, symbol, width_of
from .painter import Painter
from .rows import RowList

_ROOMY = 60
_ROWS_AROUND = 8  # about what the header, the frames and the key bar take
_STRIP_SYMBOLS = SYMBOLS | {State.OK: "▪"}
_MARKS = {int(state): (_STRIP_SYMBOLS[state], ROLES[state]) for state in State}


class HostList(RowList[Host]):
    def __init__(self, painter: Painter, monitor: Monitor) -> None:
        super().__init__(painter, id="hosts")
        self.order = HOST_ORDERS[0]
        self.trouble_only = False
        self.marked: JobRecord | None = None  # shown in its strip while the operator walks along it
        self._monitor = monitor
        self._now = 0.0
        self._followed: Host | None = None
        self._measured: object = None
        self._name_width = 0
        self._most_jobs = 0

    def cycle_order(self) -> None:
        self.order = HOST_ORDERS[(HOST_ORDERS.index(self.order) + 1) % len(HOST_ORDERS)]

    def heading(self) -> Line:
        board = self._monitor.board
        count = f"{len(board.hosts):,}"
        if len(self.rows) != len(board.hosts):
            count = f"{len(self.rows):,} of {count}"
        parts: list[Line] = [[("Hosts", "bold"), (f" {count}", "muted")]]
        if self.trouble_only:
            parts.append([("trouble only", "changed")])
        if self.order != HOST_ORDERS[0]:
            parts.append([(f"by {self.order}", "changed")])
        if awaited := holding_up(board, self._now):
            parts.append([(f"the others wait for {some_of(awaited, 1)}", "muted")])
        return joined(parts, (" · ", "muted"))

    def load(self) -> Sequence[Host]:
        board = self._monitor.board
        self._now = self._monitor.now
        if self._measured != (board, len(board.hosts)):
            self._measured = (board, len(board.hosts))
            self._name_width = max(map(cell_len, board.hosts), default=0)
        self._most_jobs = max([len(host.jobs) + host.ahead for host in board.hosts.values()], default=0)
        crowded = len(board.hosts) > self.app.size.height - _ROWS_AROUND
        return list_hosts(board, self._now, self.query_text, self.order, self.trouble_only, busy_first=crowded)

    def followed(self) -> int:
        """The top row; but a held host keeps the cursor, so that no key meant for it reaches another."""
        if not (self._followed and self._followed.held and self._followed in self.rows):
            self._followed = self.rows[0] if self.rows else None
        return self.rows.index(self._followed) if self._followed else 0

    def when_empty(self) -> str:
        if not self._monitor.board.hosts:
            return "No host was reached." if self._monitor.board.ended else "Reading the playbook…"
        return super().when_empty() if self.query_text else "No host is in trouble."

    def draw(self, host: Host, width: int) -> Line:
        state, job = host.state, host.notable_job
        slow = state is State.RUNNING and job is not None and self._monitor.board.is_slow(job, self._now)
        digits = len(str(self._most_jobs))
        done = len(host.jobs)
        name_role = f"{ROLES[state]} bold" if is_trouble(state) else ""
        strip_width = min(self._most_jobs, max(8, width * 3 // 10 - 12))
        line = [
            symbol(state, self._now),
            (f" {fit(host.name, min(self._name_width, width // 4))}  ", name_role),
            *self._strip(host, strip_width),
            (f" {done:>{digits + 1}}/{done + host.ahead:<{digits}}  ", "muted"),
        ]
        room = width - width_of(line) - 8
        task_width = min(36, room * 9 // 20)
        line += spread(self._activity(host, job, task_width), (), task_width)
        line.append((f" {self._time(host, job):>5}  ", "changed bold" if slow else "muted"))
        words, role = self._summary(host, job)
        if words.startswith("/") and " " not in words:
            words = fit_path(words, room - task_width)
        ending = [(words, role)]
        if slow:
            ending.insert(0, ("slow · " if words else "slow", "changed"))
        return line + crop(ending, room - task_width)

    def _strip(self, host: Host, width: int) -> list[Span]:
        marks = bytes(host.marks) + bytes(host.ahead)
        if host.asking and host.current:
            marks = marks[: len(host.marks) - 1] + bytes([State.WAITING]) + marks[len(host.marks) :]
        count = len(marks)
        if count > width:
            marks = bytes(max(marks[cell * count // width : (cell + 1) * count // width]) for cell in range(width))
        cells = [_MARKS[mark] for mark in marks]
        if self.marked and self.marked.host == host.name and self.marked.position < count:
            cell = ((self.marked.position + 1) * len(marks) - 1) // count
            cells[cell] = (cells[cell][0], f"{cells[cell][1]} reverse")
        spans: list[Span] = [(glyph * len(list(run)), role) for (glyph, role), run in groupby(cells)]
        return [*spans, (" " * (width - len(marks)), "")]

    def _activity(self, host: Host, job: JobRecord | None, width: int) -> Line:
        if host.recap and not is_trouble(host.verdict):
            changed = host.recap.changed
            return [(f"{host.recap.ok} ok", "muted"), (f"  {changed} changed" if changed else "", "changed")]
        if job is None:
            return []
        name = self._monitor.board.tasks[job.task_id].info.name
        if cell_len(name) + len(job.note) >= width:
            name = name.partition(" : ")[2] or name  # the role gives way first
        note = f" {job.note}" if job.note else ""
        role = "" if host.current or host.verdict in FAILURES else "muted"
        return [*crop([(name, role)], width - len(note) - 1), (note, ROLES[host.state])]

    def _time(self, host: Host, job: JobRecord | None) -> str:
        if job is None:
            return ""
        if host.state is State.WAITING:  # by the minute, so that an open question costs no painting
            minutes = int(job.elapsed(self._now) // 60)
            return f"{minutes}m" if minutes else "<1m"
        return duration(host.seconds if self._monitor.board.ended else job.elapsed(self._now))

    def _summary(self, host: Host, job: JobRecord | None) -> Span:
        if host.asking:
            return "waiting for you", "waiting"
        if job and is_trouble(job.state):
            return job.summary, ROLES[job.state]
        if job and job.summary:
            return job.summary, "" if host.current else "muted"
        return ("" if host.current else host.last_line), "muted"


class JobList(RowList[JobRecord]):
    """The selected host's tasks."""

    def __init__(self, painter: Painter, monitor: Monitor) -> None:
        super().__init__(painter, id="jobs")
        self.host: Host | None = None
        self._monitor = monitor

    def show(self, host: Host | None) -> None:
        pinned = self.pinned
        if host is not self.host and pinned and (host is None or pinned.host != host.name):
            self.pin(_same_task(pinned, host))
        self.host = host
        self.sync()

    def heading(self) -> Line:
        return [(self.host.name, "bold"), (f"  {' '.join(self.host.groups)}", "muted")] if self.host else []

    def load(self) -> Sequence[JobRecord]:
        jobs = self.host.jobs if self.host else []
        if not self.query_text:
            return list(jobs)
        tasks = self._monitor.board.tasks
        matches = matcher(self.query_text)
        return [job for job in jobs if matches(tasks[job.task_id].info.name, [job.state.name])]

    def followed(self) -> int:
        job = self.host.notable_job if self.host else None
        return job.position if job and not self.query_text else len(self.rows) - 1

    def draw(self, job: JobRecord, width: int) -> Line:
        now, task = self._monitor.now, self._monitor.board.tasks[job.task_id].info
        name = task.name if width > _ROOMY else task.name.removeprefix(f"{task.role} : ")
        waits = job.seconds is None and self._monitor.board.hosts[job.host].state is State.WAITING
        role = ROLES[job.state] if is_trouble(job.state) or job.state is State.SKIPPED else ""
        left = [symbol(State.WAITING if waits else job.state, now), (f" {name}", role)]
        if width > _ROOMY:
            left.append((f"  {job.summary}", "muted"))
        return spread(left, [("" if waits else duration(job.elapsed(now)), "muted")], width)


def _same_task(job: JobRecord, host: Host | None) -> JobRecord | None:
    """Going from host to host stays on the same task, which is how results are compared. Not from a failure."""
    if host is None or is_trouble(job.state):
        return None
    return next((other for other in reversed(host.jobs) if other.task_id == job.task_id), None)
