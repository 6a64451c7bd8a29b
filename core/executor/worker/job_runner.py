"""Runs a job, once or for each item of its loop, and reports on the whole."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ...errors import CallboardError, UndefinedError
from ...events import ItemFinished, ItemStarted, Status
from ...playbook import keywords
from ...playbook.actions import has_timeout, touches_host
from ...plugin_api.action import Result
from ...runtime.current import current
from ...runtime.time_limit import TimedOutError
from ...values.plain_data import to_plain
from ..protocol.report import Inclusion, JobReport, showable, status_of
from .item_runner import ItemRunner
from .job_variables import JobVariables
from .look_ahead import LookAhead, may_look_ahead
from .loops import Loop, combine_results
from .running_job import RunningJob
from .services import WorkerServices


class JobRunner:
    def __init__(self, job: RunningJob, variables: JobVariables, services: WorkerServices) -> None:
        self._job = job
        self._task = job.task
        self._variables = variables
        self._services = services

    def run(self) -> JobReport:
        try:
            return self._run()
        finally:
            current.end_task()

    def _run(self) -> JobReport:
        try:
            self._variables.assemble()
        except CallboardError as error:
            return JobReport(Status.FAILED, {}, {}, fatal=error)
        whole = self._item_runner({})
        self._expect_timeout({})
        if "loop" not in self._task.own:
            whole.run()
            return self._single_report(whole)
        try:
            items = self._run_loop(Loop(self._task, self._variables.early_templar({})))
        except UndefinedError as error:
            whole.fail_unless_skipped(error)
        except CallboardError as error:
            whole.fail(error)
        else:
            return self._loop_report(items)
        return self._single_report(whole)

    def _item_runner(self, loop_variables: dict[str, Any]) -> ItemRunner:
        return ItemRunner(self._job, self._variables, self._services, loop_variables)

    def _expect_timeout(self, loop_variables: dict[str, Any]) -> None:
        """Make the report now, since a thread that will not stop cannot say what `ignore_errors` and `no_log` ask."""
        if not has_timeout(self._task, self._services.settings):
            return
        item = self._item_runner(loop_variables)
        with suppress(CallboardError):  # The task fails with it in its turn, unless it is skipped.
            seconds = item.timeout()
            item.fail(TimedOutError(seconds))
            self._job.expect_timeout(seconds, self._single_report(item))

    def _run_loop(self, loop: Loop) -> list[ItemRunner]:
        job = self._job
        total = len(loop.items)
        # An item of `set_fact` or its kin is over before its start could be shown.
        takes_time = touches_host(self._task) or "until" in self._task.own
        items: list[ItemRunner] = []
        setter: ItemRunner | None = None  # the last item that set a variable

        def start(item: ItemRunner) -> None:
            job.cancellation.check()
            self._expect_timeout(item.loop_variables)
            if takes_time:
                job.emit(ItemStarted(job.host, self._task.number, item.early_label(), len(items) + 1, total))

        def finish(item: ItemRunner) -> None:
            nonlocal setter
            item.run_in_loop()
            if item.changes:
                if setter:
                    item.take_over_facts(setter)
                setter = item
            items.append(item)
            self._announce_item(item, len(items), total)

        ahead = LookAhead(start, finish) if may_look_ahead(job, loop, self._services.settings) else None
        while len(items) < total and not (items and items[-1].ends_loop):
            if items and loop.pause:
                job.cancellation.sleep(loop.pause)
            left = range(len(items), total)
            if not (ahead and ahead.run_some(self._item_runner(loop.variables(index)) for index in left)):
                item = self._item_runner(loop.variables(len(items)))
                start(item)
                finish(item)
        return items

    def _announce_item(self, item: ItemRunner, number: int, total: int) -> None:
        status = status_of(item.result)
        if self._task.kind != "action" and status is Status.OK:
            return  # An include is announced once it is loaded.
        if status is not Status.FAILED and number < total and not self._services.settings.verbosity:
            item.leave_out_repeats(total)
        event = ItemFinished(
            host=self._job.host,
            task_id=self._task.number,
            status=status,
            result=item.shown(),
            delegate=item.delegate_label,
            always_show=item.always_show,
            no_log=item.no_log,
            error=item.error(),
            change=item.change,
            label=item.label or "",
            number=number,
            total=total,
        )
        self._job.emit(event)

    def _single_report(self, item: ItemRunner) -> JobReport:
        report = self._report(item.result, item.shown(), [item], item.no_log)
        report.always_show = item.always_show
        report.delegate = item.delegate_label
        report.change = item.change
        return report

    def _loop_report(self, items: list[ItemRunner]) -> JobReport:
        result = combine_results([item.result for item in items])
        no_log = any(item.no_log for item in items) if items else self._job.may_be_no_log
        report = self._report(result, showable(_without(result, "results"), no_log), items, no_log)
        report.looped = bool(items)
        return report

    def _report(self, result: Result, shown: Result, items: list[ItemRunner], no_log: bool) -> JobReport:
        status = status_of(result)
        report = JobReport(status, {}, shown, no_log=no_log)
        if "register" in self._task.own or status is Status.FAILED:
            report.result = _without(result, "invocation")
        if status in (Status.FAILED, Status.UNREACHABLE):
            _add_failure(report, [item for item in items if status_of(item.result) is status])
        elif status is not Status.SKIPPED:
            _add_consequences(report, items, changed=bool(result.get("changed")))
        for item in items:
            report.fingerprints |= item.fingerprints
        if self._job.mode == "preview":
            _add_preview(report, items)
        return report


def _add_failure(report: JobReport, culprits: list[ItemRunner]) -> None:
    report.error = culprits[0].error()
    report.failed_task = culprits[0].as_rendered()
    keyword = "ignore_errors" if report.status is Status.FAILED else "ignore_unreachable"
    report.ignore = all(item.flag(keyword) for item in culprits)


def _add_consequences(report: JobReport, items: list[ItemRunner], *, changed: bool) -> None:
    for item in items:
        report.changes += item.changes
        if changed:
            report.notify += item.notify
        if item.included is not None:
            report.inclusions.append(Inclusion(item.included, item.loop_variables, item.label))


def _add_preview(report: JobReport, items: list[ItemRunner]) -> None:
    report.unchecked = any(item.unchecked for item in items)
    diffs: list[Any] = []
    for item in items:
        if item.no_log:
            continue
        diffs += (_titled(diff, item.arguments) for diff in keywords.as_tuple(item.result.get("diff")))
        if item.unchecked and status_of(item.result) is Status.SKIPPED:
            report.arguments.append(to_plain(item.arguments))
    report.shown["diff"] = to_plain(diffs)


def _titled(diff: Any, arguments: dict[str, Any]) -> Any:
    """A new file's diff names only its source."""
    if isinstance(diff, dict) and diff.get("after_header") and "dest" in arguments:
        return {"before_header": arguments["dest"]} | diff
    return diff


def _without(result: Result, unwanted: str) -> Result:
    return {key: value for key, value in result.items() if key != unwanted}
