"""One task for one host: its variables, its loop, and the report of the whole."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any

from ...errors import CallboardError, UndefinedError
from ...events import Event, ItemFinished, ItemStarted, Status
from ...playbook import keywords
from ...playbook.actions import touches_host
from ...plugin_api.action import Result
from ...runtime import display
from ...runtime.cancellation import Cancellation
from ...source import origin_of
from ...templating import Templar
from ...values.layers import Variables
from ...values.names import check_variable_name
from ...variables.host_state import HostState
from ...variables.hostvars import HostVars
from ..protocol.report import CENSORED_LABEL, Inclusion, TaskReport, describe_failure, showable, status_of
from ..protocol.to_parent import CallbackSend
from ..protocol.to_worker import Assignment
from .item_runner import ItemRun
from .running_variables import RunningVariables
from .services import WorkerServices


class TaskRun:
    def __init__(
        self,
        assignment: Assignment,
        services: WorkerServices,
        cancellation: Cancellation,
        abandon: Callable[[str], None],
    ) -> None:
        self.assignment = assignment
        self.services = services
        self.cancellation = cancellation
        self.abandon = abandon
        self.task = assignment.task
        self.host = assignment.host
        self.search_path = self.task.search_path(services.loader.basedir)
        # Until the keyword is rendered, assume the worst.
        self.no_log = "no_log" in self.task.scope.keywords or services.settings.no_log
        self.variables = RunningVariables(self, services.mirror.states[self.host])

    def stack(self, state: HostState) -> Variables:
        assignment, services = self.assignment, self.services
        find = partial(services.mirror.variables, assignment.run, assignment.version)
        top = {
            "hostvars": HostVars(services.assembler, assignment.run, find),
            "ansible_search_path": list(self.search_path),
            "environment": list(self.task.scope.environment),
        }
        return services.assembler.variables(assignment.run, assignment.play, self.task.scope, state, top)

    def emit(self, event: Event) -> None:
        if self.assignment.mode == "run":
            self.services.send(CallbackSend(event))

    def report(self) -> TaskReport:
        try:
            self.variables.prepare()
        except CallboardError as error:
            return TaskReport(Status.FAILED, {}, {}, fatal=error)
        if "loop" not in self.task.own:
            item = ItemRun(self, {}).run()
            return self._report(item.result, [item], item)
        whole = ItemRun(self, {})
        try:
            items = list(self._run_loop(whole.templar))
        except CallboardError as error:
            whole.fail_unless_skipped(error) if isinstance(error, UndefinedError) else whole.fail(error)
            return self._report(whole.result, [whole], whole)
        return self._report(_loop_result(items), items, None)

    @cached_property
    def _takes_time(self) -> bool:
        """An item of `set_fact` or its kin is over before its start could be shown."""
        return touches_host(self.task) or "until" in self.task.own

    def _items(self, templar: Templar) -> list[Any]:
        source = self.task.own["loop"]
        if self.task.loop_lookup:
            return templar.lookup_items(self.task.loop_lookup, source, self.task.action)
        items = templar.render(source)
        if not isinstance(items, list):
            kind = "str" if isinstance(items, str) else type(items).__name__
            message = f"The `loop` value must resolve to a 'list', not '{kind}'."
            raise CallboardError(message, origin_of(source), "A lookup gives a list if it is called with query().")
        return items

    def _run_loop(self, templar: Templar) -> Iterator[ItemRun]:
        items = self._items(templar)
        control = self.task.own.get("loop_control", {})
        name = keywords.setting(control, "loop_var", templar, "item")
        index_name = keywords.setting(control, "index_var", templar)
        pause = keywords.setting(control, "pause", templar, 0)
        extended = keywords.setting(control, "extended", templar)
        with_all = keywords.setting(control, "extended_allitems", templar, True)
        for given in filter(None, (name, index_name)):
            check_variable_name(given, control)
        if items and name in templar.variables:
            hint = "Set `loop_var` under `loop_control` to another name."
            display.warn(f"The loop variable '{name}' is already in use. {hint}", self.task.origin)
        for index, value in enumerate(items):
            if index and pause:
                self.cancellation.sleep(pause)
            self.cancellation.check()
            own = {name: value, "ansible_loop_var": name}
            if index_name:
                own |= {index_name: index, "ansible_index_var": index_name}
            if extended:
                own["ansible_loop"] = _extended(items, index, with_all)
            item = self._run_item(own, control, index + 1, len(items))
            yield item
            if item.ends_loop:
                break

    def _run_item(self, own: dict[str, Any], control: Mapping[str, Any], number: int, total: int) -> ItemRun:
        item = ItemRun(self, own)
        is_action = self.task.kind == "action"
        if self._takes_time:
            self.emit(ItemStarted(self.host, self.task.number, item.early_label(control), number, total))
        item.run()
        item.check_break(control)
        item.shown_label = item.label(control)
        item.result |= own
        status = status_of(item.result)
        if is_action or status is not Status.OK:
            self.emit(
                ItemFinished(
                    *(self.host, self.task.number, status, item.shown(), item.delegate_label),
                    always_show=item.always_show,
                    no_log=item.no_log,
                    error=self._error(item),
                    label=CENSORED_LABEL if item.no_log else item.shown_label,
                    number=number,
                    total=total,
                )
            )
        return item

    def _error(self, item: ItemRun) -> str:
        if status_of(item.result) not in (Status.FAILED, Status.UNREACHABLE):
            return ""
        return describe_failure(item.result, self.task.origin, item.no_log, item.cause, item.failure_source)

    def _report(self, result: Result, items: list[ItemRun], single: ItemRun | None) -> TaskReport:
        status = status_of(result)
        no_log = any(item.no_log for item in items) if items else self.no_log
        shown = single.shown() if single else showable({k: v for k, v in result.items() if k != "results"}, no_log)
        report = TaskReport(status, {}, shown, no_log=no_log, looped=single is None and bool(items))
        if "register" in self.task.own or status is Status.FAILED:
            report.result = {key: value for key, value in result.items() if key != "invocation"}
        if single:
            report.always_show, report.delegate = single.always_show, single.delegate_label
        if status in (Status.FAILED, Status.UNREACHABLE):
            culprits = [item for item in items if status_of(item.result) is status]
            report.error = self._error(culprits[0])
            report.failed_task = culprits[0].as_rendered()
            keyword = "ignore_errors" if status is Status.FAILED else "ignore_unreachable"
            report.ignore = all(item.flag(keyword) for item in culprits)
        elif status is not Status.SKIPPED:
            self._add_consequences(report, items, bool(result.get("changed")))
        if self.assignment.mode == "preview":
            report.unchecked = any(item.unchecked for item in items)
            diffs = [diff for item in items if not item.no_log for diff in keywords.as_tuple(item.result.get("diff"))]
            report.shown["diff"] = showable({"diff": diffs}, False)["diff"]
        return report

    def _add_consequences(self, report: TaskReport, items: list[ItemRun], changed: bool) -> None:
        for item in items:
            report.changes += item.changes
            if changed:
                report.notify += item.notify
            if item.included is not None:
                label = None if item.shown_label is None else CENSORED_LABEL if item.no_log else item.shown_label
                report.inclusions.append(Inclusion(item.included, item.loop_variables, label))


def _extended(items: list[Any], index: int, with_all: bool) -> dict[str, Any]:
    total = len(items)
    facts: dict[str, Any] = {
        "index": index + 1,
        "index0": index,
        "first": index == 0,
        "last": index + 1 == total,
        "length": total,
        "revindex": total - index,
        "revindex0": total - index - 1,
    }
    if with_all:
        facts["allitems"] = items
    if index + 1 < total:
        facts["nextitem"] = items[index + 1]
    if index:
        facts["previtem"] = items[index - 1]
    return facts


def _loop_result(items: list[ItemRun]) -> Result:
    if not items:
        return {"changed": False, "skipped": True, "skipped_reason": "No items in the list", "results": []}
    results = [item.result for item in items]
    skipped = all(result.get("skipped") for result in results)
    whole: Result = {"results": results, "skipped": skipped, "changed": any(r.get("changed") for r in results)}
    whole["msg"] = "All items skipped" if skipped else "All items completed"
    if any(result.get("failed") for result in results):
        whole |= {"failed": True, "msg": "One or more items failed"}
    if any(result.get("unreachable") for result in results):
        whole["unreachable"] = True
    for key in ("warnings", "deprecations"):
        if gathered := [entry for result in results for entry in keywords.as_tuple(result.pop(key, None))]:
            whole[key] = gathered
    return whole
