"""--hold and the `debugger` keyword: a host waits after its task until the operator decides."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...commands import ResolveHold
from ...errors import CallboardError
from ...events import HostHeld, HostReleased, Status
from ...runtime import display
from ..job import Job
from ..protocol.report import TaskReport, skip_report

if TYPE_CHECKING:
    from ..task_queue_manager import TaskQueueManager

_TRIGGERS = {"on_failed": Status.FAILED, "on_unreachable": Status.UNREACHABLE, "on_skipped": Status.SKIPPED}


class Holds:
    def __init__(self, manager: TaskQueueManager) -> None:
        self._manager = manager
        self._held: dict[str, tuple[Job, TaskReport]] = {}

    def take(self, job: Job, report: TaskReport) -> bool:
        manager = self._manager
        if job.mode != "run" or report.fatal or manager.steering.stopping or not self._should_hold(job, report):
            return False
        if not manager.can_ask:
            display.warn("The debugger needs a terminal, so the run goes on without it.", job.task.origin)
            return False
        self._held[job.host] = job, report
        self._announce(job, report, report.error)
        return True

    def resolve(self, command: ResolveHold) -> None:
        if command.host not in self._held:
            return
        job, report = self._held[command.host]
        if command.decision == "retry":
            try:
                self._apply_edits(job, command)
            except CallboardError as error:
                self._announce(job, report, "The edited task cannot be read." if report.no_log else error.report())
                return
        self.release(command.host, command.decision)
        if command.decision == "retry":
            self._manager.submit([job])
        else:
            self._manager.finish(job, skip_report("Skipped by the operator") if command.decision == "skip" else report)

    def release(self, host: str, decision: str) -> Job | None:
        if host not in self._held:
            return None
        self._manager.announcer.emit(HostReleased(host, decision))
        return self._held.pop(host)[0]

    def fail_all(self) -> None:
        for host in list(self._held):
            self.resolve(ResolveHold(host, "fail"))

    def _should_hold(self, job: Job, report: TaskReport) -> bool:
        settings = self._manager.settings
        ignored = report.ignore and settings.task_debugger_ignore_errors
        if "debugger" in job.task.scope.keywords:
            templar = self._manager.variables.templar(job.compiler.play, job.task.scope, job.host)
            if wish := job.task.keyword("debugger", templar):
                return bool(wish == "always" or (report.status is _TRIGGERS.get(wish) and not ignored))
        if report.status not in (Status.FAILED, Status.UNREACHABLE) or ignored:
            return False
        # A failure that a rescue is waiting for is part of the playbook's plan.
        planned = job.rescuable and report.status is Status.FAILED
        return settings.enable_task_debugger or (self._manager.steering.hold and not planned)

    def _announce(self, job: Job, report: TaskReport, error: str) -> None:
        from ...playbook.editing import arguments_as_yaml

        arguments = "" if report.no_log else arguments_as_yaml(job.task)
        self._manager.announcer.emit(HostHeld(job.host, job.task.number, report.status, report.shown, arguments, error))

    def _apply_edits(self, job: Job, command: ResolveHold) -> None:
        from ...playbook.editing import arguments_as_yaml, read_again

        variables = self._manager.variables
        overrides = self._mapping(command.variables, "variables")
        task = read_again(job.task, job.compiler, variables.loader)
        if command.arguments is not None and command.arguments != arguments_as_yaml(job.task):
            task = task.with_arguments(self._mapping(command.arguments, "arguments"))
        if overrides:
            variables.assign(job.host, "overrides", overrides, merge=False)
        job.task, job.reread = task, True

    def _mapping(self, text: str | None, what: str) -> dict[str, Any]:
        data = self._manager.variables.loader.parse(text or "", f"<edited {what}>")
        if data is not None and not isinstance(data, dict):
            raise CallboardError(f"The {what} must be a YAML mapping, such as 'name: value'.")
        return dict(data or {})
