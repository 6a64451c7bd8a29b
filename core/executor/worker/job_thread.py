"""One job on one thread. It answers exactly once, even if the task crashes or will not stop."""

from __future__ import annotations

import ctypes
import pickle
import threading
import traceback

from msgspec.structs import replace

from ...errors import CancelledError
from ...events import Event
from ...runtime import display, vault_reads
from ...runtime.cancellation import GRACE_SECONDS, Cancellation
from ...runtime.current import Reads, current
from ..protocol.report import JobReport, failure_report
from ..protocol.to_parent import CallbackSend, JobResult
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
            give_up=self.cancel,
            emit=self._emit,
        )
        self._services = services
        self._variables = JobVariables(order, self.job.search_path, services.assembler, services.mirror)
        self._answering = threading.Lock()
        self._answered = threading.Event()
        self._thread_id: int | None = None

    def run(self) -> bool:
        """Returns whether the thread may be used again."""
        self._thread_id = threading.get_ident()
        current.bind(self.job.host, self.job.cancellation)
        current.reads = self.job.reads
        if is_written_in_vault(self.job.task):
            vault_reads.note()
        try:
            try:
                self._answer(JobRunner(self.job, self._variables, self._services).run())
            except CancelledError:
                self._answer(self._cancelled())
            except BaseException as error:  # A plugin may raise anything, SystemExit included.
                self._answer(self._crashed(error))
        except CancelledError:
            return False
        return self.job.cancellation.reason is None

    def cancel(self, reason: str) -> None:
        """Blocks for the grace period at most."""
        self.job.cancellation.cancel(reason)
        if not self._answered.wait(GRACE_SECONDS):
            self._answer(self._cancelled())
            self._interrupt_thread()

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

    def _interrupt_thread(self) -> None:
        """The only way to stop a thread that is busy in Python code, such as an endless template."""
        if self._thread_id is not None:
            thread_id = ctypes.c_ulong(self._thread_id)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(CancelledError))
