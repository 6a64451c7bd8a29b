"""One assignment on one thread. It answers exactly once, even if the task crashes or will not stop."""

from __future__ import annotations

import pickle
import threading

from ...errors import CancelledError
from ...runtime import display
from ...runtime.cancellation import GRACE_SECONDS, Cancellation
from ...runtime.current import current
from ..protocol.report import TaskReport, failure_report
from ..protocol.to_parent import TaskResult
from ..protocol.to_worker import Assignment
from .job_runner import TaskRun
from .services import WorkerServices


class JobRunner:
    def __init__(self, assignment: Assignment, services: WorkerServices) -> None:
        self.job = assignment.job
        self.cancellation = Cancellation()
        self._assignment = assignment
        self._services = services
        self._task_run = TaskRun(assignment, services, self.cancellation, self.cancel)
        self._answering = threading.Lock()
        self._answered = threading.Event()
        self._thread: int | None = None

    def run(self) -> bool:
        """Returns whether the thread may be used again."""
        self._thread = threading.get_ident()
        current.host, current.cancellation, current.no_log = self._assignment.host, self.cancellation, False
        try:
            try:
                self._answer(self._task_run.report())
            except CancelledError:
                self._answer(self._cancelled())
            except BaseException as error:  # A plugin may raise anything, SystemExit included.
                self._answer(self._crashed(error))
        except CancelledError:
            return False
        return self.cancellation.reason is None

    def cancel(self, reason: str) -> None:
        """Blocks for the grace period at most."""
        self.cancellation.cancel(reason)
        if not self._answered.wait(GRACE_SECONDS):
            self._answer(self._cancelled())
            self._interrupt_thread()

    def _answer(self, report: TaskReport) -> None:
        with self._answering:
            if self._answered.is_set():
                return
            self._services.live_output.finish(self.job)
            try:
                self._services.send(TaskResult(self.job, report))
            except (pickle.PicklingError, TypeError, AttributeError, RecursionError) as error:
                self._services.send(TaskResult(self.job, self._crashed(error)))
            self._answered.set()

    def _cancelled(self) -> TaskReport:
        return failure_report(f"Task failed: {self.cancellation.reason}", self._assignment.task.origin)

    def _crashed(self, error: BaseException) -> TaskReport:
        import traceback

        hidden = self._task_run.no_log
        if not hidden:
            display.verbose(3, "".join(traceback.format_exception(error)))
        cause = type(error).__name__ if hidden else f"{type(error).__name__}: {error}"
        message = f"Task failed: unexpected error in callboard or a plugin ({cause}). -vvv shows where."
        return failure_report(message, None if hidden else self._assignment.task.origin)

    def _interrupt_thread(self) -> None:
        """The only way to stop a thread that is busy in Python code, such as an endless template."""
        import ctypes

        if self._thread is not None:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread), ctypes.py_object(CancelledError))
