"""What a task's result does to the run: its counts, its variables, its handlers and its host's course."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from ...errors import CallboardError, suggest
from ...events import HandlerNotified, HostFinished, Status
from ...playbook import keywords
from ...playbook.model import Task
from ...plugin_api.action import SetStats, SetVariables
from ...runtime import display
from ...values.plain_data import to_plain
from ..job import Job
from ..protocol.report import Change, StoreFacts, TaskReport
from . import play_iterator

if TYPE_CHECKING:
    from .batch import Batch


def record(batch: Batch, job: Job, report: TaskReport) -> None:
    if report.fatal:
        raise report.fatal
    task, host = job.task, job.host
    sharers = batch.reachable_hosts() if job.run_once else [host]
    if "register" in task.own:
        for sharer in sharers:
            batch.variables.assign(sharer, "assigned", {task.own["register"]: report.result}, merge=False)
    if task.scope.role and report.status not in (Status.SKIPPED, Status.UNREACHABLE):
        batch.roles_begun.add((task.scope.role.key, host))
    if report.inclusions:
        batch.includes.defer(job, report)
    else:
        conclude(batch, job, report, sharers)


def conclude(batch: Batch, job: Job, report: TaskReport, sharers: list[str]) -> None:
    host, tally = job.host, batch.tally
    rescued = False
    if report.status is Status.SKIPPED:
        tally.count(host, "skipped")
    elif report.ignore:
        tally.count(host, "ok", "ignored", *(["changed"] if report.result.get("changed") else []))
    elif report.status is Status.UNREACHABLE:
        tally.count(host, "unreachable")
        tally.unreachable.add(host)
        batch.cursors[host] = None
        batch.progress_changed()
    elif report.status is Status.FAILED:
        rescued = _fail(batch, job, report, sharers)
        # Ansible runs the rescue for an include that cannot be loaded, but counts a failure.
        tally.count(host, "rescued" if rescued and not report.inclusions else "failed")
    else:
        for name in report.notify:
            _notify(batch, job, name)
        for owner, change in report.changes:
            _apply(batch, change, [owner] if owner else sharers)
        tally.count(host, "ok", *(["changed"] if report.status is Status.CHANGED else []))
    announce(batch, job, report, rescued=rescued)


def announce(batch: Batch, job: Job, report: TaskReport, *, rescued: bool = False, silent: bool = False) -> None:
    event = HostFinished(
        *(job.host, job.task.number, report.status, report.shown, report.delegate),
        always_show=report.always_show,
        no_log=report.no_log,
        error=report.error,
        seconds=round(time.monotonic() - job.started, 3) if job.started else 0.0,
        looped=report.looped,
        ignored=report.ignore,
        rescued=rescued,
        silent=silent,
    )
    batch.emit(event)


def _fail(batch: Batch, job: Job, report: TaskReport, sharers: list[str]) -> bool:
    rescued = batch.fail(job.host)
    for sharer in sharers:
        if sharer != job.host and batch.cursors[sharer] is not None:
            batch.fail(sharer)
    if rescued:
        failure = {
            "ansible_failed_task": _describe(job.task) | to_plain(report.failed_task),
            "ansible_failed_result": report.result,
        }
        batch.variables.assign(job.host, "assigned", failure, merge=False)
    return rescued


def _describe(task: Task) -> dict[str, Any]:
    inherited = {name: next(iter(task.scope.keywords.get(name, ())), None) for name in keywords.INHERITED}
    own = {name: task.own.get(name) for name in keywords.TASK_ONLY}
    described = {"name": task.name, "action": task.action, "args": task.args, "vars": task.data.get("vars", {})}
    described |= {"when": task.scope.when, "tags": task.scope.tags, "environment": task.scope.environment}
    plain: dict[str, Any] = to_plain(inherited | own | described)
    return plain


def _notify(batch: Batch, job: Job, name: str) -> None:
    if not batch.handlers.matching(name):
        places = "in either the main handlers list nor in the listening handlers list"
        message = f"The requested handler '{name}' was not found {places}."
        if batch.settings.error_on_missing_handler:
            raise CallboardError(message, job.task.origin, suggest(name, batch.handlers.known_names()))
        display.warn(message)
        return
    cursor = batch.cursors[job.host]
    batch.handlers.notify(job.host, name, flushing=cursor is not None and play_iterator.is_flushing(cursor))
    batch.emit(HandlerNotified(job.host, name))


def _apply(batch: Batch, change: Change, hosts: list[str]) -> None:
    assign = batch.variables.assign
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
                batch.tally.set_stats(host, change)
