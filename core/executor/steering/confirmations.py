"""A task is previewed in check mode, and its change waits for a word: under --confirm, or if a plan lacks it."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ...commands import ResolveProposal
from ...events import ChangeProposed, Event, Preview, ProposalClosed, Status
from ...playbook.actions import touches_host
from ...values.identity import identity_of
from ..job import Job
from ..job_queue import JobQueue
from ..protocol.report import JobReport, skip_report
from .plan import Plan


class _Round(Struct, eq=False):
    """One task's jobs, and their previews by host."""

    jobs: list[Job]
    reports: dict[str, JobReport]

    def needs_consent(self, job: Job) -> bool:
        report = self.reports[job.host]
        return report.unchecked or report.status in (Status.CHANGED, Status.FAILED, Status.UNREACHABLE)


class Confirmations:
    def __init__(self, jobs: JobQueue, emit: Callable[[Event], None], confirm: bool, plan: Plan | None) -> None:
        self._jobs = jobs
        self._emit = emit
        self._enabled = confirm or plan is not None
        self._plan = plan
        self._numbers = itertools.count(1)
        self._previewing: dict[str, _Round] = {}  # by host
        self._proposed: dict[int, _Round] = {}

    def take(self, jobs: list[Job]) -> bool:
        """Returns whether these jobs now wait for their previews."""
        task = jobs[0].task
        if not self._enabled or jobs[0].mode != "run" or task.implicit or not touches_host(task):
            return False
        this_round = _Round(jobs, {})
        self._previewing |= {job.host: this_round for job in jobs}
        self._jobs.add(replace(job, mode="preview") for job in jobs)
        return True

    def on_preview(self, job: Job, report: JobReport) -> None:
        this_round = self._previewing.pop(job.host)
        this_round.reports[job.host] = report
        if len(this_round.reports) < len(this_round.jobs):
            return
        objections = self._release_the_planned(this_round, self._plan) if self._plan else {}
        asking = [job.host for job in this_round.jobs if this_round.needs_consent(job)]
        if not asking or not self._enabled:
            self._jobs.add(this_round.jobs)
            return
        number = next(self._numbers)
        self._proposed[number] = this_round
        if job.banner:
            self._emit(job.banner)
        previews = _fold({host: this_round.reports[host] for host in asking}, objections)
        vaulted = any(this_round.reports[host].vaulted for host in asking)
        self._emit(ChangeProposed(number, job.task.number, previews, self._plan is not None, vaulted=vaulted))

    def _release_the_planned(self, this_round: _Round, plan: Plan) -> dict[str, str]:
        """Returns why each of the other hosts is held."""
        changing = filter(this_round.needs_consent, this_round.jobs)
        found = {job.host: plan.objection(job, this_round.reports[job.host]) for job in changing}
        self._jobs.add(job for job in this_round.jobs if not found.get(job.host))
        this_round.jobs = [job for job in this_round.jobs if found.get(job.host)]
        return found

    def resolve(self, command: ResolveProposal) -> None:
        this_round = self._proposed.pop(command.id, None)
        if this_round is None:
            return
        self._emit(ProposalClosed(command.id, command.apply, command.apply and command.and_the_rest))
        chosen = set(this_round.reports if command.hosts is None else command.hosts)
        for job in this_round.jobs:
            if (command.apply and job.host in chosen) or not this_round.needs_consent(job):
                self._jobs.add([job])
            else:
                self._jobs.finish(job, replace(skip_report("Declined by the operator"), declined=True))
        if command.apply and command.and_the_rest:
            self._enabled = False
            for number in list(self._proposed):
                self.resolve(ResolveProposal(number, apply=True))

    def withdraw_all(self) -> None:
        while self._proposed:
            number, _ = self._proposed.popitem()
            self._emit(ProposalClosed(number, False))


def _fold(reports: dict[str, JobReport], objections: dict[str, str]) -> tuple[Preview, ...]:
    """One preview for all hosts that would change alike."""
    previews: dict[object, Preview] = {}
    hosts: dict[object, list[str]] = {}
    for host, report in reports.items():
        diffs = tuple(diff for diff in report.shown.get("diff", ()) if isinstance(diff, dict) and diff)
        note = f"{objections.get(host, '')} {_note(report, bool(diffs))}".strip()
        key = identity_of([note, report.arguments, *map(_without_header, diffs)])
        previews.setdefault(key, Preview((), diffs, note, tuple(report.arguments)))
        hosts.setdefault(key, []).append(host)
    return tuple(replace(preview, hosts=tuple(hosts[key])) for key, preview in previews.items())


def _without_header(diff: dict[str, Any]) -> dict[str, Any]:
    """A template's header names a temporary file, which differs from host to host."""
    return {key: value for key, value in diff.items() if key != "after_header"}


def _note(report: JobReport, has_diff: bool) -> str:
    if report.status in (Status.FAILED, Status.UNREACHABLE):
        return f"The preview failed: {report.error.splitlines()[0]}"
    if report.unchecked:
        return "This task has no check mode, so it was not run to find out what it changes."
    if report.no_log:
        return "It would change something, which no_log hides."
    return "" if has_diff else "It would change something, but gives no diff."
