"""Enforces `timeout` for a worker that cannot: one long C call, such as a regular expression, stops all its threads.

It belongs to the run's thread.
"""

from __future__ import annotations

import os
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from ..playbook.actions import has_timeout, touches_host
from ..settings import Settings
from .job import Job
from .job_queue import JobQueue
from .protocol.report import JobReport
from .protocol.to_parent import TimeoutSend
from .protocol.to_worker import Cancel, Ping
from .worker_handle import WorkerHandle
from .worker_pool import WorkerPool

_TICK_SECONDS = 0.5
_SILENT_TICKS = 6  # counted, not timed, since the parent may have been suspended
_LEAST_BUSY_TICKS = 5  # of the kernel's clock
_BUSY_RATIO = 3  # to the next busiest: threads that wait for the GIL use a little too


class _Timeout(Struct):
    deadline: float
    report: JobReport | None
    thread: int
    acted: bool  # the action has begun, for this item or an earlier one


class _Silence(Struct):
    """Of a worker, since a ping."""

    since: float
    cpu: Counter[int]
    ticks: int = 0


class Timeouts:
    def __init__(
        self,
        settings: Settings,
        pool: WorkerPool,
        jobs: JobQueue,
        post: Callable[[Callable[[], None]], None],
        on_result: Callable[[int, JobReport], None],
    ) -> None:
        self._settings = settings
        self._pool = pool
        self._jobs = jobs
        self._post = post
        self._on_result = on_result
        self._timeouts: dict[int, _Timeout] = {}  # by job
        self._silences: dict[WorkerHandle, _Silence] = {}
        self._killed: dict[WorkerHandle, tuple[float, set[int]]] = {}  # since when it was silent, and through whom
        self._ticking = False

    def receive(self, message: TimeoutSend) -> None:
        before = self._timeouts.get(message.job)
        self._timeouts[message.job] = _Timeout(
            deadline=time.monotonic() + (message.seconds or float("inf")),
            report=message.report or (before.report if before else None),
            thread=message.thread,
            acted=message.acting or bool(before and before.acted),
        )
        self._keep_ticking()

    def on_worker_lost(self, worker: WorkerHandle) -> None:
        """If we killed it, time out those of its jobs that were late, and queue again those that did nothing."""
        if worker not in self._killed:
            return
        silent_since, culprits = self._killed.pop(worker)
        for number, job in list(self._jobs.running.items()):
            if job.worker is not worker:
                continue
            never_read = job.started > silent_since > worker.heard
            if number not in culprits and (never_read or self._did_nothing(number, job)):
                self._jobs.mark_ended(number)
                self._jobs.add([job])
            elif report := self._report_if_late(number):
                self._on_result(number, report)

    def _did_nothing(self, number: int, job: Job) -> bool:
        if not touches_host(job.task):
            return True
        timeout = self._timeouts.get(number)
        return has_timeout(job.task, self._settings) and not (timeout and timeout.acted)

    def _report_if_late(self, number: int) -> JobReport | None:
        timeout = self._timeouts.get(number)
        return timeout.report if timeout and timeout.deadline < time.monotonic() else None

    def _keep_ticking(self) -> None:
        if self._timeouts and not self._ticking:
            self._ticking = True
            timer = threading.Timer(_TICK_SECONDS, self._post, [self._tick])
            timer.daemon = True
            timer.start()

    def _tick(self) -> None:
        """A worker that answers is left to keep time itself: it knows what was spent at a prompt."""
        self._ticking = False
        self._timeouts = {number: each for number, each in self._timeouts.items() if number in self._jobs.running}
        late: defaultdict[WorkerHandle, list[int]] = defaultdict(list)
        for number in self._timeouts:
            worker = self._jobs.running[number].worker
            if worker and worker not in self._killed and self._report_if_late(number):
                late[worker].append(number)
        self._silences = {worker: each for worker, each in self._silences.items() if worker in late}
        for worker, numbers in late.items():
            silence = self._silences.get(worker)
            if silence is None or worker.heard > silence.since:
                self._silences[worker] = _Silence(time.monotonic(), _cpu_by_thread(worker.pid))
                worker.send(Ping())
            elif self._pool.final_queue.is_drained:  # or its answer may only be unread
                silence.ticks += 1
                if silence.ticks >= _SILENT_TICKS:
                    self._on_stuck(worker, silence, numbers)
        self._keep_ticking()

    def _on_stuck(self, worker: WorkerHandle, silence: _Silence, late: list[int]) -> None:
        busy = _busy_thread(_cpu_by_thread(worker.pid) - silence.cpu)
        culprits = {number for number in late if busy in (None, self._timeouts[number].thread)}
        if culprits:
            self._killed[worker] = (silence.since, culprits)
            self._pool.kill(worker)
            return
        # It is the call of a task that still has time, and which must not be killed.
        for number in late:
            report = self._report_if_late(number)
            if report and not self._did_nothing(number, self._jobs.running[number]):
                worker.send(Cancel(number, "It timed out."))
                self._on_result(number, report)


def _cpu_by_thread(pid: int) -> Counter[int]:
    """Empty where there is no /proc."""
    used: Counter[int] = Counter()
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/stat", "rb") as file:
                user, system = file.read().rpartition(b") ")[2].split()[11:13]
                used[int(thread)] = int(user) + int(system)
    return used


def _busy_thread(used: Counter[int]) -> int | None:
    (thread, most), (_, next_most), *_ = [*used.most_common(2), (0, 0), (0, 0)]
    return thread if most >= max(_LEAST_BUSY_TICKS, _BUSY_RATIO * next_most) else None
