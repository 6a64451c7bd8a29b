"""The list of one host's tasks."""

from __future__ import annotations

from collections.abc import Sequence

from ...model.monitor import Monitor
from ...model.queries import is_trouble, matcher, short_name
from ...model.records import Host, JobRecord, State
from .lines import ROLES, Line, duration, spread, symbol
from .painter import Painter
from .rows import RowList

_ROOMY = 60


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
        if self.host is None:
            return []
        return [(short_name(self._monitor.board, self.host.name), "bold"), (f"  {' '.join(self.host.groups)}", "muted")]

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
