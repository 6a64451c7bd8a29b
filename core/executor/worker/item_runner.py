"""One pass of a task, or of one loop item: its conditions, its retries and the verdict on its result."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...errors import CallboardError, TemplateError
from ...events import Retrying
from ...playbook import keywords
from ...plugin_api.action import AddHost, JoinGroup, Result, SetVariables
from ...plugin_loader import short_name
from ...runtime.current import current
from ...runtime.time_limit import time_limit
from ...source import origin_of
from ...templating import Templar
from ..protocol.report import Change, StoreFacts, showable
from .notices import add_notices, show_notices
from .task_arguments import render_arguments
from .task_context import RunningTask

if TYPE_CHECKING:
    from .job_runner import TaskRun

_NO_TRACEBACK = "(traceback unavailable)"
_FLAGS = ("ignore_errors", "ignore_unreachable", "delegate_facts")
_DEFAULT_RETRIES = 3
_DEFAULT_DELAY = 5


class ItemRun:
    def __init__(self, run: TaskRun, loop_variables: dict[str, Any]) -> None:
        self.task_run = run
        self.task = run.task
        self.loop_variables = loop_variables
        self.templar: Templar = run.variables.templar(loop_variables)
        self.args = self.task.args
        self.result: Result = {}
        self.cause: CallboardError | None = None
        self.no_log = run.no_log
        self.always_show = False
        self.delegate: str | None = None
        self.delegate_label = ""
        self.shown_label: str | None = None
        self.changes: list[tuple[str | None, Change]] = []
        self.notify: list[str] = []
        self.included: dict[str, Any] | None = None
        self.failure_source = ""
        self.unchecked = False
        self.shows_diff = False
        self.ends_loop = False
        self._flags: dict[str, bool] = {}

    def run(self) -> ItemRun:
        notices: dict[str, list[str]] = {}
        current.notices = notices
        try:
            self._settle_no_log()
            self._settle_delegate()
            if not self._skipped():
                self._perform()
        except CallboardError as error:
            self.fail(error)
        current.notices = None
        if notices:
            add_notices(self.result, notices)
        if self.result.get("failed"):
            self.result.setdefault("exception", _NO_TRACEBACK)
            self.result.setdefault("msg", "Task failed: Action failed: Unknown error.")
        if self.loop_variables:
            self._register(self.result)
        return self

    def fail(self, error: CallboardError) -> None:
        self.cause, self.always_show = error, False
        self.result = error.as_result()

    def fail_unless_skipped(self, error: CallboardError) -> None:
        """For a loop whose source is undefined: `when` may be there to guard against just that."""
        try:
            if self._skipped():
                return
        except CallboardError:
            pass
        self.fail(error)

    def shown(self) -> Result:
        """Many modules return a diff unasked, which may hold a file's content."""
        hidden = "diff" in self.result and not self.shows_diff and not self.always_show
        return showable({k: v for k, v in self.result.items() if k != "diff"} if hidden else self.result, self.no_log)

    def as_rendered(self) -> dict[str, Any]:
        try:
            return {"name": self.templar.render_leniently(self.task.name)[0], "args": self.args}
        except CallboardError:
            return {"args": self.args}

    def flag(self, keyword: str) -> bool:
        try:
            return self._flags[keyword] if keyword in self._flags else bool(self.task.keyword(keyword, self.templar))
        except TemplateError:
            return True  # Ansible takes the template's own text for a yes.
        except CallboardError:
            return False

    def early_label(self, control: Mapping[str, Any]) -> str:
        """For the board, before the item runs. Nothing is rendered for it that could have a side effect."""
        written = control.get("label")
        if self.no_log or re.search(r"\b(lookup|query|q)\s*\(", str(written)):
            return ""
        try:
            return str(self._value() if written is None else self.templar.render(written))
        except CallboardError:
            return ""  # It may use the item's own result.

    def _value(self) -> Any:
        return self.loop_variables[self.loop_variables["ansible_loop_var"]]

    def label(self, control: Mapping[str, Any]) -> str:
        value = self._value()
        if control.get("label") is None:
            return str(value)
        try:
            return str(self.templar.render(control["label"]))
        except CallboardError as error:
            self.result |= {"failed": True, "msg": f"Failed to template loop_control.label: {error}"}
            return str(value)

    def check_break(self, control: Mapping[str, Any]) -> None:
        if conditions := keywords.as_tuple(control.get("break_when")):
            try:
                self.ends_loop = self._all_true(conditions)
            except CallboardError as error:
                self.ends_loop = True
                self.result |= {"failed": True, "break_when_result": str(error), "msg": f"Task failed: {error}"}

    def _settle_no_log(self) -> None:
        if self.no_log:
            current.no_log = True
            try:
                self.no_log = bool(self.task.keyword("no_log", self.templar, self.task_run.services.settings.no_log))
            except CallboardError:
                if not self._skipped():
                    raise
        current.no_log = self.no_log

    def _settle_delegate(self) -> None:
        """As in Ansible, this comes before `when`, which therefore cannot guard it."""
        written = self.task.scope.keywords.get("delegate_to")
        if written and self.task.kind == "action":
            self.delegate_label = str(written[0])
            self.delegate, self.delegate_label = self.task.keyword("delegate_to", self.templar), ""
            self._refresh()

    @property
    def _echoes_variables(self) -> bool:
        """The keys of `debug`'s result are the user's, whatever they are called."""
        return short_name(self.task.action) == "debug"

    def _refresh(self) -> None:
        self.templar = self.task_run.variables.templar(self.loop_variables, self.delegate)

    def _all_true(self, conditions: tuple[Any, ...]) -> bool:
        return all(self.templar.is_true(condition) for condition in conditions)

    def _skipped(self) -> bool:
        for condition in self.task.scope.when:
            if not self.templar.is_true(condition):
                reason = {"skip_reason": "Conditional result was False", "false_condition": _untrusted(condition)}
                self.result = {"changed": False, "skipped": True, **reason}
                return True
        return False

    def _perform(self) -> None:
        task = self.task
        if task.kind != "action":
            self.included = self.templar.render({key: value for key, value in task.args.items() if key != "apply"})
            self.included |= self.templar.render(task.extra_args) if task.extra_args else {}
            self.result = {} if self.loop_variables else {"changed": False}
            if task.kind == "include_tasks":
                self.result["include"] = self.included.get("file")
            self.result["include_args"] = {key: value for key, value in self.included.items() if key != "file"}
            return
        if self.delegate == "":
            raise CallboardError(
                "Empty hostname produced from delegate_to.", origin_of(*task.scope.keywords["delegate_to"])
            )
        for keyword in _FLAGS:  # Ansible settles these before the task runs, so they cannot use its result.
            self._flags[keyword] = bool(task.keyword(keyword, self.templar))
        context = RunningTask(self)
        self.delegate_label = context.delegate_label()
        if self.task_run.assignment.mode == "probe":
            self.result = context.probe()
            return
        context.args = render_arguments(context, task)
        self.args = dict(context.args)
        if "notify" in task.scope.keywords:
            names = keywords.as_tuple(task.keyword("notify", self.templar))
            self.notify = [str(name) for entry in names for name in keywords.as_tuple(entry)]
        self._try_until_done(context)

    def _try_until_done(self, context: RunningTask) -> None:
        own = self.task.own
        until = keywords.as_tuple(own.get("until"))
        retries = max(0, keywords.setting(own, "retries", self.templar, _DEFAULT_RETRIES if until else 0))
        delay = keywords.setting(own, "delay", self.templar, _DEFAULT_DELAY)
        if context.previewing:
            retries = 0
        for attempt in range(1, retries + 2):
            result = self.result = self._attempt(context)
            if result.get("unreachable"):
                return
            if retries:
                result["attempts"] = attempt
            if not context.previewing:  # `changed_when: false` must not hide a change from --confirm
                self._judge(result)
            if not retries or (self._all_true(until) if until else not result["failed"]):
                return
            if attempt <= retries:
                shown = showable(result | {"retries": retries + 1}, self.no_log)
                left = retries + 1 - attempt
                self.task_run.emit(Retrying(context.host, self.task.number, attempt, left, shown, self.delegate_label))
                self.task_run.cancellation.sleep(delay if delay >= 0 else 1)
                context.templar = self.templar
        self.result |= {"attempts": retries, "failed": True}

    def _attempt(self, context: RunningTask) -> Result:
        seconds = self.task.keyword("timeout", self.templar, context.settings.task_timeout)
        context.effects = []
        if not seconds:
            result = context.run_own_action()
        elif not 0 < seconds <= 100_000_000:
            raise CallboardError(f"Timeout {seconds} is invalid, it must be between 0 and 100000000.", context.origin)
        else:
            try:
                with time_limit(self.task_run.cancellation, seconds, self.task_run.abandon) as context.cancellation:
                    result = context.run_own_action()
            finally:
                context.cancellation = self.task_run.cancellation
        self.failure_source = "Action" if context.plugin and not context.plugin.changes_host else "Module"
        self.always_show, self.unchecked = context.always_show, context.previewing and bool(result.get("skipped"))
        private = {key: result.pop(key) for key in list(result) if str(key).startswith("_ansible_")}
        current.no_log = self.no_log = bool(self.no_log or context.no_log or private.get("_ansible_no_log"))
        self.shows_diff = context.diff
        self._take_effects(context, result)
        if not self._echoes_variables:
            show_notices(result)
        result.setdefault("changed", False)
        if not result.get("unreachable"):
            result.setdefault("failed", result.get("rc", 0) not in (0, "0"))
        if result.get("failed"):
            result.setdefault("exception", _NO_TRACEBACK)
        return result

    def _take_effects(self, context: RunningTask, result: Result) -> None:
        variables = self.task_run.variables
        owner = self.delegate if self.delegate and self.flag("delegate_facts") else None
        self.changes = []
        for effect in context.effects:
            if isinstance(effect, AddHost | JoinGroup):
                result["changed"] = self.task_run.services.change_inventory(effect) or result.get("changed", False)
                continue
            self.changes.append((owner if isinstance(effect, SetVariables) else None, effect))
            if isinstance(effect, SetVariables) and owner is None:
                variables.set(effect.values)
        facts = result.get("ansible_facts")
        if isinstance(facts, dict) and not context.effects and not self._echoes_variables:
            facts = {str(name): value for name, value in facts.items()}
            self.changes.append((owner, StoreFacts(facts)))
            if owner is None:
                variables.add_facts(facts)

    def _judge(self, result: Result) -> None:
        own = self.task.own
        if not own:
            return
        self._register(result)
        if result.get("skipped"):
            return
        for keyword, key in (("changed_when", "changed"), ("failed_when", "failed")):
            if not (conditions := keywords.as_tuple(own.get(keyword))):
                continue
            try:
                result[key] = self._all_true(conditions)
            except CallboardError as error:
                self.cause = error
                result |= {"failed": True, f"{keyword}_result": str(error)}
                break
            if key == "failed":
                result["failed_when_result"] = result["failed"]
                if not result["failed"] and "exception" in result:
                    result["failed_when_suppressed_exception"] = result.pop("exception")
            self._register(result)

    def _register(self, result: Result) -> None:
        if "register" in self.task.own:
            self.task_run.variables.set({self.task.own["register"]: dict(result)})
        self._refresh()


def _untrusted(condition: Any) -> Any:
    """A registered condition must not be rendered when the result is read."""
    return str(condition) if isinstance(condition, str) else condition
