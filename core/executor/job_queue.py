"""The jobs that are queued, running and finished, and which of them may start."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import Literal

from .job import Job
from .protocol.report import JobReport

WAITING_HOSTS_LIMIT = 100  # how many hosts that wait for a person give their `forks` slot back

Awaited = Literal["person", "lock"]


class JobQueue:
    """It belongs to the run's thread. Others may only read `running`."""

    def __init__(self) -> None:
        self.running: dict[int, Job] = {}  # by the number that its worker knows it by
        self.finished: deque[tuple[Job, JobReport]] = deque()
        self._queued: dict[int, deque[Job]] = {}  # by task, so that a throttled one holds up no other
        self._running_by_task: Counter[int] = Counter()
        self._waiting: set[tuple[str, Awaited]] = set()
        self._last_number = 0

    def add(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            self._queued.setdefault(job.task.number, deque()).append(job)

    def finish(self, job: Job, report: JobReport) -> None:
        self.finished.append((job, report))

    def take_startable(self, forks: int) -> Iterator[Job]:
        """Each takes a slot if `mark_running` is called for it before the next is asked for."""
        if not self._queued:
            return
        slots = forks + self._slots_given_back()
        for task, jobs in list(self._queued.items()):
            while jobs and len(self.running) < slots and not self._is_throttled(jobs[0]):
                yield jobs.popleft()
            if not jobs:
                del self._queued[task]
            if len(self.running) >= slots:
                return

    def mark_running(self, job: Job) -> int:
        self._last_number += 1
        self.running[self._last_number] = job
        self._running_by_task[job.task.number] += 1
        return self._last_number

    def mark_ended(self, number: int) -> Job | None:
        job = self.running.pop(number, None)
        if job:
            self._running_by_task[job.task.number] -= 1
            self._waiting -= {(job.host, "person"), (job.host, "lock")}
        return job

    def set_waiting(self, host: str, awaited: Awaited, waiting: bool) -> None:
        if waiting:
            self._waiting.add((host, awaited))
        else:
            self._waiting.discard((host, awaited))

    def _slots_given_back(self) -> int:
        if not self._waiting:
            return 0
        hosts = {host for host, _ in self._waiting}
        return min(WAITING_HOSTS_LIMIT, sum(job.host in hosts for job in self.running.values()))

    def _is_throttled(self, job: Job) -> bool:
        return job.throttle > 0 and self._running_by_task[job.task.number] >= job.throttle
