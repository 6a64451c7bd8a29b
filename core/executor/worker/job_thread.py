"""One job on one thread. It answers exactly once, even if the task crashes or will not stop."""

from __future__ import annotations

import pickle
import threading
import traceback

from msgspec.structs import replace

from ...errors import CancelledError
from ...events import Event
from ...runtime import display, vault_reads
from ...runtime.cancellation import GRACE_SECONDS, Cancellation
from ...runtime.current import Reads, current
from ...runtime.interruption import Interruptible
from ..protocol.report import JobReport, failure_report
from ..protocol.to_parent import CallbackSend, JobResult, TimeoutSend
from ..protocol.to_worker import StartJob
from .job_runner import JobRunner
from .job_variables import JobVariables
from .running_job import RunningJob
from .services import WorkerServices
from .vault_marks import is_written_in_vault, names_set_by


class JobThread:
    def __init__(self, order: StartJob, services: WorkerServices) -> None:
        self.job = RunningJob(
            number=order.job,
            host=order.host,
            task=order.task,
            mode=order.mode,
            search_path=order.task.search_path(services.loader.basedir),
            may_be_no_log="no_log" in order.task.scope.keywords or services.settings.no_log,
            reads=Reads(),
            cancellation=Cancellation(),
            expect_timeout=self._expect_timeout,
            begin_action=self._begin_action,
            give_up=self._give_up,
            emit=self._emit,
        )
        self._services = services
        self._variables = JobVariables(order, self.job.search_path, services.assembler, services.mirror)
        self._answering = threading.Lock()
        self._answered = threading.Event()
        self._work = Interruptible()
        self._timed_out: JobReport | None = None

    def run(self) -> bool:
        """Returns whether the thread may be used again."""
        current.bind(self.job.host, self.job.cancellation)
        current.reads = self.job.reads
        if is_written_in_vault(self.job.task):
            vault_reads.note()
        try:
            try:
                with self._work:
                    report = JobRunner(self.job, self._variables, self._services).run()
                self._answer(report)
            except CancelledError:
                self._answer(self._cancelled())
            except BaseException as error:  # A plugin may raise anything, SystemExit included.
                self._answer(self._crashed(error))
        except CancelledError:
            return False
        finally:
            del self._variables  # we are part of a cycle, which would keep each job's copy of the host's variables
        return self.job.cancellation.reason is None

    def cancel(self, reason: str) -> None:
        """Blocks for the grace period at most."""
        self.job.cancellation.cancel(reason)
        if not self._answered.wait(GRACE_SECONDS):
            self._answer(self._cancelled())
            self._work.interrupt()

    def _expect_timeout(self, seconds: float, report: JobReport) -> None:
        self._timed_out = report
        marked = replace(report, vaulted=bool(self.job.reads.vault))
        self._services.send(TimeoutSend(self.job.number, seconds, threading.get_native_id(), marked, acting=False))

    def _begin_action(self, seconds: float) -> None:
        self._services.send(TimeoutSend(self.job.number, seconds, threading.get_native_id(), None, acting=True))

    def _give_up(self, reason: str) -> None:
        if self._timed_out:
            self._answer(self._timed_out)
        self.cancel(reason)

    def _emit(self, event: Event) -> None:
        if self.job.mode == "run":
            self._services.send(CallbackSend(replace(event, vaulted=True) if self.job.reads.vault else event))

    def _answer(self, report: JobReport) -> None:
        with self._answering:
            if self._answered.is_set():
                return
            self._services.pool.end_task(self.job.host)
            self._services.live_output.finish(self.job.number)
            try:
                self._send_report(report)
            except (pickle.PicklingError, TypeError, AttributeError, RecursionError) as error:
                self._send_report(self._crashed(error))
            self._answered.set()

    def _send_report(self, report: JobReport) -> None:
        if self.job.reads.vault:
            report.vaulted = True
            vault_reads.add_names(names_set_by(self.job.task, report))
        elif self.job.task.own.get("register") in vault_reads.names:
            report.result = vault_reads.Unvaulted(report.result)
        self._services.send(JobResult(self.job.number, report))

    def _cancelled(self) -> JobReport:
        return failure_report(f"Task failed: {self.job.cancellation.reason}", self.job.task.origin)

    def _crashed(self, error: BaseException) -> JobReport:
        cause = type(error).__name__
        origin = None
        if not self.job.may_be_no_log:
            display.verbose(3, "".join(traceback.format_exception(error)))
            cause += f": {error}"
            origin = self.job.task.origin
        message = f"Task failed: unexpected error in callboard or a plugin ({cause}). -vvv shows where."
        return failure_report(message, origin)
