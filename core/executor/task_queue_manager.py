"""Owns the run's processes, and takes jobs from the strategy to the workers and back.

All of its state belongs to the run's own thread. Other threads hand it work through `post`.
"""

from __future__ import annotations

import itertools
import queue
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ..errors import CallboardError, UnansweredError
from ..events import HostStarted
from ..runtime.current import current
from ..variables.manager import VariableManager
from ..vault import VaultLockedError
from .event_bus import EventBus
from .hostvars_manager import HostVarsManager
from .job import Job
from .nursery import Nursery
from .protocol.report import TaskReport, failure_report
from .protocol.to_worker import Assignment, Cancel, Reset
from .results_thread import ResultsThread
from .steering.confirmations import Confirmations
from .steering.holds import Holds
from .steering.switches import RunStoppedError, Steering
from .worker_handle import WorkerHandle
from .worker_pool import WorkerPool

if TYPE_CHECKING:
    from ..prompts import PromptBroker

WAITING_HOSTS_LIMIT = 100  # how many hosts that wait for a person give their `forks` slot back
STUCK_WORKER_SECONDS = 8
_DROPPED = "The operator dropped this host."


class TaskQueueManager:
    def __init__(
        self,
        variables: VariableManager,
        nursery: Nursery,
        announcer: EventBus,
        steering: Steering,
        broker: PromptBroker,
        inbox: queue.SimpleQueue[Callable[[], None]],
        *,
        can_ask: bool,
    ) -> None:
        self.settings = variables.settings
        self.variables = variables
        self.announcer = announcer
        self.steering = steering
        self.broker = broker
        self.can_ask = can_ask
        self.post = inbox.put
        self.pool = WorkerPool(self.settings, variables.loader, nursery, announcer)
        self.holds = Holds(self)
        self.confirmations = Confirmations(self)
        self.hostvars_manager = HostVarsManager(variables)
        self.hostvars_manager.shut_down()
        self.running: dict[int, Job] = {}
        self._inbox = inbox
        self._numbers = itertools.count(1)
        self._queued: dict[int, deque[Job]] = {}  # by task, so that a throttled one holds up no other
        self._per_task: Counter[int] = Counter()
        self._finished: deque[tuple[Job, TaskReport]] = deque()
        self._waiting: set[tuple[str, str]] = set()  # a host, and what it waits for
        self._dropped: set[str] = set()
        self._cancelled_all = False
        threading.Thread(target=ResultsThread(self).run, name="results", daemon=True).start()

    def begin_play(self) -> None:
        self.hostvars_manager = HostVarsManager(self.variables)

    def end_play(self) -> None:
        self.hostvars_manager.shut_down()
        for worker in self.pool.alive:
            worker.end_play()

    def submit(self, jobs: list[Job]) -> None:
        """These are one task's jobs. Each comes back from `next_result` exactly once."""
        if not self.confirmations.take(jobs):
            self.enqueue(jobs)

    def enqueue(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._queued.setdefault(job.task.number, deque()).append(job)

    def finish(self, job: Job, report: TaskReport) -> None:
        self._finished.append((job, report))

    def next_result(self) -> tuple[Job, TaskReport]:
        while True:
            self._attend()
            self._dispatch()
            if self._finished:
                return self._finished.popleft()
            if self.steering.stopping and not self.running:
                raise RunStoppedError
            self._inbox.get()()

    def checkpoint(self) -> None:
        """Between steps that need no worker: obey a pause or a stop."""
        self._attend()
        while self.steering.paused and not self.steering.stopping:
            self._inbox.get()()
        if self.steering.stopping and not self.running and not self._finished:
            raise RunStoppedError

    def reset_connection(self, host: str) -> None:
        for worker in self.pool.alive:
            worker.send(Reset(host))

    def cancel(self, host: str, reason: str = "The operator cancelled it.") -> None:
        for number, job in self.running.items():
            if job.host == host and job.worker:
                job.worker.send(Cancel(number, reason))
                timer = threading.Timer(STUCK_WORKER_SECONDS, self.post, [partial(self._kill_if_stuck, number)])
                timer.daemon = True
                timer.start()

    def drop(self, host: str) -> None:
        self._dropped.add(host)
        self.cancel(host, _DROPPED)
        if job := self.holds.release(host, "fail"):
            self._settle(job, failure_report(_DROPPED, None))

    def close(self) -> None:
        """Tasks that still run, after an error, are given their time: killing one could leave a host half changed."""
        self.steering.hold = False
        self.broker.close()
        while self.running:
            self._inbox.get()()
            self._attend()
        self.hostvars_manager.shut_down()
        self.pool.close()

    def on_result(self, number: int, report: TaskReport) -> None:
        if job := self.running.pop(number, None):
            self._per_task[job.task.number] -= 1
            if self._waiting:
                self._waiting -= {(job.host, "person"), (job.host, "lock")}
            self._settle(job, report)

    def on_waiting(self, host: str, waiting: bool, what: str = "person") -> None:
        (self._waiting.add if waiting else self._waiting.discard)((host, what))

    def on_lock(self, host: str, waiting: bool) -> None:
        self.on_waiting(host, waiting, "lock")

    def on_worker_lost(self, worker: WorkerHandle) -> None:
        reason = f"Task failed: its worker process ({worker.pid}) {self.pool.bury(worker)}."
        for number, job in list(self.running.items()):
            if job.worker is worker:
                self.on_result(number, failure_report(reason, job.task.origin))

    def _kill_if_stuck(self, number: int) -> None:
        """A worker that does not even answer a cancellation is in one long C call, such as a regular expression."""
        if (job := self.running.get(number)) and job.worker:
            self.pool.kill(job.worker)

    def _attend(self) -> None:
        while not self._inbox.empty():
            self._inbox.get()()
        if self.steering.stopping:
            self.holds.fail_all()
            self.confirmations.withdraw_all()
        if self.steering.stopping_now and not self._cancelled_all:
            self._cancelled_all = True
            for host in {job.host for job in self.running.values()}:
                self.cancel(host, "The run was stopped.")

    def _settle(self, job: Job, report: TaskReport) -> None:
        if job.mode == "preview":
            self.confirmations.on_preview(job, report)
        elif job.host in self._dropped:
            self.finish(job, failure_report(_DROPPED, None, unreachable=True))
        elif not self.holds.take(job, report):
            self.finish(job, report)

    def _dispatch(self) -> None:
        if self.steering.paused or self.steering.stopping or not self._queued:
            return
        room = self.steering.forks - len(self.running)
        if self._waiting:
            waiting = {host for host, _ in self._waiting}
            room += min(WAITING_HOSTS_LIMIT, sum(job.host in waiting for job in self.running.values()))
        for task, jobs in list(self._queued.items()):
            while room > 0 and jobs and not 0 < jobs[0].throttle <= self._per_task[task]:
                room -= self._start(jobs.popleft())
            if not jobs:
                del self._queued[task]
            if room <= 0:
                return

    def _start(self, job: Job) -> bool:
        """Returns whether the job now takes a slot."""
        if job.host in self._dropped:
            self._announce_start(job)
            self._settle(job, failure_report(_DROPPED, None))
            return False
        job.worker = worker = self.pool.worker_for(job.host)
        worker.share_plugins()
        variables, number = self.variables, next(self._numbers)
        with worker.lock:
            version = variables.version
            try:
                with current.without_waiting():
                    state = variables.state(job.host)
            except VaultLockedError:
                threading.Thread(target=self._unlock, args=(job,), name="vault", daemon=True).start()
                return False
            self._announce_start(job)
            self.running[number] = job
            self._per_task[job.task.number] += 1
            play, update = job.compiler.play.variables, worker.update_for(job.host, state)
            run = variables.run_variables
            worker.send(Assignment(number, job.host, job.task, run, play, version, update, job.mode, job.reread))
        return True

    def _announce_start(self, job: Job) -> None:
        job.started = time.monotonic()
        if job.mode == "run":
            self.variables.history.note_start(job.host, job.compiler.play, job.task)
            if job.banner:
                self.announcer.emit(job.banner)
            self.announcer.emit(HostStarted(job.host, job.task.number, job.step, job.steps))

    def _unlock(self, job: Job) -> None:
        """A host whose own variables are in a locked vault waits here, and the others go on."""
        current.host = job.host
        try:
            self.variables.state(job.host)
        except Exception as error:
            self.post(partial(self._not_unlocked, job, error))
        else:
            self.post(partial(self.enqueue, [job]))

    def _not_unlocked(self, job: Job, error: Exception) -> None:
        if not (isinstance(error, CallboardError) and self.can_ask and _was_declined(error)):
            raise error
        self._announce_start(job)
        self._settle(job, failure_report(f"Task failed: {error}", error.origin))


def _was_declined(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, UnansweredError) or _was_declined(error.__cause__ or error.__context__)
    )
