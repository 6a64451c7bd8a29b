"""--confirm: a task is previewed in check mode, and what it would change waits for the operator's word."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from ...commands import ResolveProposal
from ...events import ChangeProposed, Preview, ProposalClosed, Status
from ...playbook.actions import touches_host
from ...values import masking
from ..job import Job
from ..protocol.report import TaskReport, skip_report

if TYPE_CHECKING:
    from ..task_queue_manager import TaskQueueManager


class _Round(Struct, eq=False):
    jobs: list[Job]
    reports: dict[str, TaskReport]

    def needs_consent(self, job: Job) -> bool:
        report = self.reports[job.host]
        return report.unchecked or report.status in (Status.CHANGED, Status.FAILED, Status.UNREACHABLE)


class Confirmations:
    def __init__(self, manager: TaskQueueManager) -> None:
        self._manager = manager
        self._numbers = itertools.count(1)
        self._previewing: dict[str, _Round] = {}  # by host
        self._proposed: dict[int, _Round] = {}

    def take(self, jobs: list[Job]) -> bool:
        task = jobs[0].task
        if not self._manager.settings.confirm or task.implicit or not touches_host(task):
            return False
        this_round = _Round(jobs, {})
        self._previewing |= {job.host: this_round for job in jobs}
        self._manager.enqueue([replace(job, mode="preview") for job in jobs])
        return True

    def on_preview(self, job: Job, report: TaskReport) -> None:
        this_round = self._previewing.pop(job.host)
        this_round.reports[job.host] = report
        if len(this_round.reports) < len(this_round.jobs):
            return
        asking = [job for job in this_round.jobs if this_round.needs_consent(job)]
        if not asking:
            self._manager.enqueue(this_round.jobs)
            return
        number = next(self._numbers)
        self._proposed[number] = this_round
        if job.banner:
            self._manager.announcer.emit(job.banner)
        previews = _fold({job.host: this_round.reports[job.host] for job in asking})
        self._manager.announcer.emit(ChangeProposed(number, job.task.number, previews))

    def resolve(self, command: ResolveProposal) -> None:
        if (this_round := self._proposed.pop(command.id, None)) is None:
            return
        self._manager.announcer.emit(ProposalClosed(command.id, command.apply))
        for job in this_round.jobs:
            if command.apply or not this_round.needs_consent(job):
                self._manager.enqueue([job])
            else:
                self._manager.finish(job, skip_report("Skipped by the operator"))

    def withdraw_all(self) -> None:
        while self._proposed:
            self._manager.announcer.emit(ProposalClosed(self._proposed.popitem()[0], False))


def _fold(reports: dict[str, TaskReport]) -> tuple[Preview, ...]:
    folded: dict[str, tuple[list[str], tuple[dict[str, Any], ...], str]] = {}
    for host, report in reports.items():
        diffs = tuple(masking.mask(diff) for diff in report.shown.get("diff", ()) if isinstance(diff, dict) and diff)
        note = masking.mask(_note(report, bool(diffs)))
        # A template's header names a temporary file, which differs from host to host.
        sameness = repr(([{k: v for k, v in diff.items() if k != "after_header"} for diff in diffs], note))
        folded.setdefault(sameness, ([], diffs, note))[0].append(host)
    return tuple(Preview(tuple(hosts), diffs, note) for hosts, diffs, note in folded.values())


def _note(report: TaskReport, has_diff: bool) -> str:
    if report.status in (Status.FAILED, Status.UNREACHABLE):
        return f"The preview failed: {report.error.splitlines()[0]}"
    if report.unchecked:
        return "This task has no check mode, so it was not run to find out what it changes."
    if report.no_log:
        return "It would change something, which no_log hides."
    return "" if has_diff else "It would change something, but gives no diff."
