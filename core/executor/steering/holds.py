"""--hold and the `debugger` keyword: a host waits after its task until the operator decides."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...commands import ResolveHold
from ...errors import CallboardError
from ...events import Event, HostHeld, HostReleased, Status
from ...playbook.editing import arguments_as_yaml, read_again
from ...runtime import display
from ...variables.manager import VariableManager
from ..job import Job
from ..protocol.report import JobReport, skip_report
from .switches import Switches

_TRIGGERS = {"on_failed": Status.FAILED, "on_unreachable": Status.UNREACHABLE, "on_skipped": Status.SKIPPED}


class Holds:
    def __init__(
        self,
        variables: VariableManager,
        switches: Switches,
        emit: Callable[[Event], None],
        *,
        retry: Callable[[list[Job]], None],
        finish: Callable[[Job, JobReport], None],
        can_ask: bool,
    ) -> None:
        self._variables = variables
        self._settings = variables.settings
        self._switches = switches
        self._emit = emit
        self._retry = retry
        self._finish = finish
        self._can_ask = can_ask
        self._held: dict[str, tuple[Job, JobReport]] = {}

    def take(self, job: Job, report: JobReport) -> bool:
        """Returns whether the host is now held."""
        if job.mode != "run" or report.fatal or self._switches.stopping or not self._should_hold(job, report):
            return False
        if not self._can_ask:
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
        match command.decision:
            case "retry":
                self._retry([job])
            case "skip":
                self._finish(job, skip_report("Skipped by the operator"))
            case "fail":
                self._finish(job, report)

    def release(self, host: str, decision: str) -> Job | None:
        if host not in self._held:
            return None
        self._emit(HostReleased(host, decision))
        job, _ = self._held.pop(host)
        return job

    def fail_all(self) -> None:
        for host in list(self._held):
            self.resolve(ResolveHold(host, "fail"))

    def _should_hold(self, job: Job, report: JobReport) -> bool:
        ignored = report.ignore and self._settings.task_debugger_ignore_errors
        debugger = self._debugger_keyword(job)
        if debugger == "always":
            return True
        if ignored:
            return False
        if debugger:
            return report.status is _TRIGGERS.get(debugger)
        if report.status not in (Status.FAILED, Status.UNREACHABLE):
            return False
        # A failure that a rescue is waiting for is part of the playbook's plan.
        planned = job.rescuable and report.status is Status.FAILED
        return self._settings.enable_task_debugger or (self._switches.hold and not planned)

    def _debugger_keyword(self, job: Job) -> str | None:
        if "debugger" not in job.task.scope.keywords:
            return None
        templar = self._variables.templar(job.compiler.play, job.task.scope, job.host)
        wish: str | None = job.task.keyword("debugger", templar)
        return wish

    def _announce(self, job: Job, report: JobReport, error: str) -> None:
        arguments = "" if report.no_log else arguments_as_yaml(job.task)
        self._emit(
            HostHeld(job.host, job.task.number, report.status, report.shown, arguments, error, vaulted=report.vaulted)
        )

    def _apply_edits(self, job: Job, command: ResolveHold) -> None:
        overrides = self._parse_mapping(command.variables, "variables")
        task = read_again(job.task, job.compiler, self._variables.loader)
        if command.arguments is not None and command.arguments != arguments_as_yaml(job.task):
            task = task.with_arguments(self._parse_mapping(command.arguments, "arguments"))
        if overrides:
            self._variables.assign(job.host, "overrides", overrides, merge=False)
        job.task = task
        job.reread = True

    def _parse_mapping(self, text: str | None, what: str) -> dict[str, Any]:
        data = self._variables.loader.parse(text or "", f"<edited {what}>")
        if data is not None and not isinstance(data, dict):
            raise CallboardError(f"The {what} must be a YAML mapping, such as 'name: value'.")
        return dict(data or {})
