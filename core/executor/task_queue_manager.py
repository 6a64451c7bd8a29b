"""Owns the run's processes and its connection lock, and takes jobs from the strategy to the workers and back.

All of its state belongs to the run's own thread. Other threads hand it work through `post`.
"""

from __future__ import annotations

import queue
import threading
import time
from collections.abc import Callable
from functools import partial

from ..errors import CallboardError, UnansweredError
from ..events import Event, HostStarted
from ..prompts import PromptBroker
from ..runtime.cancellation import Cancellation
from ..runtime.current import current
from ..variables.manager import VariableManager
from ..vault import VaultLockedError
from .hostvars_manager import HostVarsManager
from .job import Job
from .job_queue import JobQueue
from .nursery import Nursery
from .protocol.report import JobReport, failure_report
from .protocol.to_worker import Cancel, StartJob
from .results_thread import ResultsThread
from .steering.confirmations import Confirmations
from .steering.holds import Holds
from .steering.plan import Plan
from .steering.switches import RunStoppedError, Switches
from .timeouts import Timeouts
from .worker_handle import WorkerHandle
from .worker_pool import WorkerPool

STUCK_WORKER_SECONDS = 8
_DROPPED = "The operator dropped this host."


class TaskQueueManager:
    def __init__(
        self,
        *,
        variables: VariableManager,
        nursery: Nursery,
        switches: Switches,
        broker: PromptBroker,
        emit: Callable[[Event], None],
        inbox: queue.SimpleQueue[Callable[[], None]],
        can_ask: bool,
        plan: Plan | None = None,
        idle: TaskQueueManager | None = None,
    ) -> None:
        """A dry run fills in the `plan`, and any other keeps to it. The workers of an `idle` one are taken over."""
        self.post = inbox.put
        self._variables = variables
        self._switches = switches
        self._broker = broker
        self._emit = emit
        self._inbox = inbox
        self._can_ask = can_ask
        self._dropped: set[str] = set()
        self._cancelled_all = False

        self._draft = plan if variables.settings.check else None
        if idle:
            self._pool: WorkerPool = idle._give_up_workers()
            self._pool.start_over(variables.settings, variables.loader.vault, emit)
        else:
            self._pool = WorkerPool(variables.settings, variables.loader.vault, nursery, emit)
        self._hostvars = HostVarsManager(variables)
        self._jobs = JobQueue()
        self.confirmations = Confirmations(self._jobs, emit, variables.settings.confirm, None if self._draft else plan)
        self.holds = Holds(variables, switches, emit, retry=self.submit, finish=self._jobs.finish, can_ask=can_ask)
        self._timeouts = Timeouts(variables.settings, self._pool, self._jobs, self.post, self._on_result)
        self._results = ResultsThread(
            pool=self._pool,
            jobs=self._jobs,
            broker=broker,
            hostvars=self._hostvars,
            emit=emit,
            post=self.post,
            on_result=self._on_result,
            on_timeout=self._timeouts.receive,
            on_worker_lost=self._on_worker_lost,
            on_crash=switches.crash,
        )
        self._results.start()

    @property
    def has_running_jobs(self) -> bool:
        return bool(self._jobs.running)

    def start_first_worker(self) -> None:
        self._pool.start_first()

    def begin_play(self) -> None:
        self._hostvars.start()

    def expect_hosts(self, count: int) -> None:
        """So many are about to run together."""
        self._pool.grow_for(min(self._switches.forks, count))

    def end_play(self) -> None:
        self._hostvars.shut_down()
        for worker in self._pool.alive:
            worker.end_play()

    def submit(self, jobs: list[Job]) -> None:
        """These are one task's jobs. Each comes back from `next_result` exactly once."""
        if not self.confirmations.take(jobs):
            self._jobs.add(jobs)

    def next_result(self) -> tuple[Job, JobReport]:
        while True:
            self._catch_up()
            self._start_jobs()
            if self._jobs.finished:
                return self._jobs.finished.popleft()
            if self._switches.stopping and not self._jobs.running:
                raise RunStoppedError
            self._do_next_posted()

    def checkpoint(self) -> None:
        """Between steps that need no worker: obey a pause or a stop."""
        self._catch_up()
        while self._switches.paused and not self._switches.stopping:
            self._do_next_posted()
        if self._switches.stopping and not self._jobs.running and not self._jobs.finished:
            raise RunStoppedError

    def reset_connection(self, host: str) -> None:
        self._pool.reset_connection(host)

    def use_ssh_agent(self, path: str) -> None:
        self._pool.use_ssh_agent(path)

    def set_waiting(self, host: str, waiting: bool) -> None:
        """The host has begun, or ceased, to wait for a person."""
        self._jobs.set_waiting(host, "person", waiting)

    def cancel(self, host: str, reason: str = "The operator cancelled it.") -> None:
        for number, job in self._jobs.running.items():
            if job.host == host and job.worker:
                job.worker.send(Cancel(number, reason))
                timer = threading.Timer(STUCK_WORKER_SECONDS, self.post, [partial(self._kill_if_stuck, number)])
                timer.daemon = True
                timer.start()

    def drop(self, host: str) -> None:
        self._dropped.add(host)
        self.cancel(host, _DROPPED)
        if job := self.holds.release(host, "fail"):
            self._route_report(job, failure_report(_DROPPED, None))

    def close(self) -> None:
        self.become_idle()
        self._pool.close()

    def become_idle(self) -> None:
        """Jobs that still run, after an error, are given their time: killing one could leave a host half changed."""
        self._switches.hold = False
        self._broker.close()
        while self._jobs.running:
            self._do_next_posted()
            self._catch_up()
        self._hostvars.shut_down()

    def _give_up_workers(self) -> WorkerPool:
        self._pool.final_queue.close()
        self._results.join()
        return self._pool

    def _do_next_posted(self) -> None:
        work = self._inbox.get()
        work()

    def _catch_up(self) -> None:
        """Do what other threads have posted, and what a stop asks for."""
        while not self._inbox.empty():
            self._do_next_posted()
        if self._switches.stopping:
            self.holds.fail_all()
            self.confirmations.withdraw_all()
        if self._switches.stopping_now and not self._cancelled_all:
            self._cancelled_all = True
            for host in {job.host for job in self._jobs.running.values()}:
                self.cancel(host, "The run was stopped.")

    def _on_result(self, number: int, report: JobReport) -> None:
        if job := self._jobs.mark_ended(number):
            self._route_report(job, report)

    def _on_worker_lost(self, worker: WorkerHandle) -> None:
        how = self._pool.reap(worker)
        self._timeouts.on_worker_lost(worker)
        message = f"Task failed: its worker process ({worker.pid}) {how}."
        for number, job in list(self._jobs.running.items()):
            if job.worker is worker:
                self._on_result(number, failure_report(message, job.task.origin))

    def _kill_if_stuck(self, number: int) -> None:
        """A worker that does not even answer a cancellation is in one long C call, such as a regular expression."""
        job = self._jobs.running.get(number)
        if job and job.worker:
            self._pool.kill(job.worker)

    def _route_report(self, job: Job, report: JobReport) -> None:
        if job.mode == "preview":
            self.confirmations.on_preview(job, report)
        elif job.host in self._dropped:
            self._jobs.finish(job, failure_report(_DROPPED, None, unreachable=True))
        elif not self.holds.take(job, report):
            if self._draft:
                self._draft.note(job, report)
            self._jobs.finish(job, report)

    def _start_jobs(self) -> None:
        if self._switches.paused or self._switches.stopping:
            return
        for job in self._jobs.take_startable(self._switches.forks):
            if job.host in self._dropped:
                self._fail_unstarted(job, failure_report(_DROPPED, None))
            else:
                self._start(job)

    def _start(self, job: Job) -> None:
        worker = job.worker = self._pool.worker_for(job.host)
        worker.share_plugins()
        with worker.lock:
            version = self._variables.version
            try:
                with current.without_waiting():
                    state = self._variables.state(job.host)
            except VaultLockedError:
                threading.Thread(target=self._unlock_vault, args=(job,), name="vault", daemon=True).start()
                return
            self._announce_start(job)
            order = StartJob(
                job=self._jobs.mark_running(job),
                host=job.host,
                task=job.task,
                run=self._variables.run_variables,
                play=job.compiler.play.variables,
                version=version,
                update=worker.update_for(job.host, state),
                mode=job.mode,
                reread=job.reread,
            )
            worker.send(order)

    def _fail_unstarted(self, job: Job, report: JobReport) -> None:
        self._announce_start(job)
        self._route_report(job, report)

    def _announce_start(self, job: Job) -> None:
        job.started = time.monotonic()
        if job.mode != "run":
            return
        self._variables.history.note_start(job.host, job.compiler.play, job.task)
        if job.banner:
            self._emit(job.banner)
        self._emit(HostStarted(job.host, job.task.number, job.step, job.steps))

    def _unlock_vault(self, job: Job) -> None:
        """A host whose own variables are in a locked vault waits here, and the others go on."""
        current.bind(job.host, Cancellation())
        try:
            self._variables.state(job.host)
        except Exception as error:
            self.post(partial(self._on_still_locked, job, error))
        else:
            self.post(partial(self._jobs.add, [job]))

    def _on_still_locked(self, job: Job, error: Exception) -> None:
        """Declining the password fails this host alone. Any other cause ends the run."""
        if not (isinstance(error, CallboardError) and self._can_ask and _was_declined(error)):
            raise error
        self._fail_unstarted(job, failure_report(f"Task failed: {error}", error.origin))


def _was_declined(error: BaseException | None) -> bool:
    while error is not None:
        if isinstance(error, UnansweredError):
            return True
        error = error.__cause__ or error.__context__
    return False
