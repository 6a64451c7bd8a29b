"""The board itself: one row for each host, or for all that failed alike."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from msgspec import Struct
from rich.cells import cell_len

from ...model.causes import Cause, by_cause, shared_message
from ...model.monitor import Monitor
from ...model.queries import HOST_ORDERS, is_trouble, list_hosts, shared_domain, short_name
from ...model.records import FAILURES, Host, JobRecord, State
from ...plurals import counted
from .lines import CELLS, ROLES, Line, Span, crop, duration, fit, fit_path, joined, spread, symbol, width_of
from .painter import Painter
from .rows import RowList

_ROOMY = 110  # columns from which a failure has room beside a strip
_FEWEST_ALIKE = 3
_MARKS = {int(state): (CELLS[state], ROLES[state]) for state in State}


class Alike(Struct, eq=False):
    """The row of the hosts that failed for one cause."""

    jobs: list[JobRecord] = []
    message: str = ""
    is_open: bool = False


Row = Host | Alike


class HostList(RowList[Row]):
    def __init__(self, painter: Painter, monitor: Monitor, marked: set[str]) -> None:
        super().__init__(painter, id="hosts")
        self.order = HOST_ORDERS[0]
        self.trouble_only = False
        self.walked: JobRecord | None = None  # shown in its strip while the operator walks along it
        self.listed: list[Host] = []
        self._monitor = monitor
        self._marked = marked
        self._now = 0.0
        self._loaded: tuple[object, list[Row]] = (None, [])
        self._lines: dict[tuple[Row, int], Line] = {}
        self._causes: dict[Cause, Alike] = {}
        self._alike: dict[str, Alike] = {}  # by host
        self._followed: Row | None = None
        self._measured: object = None
        self._crowded_at: object = None
        self._name_width = 0
        self._most_jobs = 0

    @property
    def host(self) -> Host | None:
        """The selected one, or the first of a selected group."""
        row = self.selected
        return self._monitor.board.hosts[row.jobs[0].host] if isinstance(row, Alike) else row

    @property
    def selected_names(self) -> list[str]:
        row = self.selected
        if isinstance(row, Alike):
            return [job.host for job in row.jobs]
        return [row.name] if row else []

    @property
    def full_length(self) -> int:
        """Its rows without any filter, so that the layout holds still while the operator narrows it."""
        return len(self._monitor.board.hosts) if self.query_text or self.trouble_only else len(self.rows)

    def cycle_order(self) -> None:
        self.order = HOST_ORDERS[(HOST_ORDERS.index(self.order) + 1) % len(HOST_ORDERS)]

    def select(self, host: Host) -> None:
        """Whatever filter or group hides it."""
        self.pin(host)
        self._loaded = (None, [])
        self.load()
        if host not in self.listed:
            self.query_text = ""
            self.trouble_only = False

    def close_groups(self) -> None:
        for alike in self._causes.values():
            alike.is_open = False

    def heading(self) -> Line:
        board = self._monitor.board
        count = f"{len(board.hosts):,}"
        if len(self.listed) != len(board.hosts):
            count = f"{len(self.listed):,} of {count}"
        parts: list[Line] = [[("Hosts", "bold"), (f" {count}", "muted")]]
        if self.trouble_only:
            parts.append([("trouble only", "changed")])
        if self.order != HOST_ORDERS[0]:
            parts.append([(f"by {self.order}", "changed")])
        return joined(parts, (" · ", "muted"))

    def load(self) -> Sequence[Row]:
        board = self._monitor.board
        # Once crowded, it stays so: the order decides what the detail shows, and that decides the room here.
        if 0 < self.size.height < len(board.hosts):
            self._crowded_at = self.app.size
        crowded = self._crowded_at == self.app.size
        opened = [alike.is_open for alike in self._causes.values()]
        view = (board, self._monitor.frame, self.query_text, self.order, self.trouble_only, crowded, opened)
        if view != self._loaded[0]:  # a key that only moves the cursor must not cost a look at every host
            self._now = self._monitor.now
            self._lines.clear()
            self._measure()
            self.listed = list_hosts(board, self._now, self.query_text, self.order, self.trouble_only, crowded)
            self._loaded = view, self._grouped(self.listed)
        return self._loaded[1]

    def followed(self) -> int:
        """The top row; but a held host keeps the cursor, so that no key meant for it reaches another."""
        followed = self._followed
        if not (isinstance(followed, Host) and followed.held and followed in self.rows):
            followed = self._followed = self.rows[0] if self.rows else None
        return self.rows.index(followed) if followed else 0

    def when_empty(self) -> str:
        if not self._monitor.board.hosts:
            return "No host was reached." if self._monitor.board.ended else "Reading the playbook…"
        return super().when_empty() if self.query_text else "No host is in trouble."

    def draw(self, row: Row, width: int) -> Line:
        draw = partial(self._draw_alike, row) if isinstance(row, Alike) else partial(self._draw_host, row)
        if self.walked:  # its mark moves with the cursor
            return draw(width)
        if (row, width) not in self._lines:
            self._lines[row, width] = draw(width)
        return self._lines[row, width]

    def _measure(self) -> None:
        board = self._monitor.board
        if self._measured != (board, len(board.hosts)):
            self._measured = (board, len(board.hosts))
            self._name_width = max((cell_len(short_name(board, name)) for name in board.hosts), default=0)
        self._most_jobs = max([len(host.jobs) + host.ahead for host in board.hosts.values()], default=0)

    def _grouped(self, hosts: list[Host]) -> list[Row]:
        board = self._monitor.board
        self._alike = {}
        failed = [host for host in hosts if host.verdict in FAILURES] if self.order == HOST_ORDERS[0] else []
        for cause, jobs in by_cause(board, failed).items():
            if len(jobs) >= _FEWEST_ALIKE:
                alike = self._causes.setdefault(cause, Alike())
                if isinstance(self.pinned, Host):  # the host that is being read must not vanish into it
                    alike.is_open |= any(job.host == self.pinned.name for job in jobs)
                if alike.jobs != jobs:
                    alike.jobs, alike.message = jobs, shared_message(jobs)
                self._alike |= {job.host: alike for job in jobs}
        if not self._alike:
            return list(hosts)
        rows: list[Row] = []
        for host in hosts:
            group = self._alike.get(host.name)
            if group is None:
                rows.append(host)
            elif host.name == group.jobs[0].host:
                rows.append(group)
                rows += (board.hosts[job.host] for job in group.jobs if group.is_open)
        return rows

    def _draw_alike(self, alike: Alike, width: int) -> Line:
        board, first = self._monitor.board, alike.jobs[0]
        role = ROLES[first.state]
        label = f"{counted(len(alike.jobs), 'host')} {'▾' if alike.is_open else '▸'}"
        line = [symbol(first.state), self._mark([job.host for job in alike.jobs]), (label, f"{role} bold")]
        if width < _ROOMY:
            return self._with_failure(line, first, alike.message, width)
        line = spread(line, (), self._task_column(width))
        names = ", ".join(short_name(board, job.host) for job in alike.jobs[:width])
        return crop([*self._with_failure(line, first, alike.message, width), (f"  {names}", "muted")], width)

    def _draw_host(self, host: Host, width: int) -> Line:
        board = self._monitor.board
        state, job = host.state, host.notable_job
        slow = state is State.RUNNING and job is not None and board.is_slow(job, self._now)
        lead = symbol(state, self._now)
        name_role = f"{ROLES[state]} bold" if is_trouble(state) else ""
        if slow:
            lead, name_role = (lead[0], "slow"), "slow bold"
        elif host.name in self._alike:
            lead = ("│", ROLES[state])
        line = [lead, self._mark([host.name]), (fit(short_name(board, host.name), self._name_room(width)), name_role)]
        if width < _ROOMY and job and (host.held or job.state in FAILURES):
            return self._with_failure(line, job, job.summary, width)
        line += [("  ", ""), *self._strip(host, self._strip_room(width)), self._count(host)]
        room = width - width_of(line) - 8
        task_width = self._task_room(width)
        line += spread(self._activity(host, job, task_width), (), task_width)
        line.append((f" {self._time(host, job):>5}  ", "slow bold" if slow else "muted"))
        words, role = self._summary(host, job)
        words = self._without_domain(words)
        if words.startswith("/") and " " not in words:
            words = fit_path(words, room - task_width)
        ending = [(words, role)]
        if slow:
            ending.insert(0, ("slow · " if words else "slow", "slow"))
        return line + crop(ending, room - task_width)

    def _with_failure(self, lead: Line, job: JobRecord, message: str, width: int) -> Line:
        """On a narrow screen, the cause takes the room of the strip and the time."""
        if width >= _ROOMY:
            task = spread(
                self._task_name(job.task_id, job.note, "", self._task_room(width)), (), self._task_room(width) + 8
            )
        else:
            lead = spread(lead, [("  ", "")], max(self._name_room(width) + 5, width_of(lead) + 3, 15))
            task = spread(self._task_name(job.task_id, job.note, "", width // 4), (), width // 4 + 1)
        return crop([*lead, *task, (self._without_domain(message), ROLES[job.state])], width)

    def _name_room(self, width: int) -> int:
        return min(self._name_width, width // 3)

    def _strip_room(self, width: int) -> int:
        return min(self._most_jobs, max(8, width * 3 // 10 - 12))

    def _task_column(self, width: int) -> int:
        count_room = 2 * len(str(self._most_jobs)) + 6
        return max(14, 4 + self._name_room(width) + self._strip_room(width) + count_room)

    def _task_room(self, width: int) -> int:
        return min(36, (width - self._task_column(width) - 8) * 9 // 20)

    def _mark(self, names: list[str]) -> Span:
        return ("●", "accent bold") if self._marked.issuperset(names) else (" ", "")

    def _without_domain(self, text: str) -> str:
        domain = shared_domain(self._monitor.board)
        return text.replace(domain, "") if domain else text

    def _count(self, host: Host) -> Span:
        """A plus says that later plays may add to it."""
        board = self._monitor.board
        digits = len(str(self._most_jobs))
        may_grow = board.play and board.play.later_plays and not board.ended and host.verdict not in FAILURES
        total = f"{len(host.jobs) + host.ahead}{'+' if may_grow else ''}"
        return f" {len(host.jobs):>{digits + 1}}/{total:<{digits + 1}}  ", "muted"

    def _strip(self, host: Host, width: int) -> list[Span]:
        marks = bytes(host.marks) + bytes(host.ahead)
        if host.asking and host.current:
            marks = marks[: len(host.marks) - 1] + bytes([State.WAITING]) + marks[len(host.marks) :]
        count = len(marks)
        if count > width:
            marks = bytes(max(marks[cell * count // width : (cell + 1) * count // width]) for cell in range(width))
        cells = [_MARKS[mark] for mark in marks]
        if self.walked and self.walked.host == host.name and self.walked.position < count:
            cell = ((self.walked.position + 1) * len(marks) - 1) // count
            cells[cell] = (cells[cell][0], f"{cells[cell][1]} reverse")
        spans: list[Span] = [(glyph * len(list(run)), role) for (glyph, role), run in groupby(cells)]
        return [*spans, (" " * (width - len(marks)), "")]

    def _activity(self, host: Host, job: JobRecord | None, width: int) -> Line:
        if host.proposed_task in self._monitor.board.tasks:
            return self._task_name(host.proposed_task, "", "", width)
        if host.recap and not is_trouble(host.verdict):
            changed = host.recap.changed
            return [(f"{host.recap.ok} ok", "muted"), (f"  {changed} changed" if changed else "", "changed")]
        if job is None:
            return [("not started" if self._monitor.board.ended else "", "muted")]
        role = "" if host.current or host.verdict in FAILURES else "muted"
        return self._task_name(job.task_id, job.note, role, width, ROLES[host.state])

    def _task_name(self, task_id: int, note: str, role: str, width: int, note_role: str = "waiting") -> Line:
        name = self._monitor.board.tasks[task_id].info.name
        if cell_len(name) + len(note) >= width:
            name = name.partition(" : ")[2] or name  # the role gives way first
        note = f" {note}" if note else ""
        return [*crop([(name, role)], width - len(note) - 1), (note, note_role)]

    def _time(self, host: Host, job: JobRecord | None) -> str:
        if job is None or host.proposed_task is not None:
            return ""
        if job.waiting_since:  # by the minute, so that an open question costs no painting
            minutes = int(max(0.0, self._now - job.waiting_since) // 60)
            return f"{minutes}m" if minutes else "<1m"
        return duration(host.seconds if self._monitor.board.ended else job.elapsed(self._now))

    def _summary(self, host: Host, job: JobRecord | None) -> Span:
        if host.asking:
            return "waiting for you", "waiting"
        if job and is_trouble(job.state):
            return job.summary, ROLES[job.state]
        if host.verdict is State.STOPPED:
            return "the run ended before it had finished", "muted"
        if job and job.summary:
            return job.summary, "" if host.current else "muted"
        return ("" if host.current else host.last_line), "muted"
