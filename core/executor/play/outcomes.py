"""What a job's result does to the run: its counts, its variables, its handlers and its host's course."""

from __future__ import annotations

import time
from collections.abc import Callable

from msgspec import structs

from ...errors import CallboardError, suggest
from ...events import Event, HandlerNotified, HostFinished, Level, Log, Status
from ...plugin_api.action import SetStats, SetVariables
from ...runtime import display, vault_reads
from ...values.plain_data import to_plain
from ...variables.fact_cache import FactCacheError
from ...variables.manager import VariableManager
from ..job import Job
from ..protocol.report import Change, JobReport, StoreFacts, failure_report
from .batch_state import BatchState
from .handlers import Handlers
from .tally import Tally


class Outcomes:
    def __init__(
        self,
        state: BatchState,
        handlers: Handlers,
        tally: Tally,
        variables: VariableManager,
        emit: Callable[[Event], None],
    ) -> None:
        self._state = state
        self._handlers = handlers
        self._tally = tally
        self._variables = variables
        self._emit = emit

    def register(self, job: Job, report: JobReport) -> None:
        """What happens however the job ended, and before anything that it includes is loaded."""
        task = job.task
        if "register" in task.own:
            for host in self._sharers(job):
                self._variables.assign(host, "assigned", {task.own["register"]: report.result}, merge=False)
        if task.scope.role and report.status not in (Status.SKIPPED, Status.UNREACHABLE):
            self._state.begin_role(job.host, task.scope.role)

    def conclude(self, job: Job, report: JobReport) -> JobReport:
        """Returns the report that counted: a job fails after all if its facts cannot be cached."""
        try:
            self._conclude(job, report)
        except FactCacheError as error:
            message = "The fact cache failed." if report.no_log else str(error)  # a plugin may quote the facts
            report = structs.replace(failure_report(message, job.task.origin), vaulted=report.vaulted)
            self.register(job, report)
            self._conclude(job, report)
        return report

    def _conclude(self, job: Job, report: JobReport) -> None:
        vault_reads.start_over(read=report.vaulted)
        host = job.host
        rescued = False
        if report.status is Status.SKIPPED:
            self._tally.count(host, "skipped")
            if report.declined:
                self._tally.declined[job.task.title()].append(host)
                self._tally.vaulted |= vault_reads.is_in_vaulted_file(job.task.origin)
        elif report.ignore:
            self._tally.count(host, "ignored")
            self.count_ok(host, changed=bool(report.result.get("changed")))
        elif report.status is Status.UNREACHABLE:
            self._tally.count(host, "unreachable")
            self._state.mark_unreachable(host)
        elif report.status is Status.FAILED:
            rescued = self._fail(job, report)
            self._tally.count(host, "rescued" if rescued else "failed")
        else:
            for delegate, change in report.changes:
                self._apply(change, [delegate] if delegate else self._sharers(job))
            for name in report.notify:
                self._notify(job, name)
            self.count_ok(host, changed=report.status is Status.CHANGED)
        if report.ignore or report.status not in (Status.FAILED, Status.UNREACHABLE):
            self.pass_task(job)
        self.announce(job, report, rescued=rescued)
        vault_reads.start_over()

    def fail_include(self, job: Job, reports: list[JobReport]) -> None:
        """One report for each item that cannot be loaded. As in Ansible, a rescue runs, but the host stays failed."""
        self._state.fail(job.host)
        self._state.mark_failed(job.host)
        for report in reports:
            self._tally.count(job.host, "failed")
            if report.looped:  # a loop has no line of its own, and its items have passed
                self._emit(Log(Level.ERROR, report.error, job.host, vaulted=report.vaulted))
        self.announce(job, reports[0])

    def pass_task(self, job: Job) -> None:
        for host in self._sharers(job):
            self._handlers.pass_task(host, job.task)

    def count_ok(self, host: str, *, changed: bool = False) -> None:
        self._tally.count(host, "ok")
        if changed:
            self._tally.count(host, "changed")

    def announce(self, job: Job, report: JobReport, *, rescued: bool = False, silent: bool = False) -> None:
        seconds = round(time.monotonic() - job.started, 3) if job.started else 0.0
        event = HostFinished(
            host=job.host,
            task_id=job.task.number,
            status=report.status,
            result=report.shown,
            delegate=report.delegate,
            always_show=report.always_show,
            no_log=report.no_log,
            error=report.error,
            change=report.change,
            seconds=seconds,
            looped=report.looped,
            ignored=report.ignore,
            rescued=rescued,
            declined=report.declined,
            silent=silent,
            vaulted=report.vaulted,
        )
        self._emit(event)

    def _sharers(self, job: Job) -> list[str]:
        """The hosts that take the job's result as their own."""
        return self._state.reachable_hosts() if job.run_once else [job.host]

    def _fail(self, job: Job, report: JobReport) -> bool:
        rescued = self._state.fail(job.host)
        for host in self._sharers(job):
            if host != job.host and self._state.is_in_play(host):
                self._state.fail(host)
        if rescued:
            failure = {
                "ansible_failed_task": vault_reads.vouched(job.task.as_written() | to_plain(report.failed_task)),
                "ansible_failed_result": vault_reads.vouched(report.result),
            }
            if report.vaulted:
                vault_reads.add_names(failure)
            self._variables.assign(job.host, "assigned", failure, merge=False)
        return rescued

    def _notify(self, job: Job, name: str) -> None:
        if self._handlers.matching(name):
            self._handlers.notify(job.host, name, job.task, flushing=self._state.is_flushing(job.host))
            self._emit(HandlerNotified(job.host, name, vaulted=vault_reads.happened()))
            return
        # ansible-core's `handlers` test looks for this whole sentence in the output.
        message = (
            f"The requested handler '{name}' "
            "was not found in either the main handlers list nor in the listening handlers list."
        )
        if self._variables.settings.error_on_missing_handler:
            raise CallboardError(message, job.task.origin, suggest(name, self._handlers.known_names()))
        display.warn(message)

    def _apply(self, change: Change, hosts: list[str]) -> None:
        assign = self._variables.assign
        for host in hosts:
            match change:
                case StoreFacts():
                    assign(host, "facts", change.facts, merge=False)
                case SetVariables(source="include_vars"):
                    assign(host, "included", change.values)
                case SetVariables():
                    if change.cacheable:
                        assign(host, "facts", change.values, merge=False)
                    assign(host, "assigned", change.values, merge=False)
                case SetStats() if change.per_host or host == hosts[0]:
                    self._tally.set_stats(host, change)
                    self._tally.vaulted |= vault_reads.happened()
