"""One pass of a task, or of one loop item: its conditions, its retries and the verdict on its result."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial
from typing import Any

from ... import events
from ...errors import CallboardError, TemplateError
from ...events import Retrying, Status
from ...playbook import keywords
from ...playbook.actions import has_timeout, touches_host
from ...plugin_api.action import AddHost, JoinGroup, Result, SetVariables
from ...plugin_loader import short_name
from ...runtime import vault_reads
from ...runtime.current import current
from ...runtime.time_limit import time_limit
from ...source import origin_of
from ...templating import OMIT, Templar, is_template
from ...values.plain_data import to_plain
from ..protocol.report import CENSORED_LABEL, Change, StoreFacts, describe_failure, showable, status_of
from .change_report import diffs_in, fingerprint, may_gather_diff, subject_for, undo_diff_mode, within_limit
from .destination import Destination
from .job_variables import JobVariables
from .loops import without_repeats
from .notices import add_notices, show_notices
from .running_job import RunningJob
from .services import WorkerServices
from .task_arguments import render_arguments
from .task_context import WorkerTaskContext

_NO_TRACEBACK = "(traceback unavailable)"
_FLAGS = ("ignore_errors", "ignore_unreachable", "delegate_facts", "any_errors_fatal")
_DEFAULT_RETRIES = 3
_DEFAULT_DELAY = 5
_LONGEST_TIMEOUT = 100_000_000
CALLS_A_LOOKUP = r"\b(lookup|query|q)\s*\("


class ItemRunner:
    """After `run`, the public attributes say how it went."""

    def __init__(
        self, job: RunningJob, variables: JobVariables, services: WorkerServices, loop_variables: dict[str, Any]
    ) -> None:
        self.loop_variables = loop_variables
        self.templar: Templar = variables.templar(loop_variables)
        self.result: Result = {}
        self.no_log = job.may_be_no_log
        self.always_show = False
        self.delegate_label = ""
        self.label: str | None = None  # of a loop item
        self.changes: list[tuple[str | None, Change]] = []
        self.notify: list[str] = []
        self.included: dict[str, Any] | None = None  # an include's rendered arguments
        self.unchecked = False
        self.change: events.Change | None = None
        self.fingerprints: dict[str, bool] = {}
        self.ends_loop = False
        self.context: WorkerTaskContext | None = None  # from `begin` until its action has run

        self._job = job
        self._task = job.task
        self._variables = variables
        self._services = services
        self.arguments = job.task.args  # rendered, once the action has begun
        self._delegate: str | None = None
        self._flags: dict[str, bool] = {}
        self._notices: dict[str, list[str]] | None = None  # once it has begun
        self._arguments_are_vaulted = False
        self._lean_result: Result | None = None
        self._cause: CallboardError | None = None
        self._failure_source = ""
        self._shows_diff = False
        self._may_gather_diff = False
        self._diffs: list[dict[str, Any]] = []
        self._module_changed = False  # whatever `changed_when` says

    def begin(self) -> None:
        """All that comes before the action. Unless that was called, `run` does so."""
        current.notices = self._notices = {}
        try:
            self._render_no_log()
            self._render_delegate()
            if not self._skipped():
                self._prepare()
        except CallboardError as error:
            self.fail(error)

    def run(self) -> None:
        if self._notices is None:
            self.begin()
        current.notices, current.no_log = self._notices, self.no_log
        context, self.context = self.context, None
        try:
            if context:
                self._run_action(context)
        except CallboardError as error:
            self.fail(error)
        current.notices = None
        if self._notices:
            add_notices(self.result, self._notices)
        if self.result.get("failed"):
            self.result.setdefault("exception", _NO_TRACEBACK)
            self.result.setdefault("msg", "Task failed: Action failed: Unknown error.")

    def run_in_loop(self) -> None:
        self.run()
        self._register(self.result)
        self._check_break()
        if "false_condition" in self.result:  # It never got as far as a connection.
            self.templar = self._variables.early_templar(self.loop_variables)
        label = self._render_label()
        if self.included is not None and not label:
            label = ""  # Ansible does not show an included item such as 0 or [].
        self.label = CENSORED_LABEL if self.no_log else str(label)
        self.result |= self.loop_variables

    def fail(self, error: CallboardError) -> None:
        self._cause = error
        self.always_show = False
        self.result = error.as_result()

    def fail_unless_skipped(self, error: CallboardError) -> None:
        """For a loop whose source is undefined: `when` may be there to guard against just that."""
        with suppress(CallboardError):
            if self._skipped():
                return
        self.fail(error)

    def take_over_facts(self, before: ItemRunner) -> None:
        """A list that grows with each item then reaches the parent once."""
        match before.changes, self.changes:
            case [(None, SetVariables("set_fact", old, False))], [(None, SetVariables("set_fact", new, False))]:
                if not self.result.get("failed"):
                    before.changes, self.changes = [], [(None, SetVariables("set_fact", old | new))]

    def leave_out_repeats(self, total: int) -> None:
        """From what is shown, and unless it is registered, from what is kept."""
        self._lean_result = without_repeats(self.result, total, sets_facts=short_name(self._task.action) == "set_fact")
        if "register" not in self._task.own and self._lean_result is not self.result:
            self.result, self.arguments = self._lean_result, self._task.args

    def shown(self) -> Result:
        result = self._lean_result or self.result
        if "diff" in result and not self._shows_diff and not self.always_show:
            # Many modules return a diff unasked, which may hold a file's content.
            result = {key: value for key, value in result.items() if key != "diff"}
        return showable(result, self.no_log)

    def error(self) -> str:
        if status_of(self.result) not in (Status.FAILED, Status.UNREACHABLE):
            return ""
        return describe_failure(self.result, self._task.origin, self.no_log, self._cause, self._failure_source)

    def as_rendered(self) -> dict[str, Any]:
        try:
            name, _ = self.templar.render_leniently(self._task.name)
        except CallboardError:
            return {"args": self.arguments}
        return {"name": name, "args": self.arguments}

    def flag(self, keyword: str) -> bool:
        if keyword in self._flags:
            return self._flags[keyword]
        try:
            return bool(self._task.keyword(keyword, self.templar))
        except TemplateError:
            return True  # Ansible takes the template's own text for a yes.
        except CallboardError:
            return False

    def timeout(self) -> int:
        seconds: int = self._task.keyword("timeout", self.templar, self._services.settings.task_timeout) or 0
        if not 0 <= seconds <= _LONGEST_TIMEOUT:
            message = f"Timeout {seconds} is invalid: give from 0 to {_LONGEST_TIMEOUT} seconds."
            raise CallboardError(message, self._task.origin)
        return seconds

    def early_label(self) -> str:
        """For the board, before the item runs. Nothing is rendered for it that could have a side effect."""
        written = self._loop_control("label")
        if self.no_log or re.search(CALLS_A_LOOKUP, str(written)):
            return ""
        if written is None:
            return str(self._loop_value())
        try:
            return str(self.templar.render(written))
        except CallboardError:
            return ""  # It may use the item's own result.

    def _loop_control(self, name: str) -> Any:
        return self._task.own.get("loop_control", {}).get(name)

    def _loop_value(self) -> Any:
        return self.loop_variables[self.loop_variables["ansible_loop_var"]]

    def _render_label(self) -> Any:
        written = self._loop_control("label")
        if written is not None:
            try:
                return self.templar.render(written)
            except CallboardError as error:
                self.result |= {"failed": True, "msg": f"Failed to template loop_control.label: {error}"}
        return self._loop_value()

    def _check_break(self) -> None:
        conditions = keywords.as_tuple(self._loop_control("break_when"))
        if not conditions:
            return
        try:
            self.ends_loop = self._all_true(conditions)
        except CallboardError as error:
            self.ends_loop = True
            self.result |= {"failed": True, "break_when_result": str(error), "msg": f"Task failed: {error}"}

    def _render_no_log(self) -> None:
        if self.no_log:
            current.no_log = True
            try:
                self.no_log = bool(self._task.keyword("no_log", self.templar, self._services.settings.no_log))
            except CallboardError:
                if not self._skipped():
                    raise
        current.no_log = self.no_log

    def _render_delegate(self) -> None:
        """As in Ansible, this comes before `when`, which therefore cannot guard it."""
        written = self._task.scope.keywords.get("delegate_to")
        if not written or self._task.kind != "action":
            return
        self.delegate_label = str(written[0])  # what is shown if it cannot be rendered
        templar = self._variables.early_templar(self.loop_variables)
        for candidate in written:
            name = templar.render(candidate)
            if name is OMIT:
                continue
            if is_template(candidate) and name in (None, ""):
                raise CallboardError(f'Empty hostname produced from delegate_to: "{candidate}"', origin_of(candidate))
            self._delegate = None if name is None else keywords.convert("delegate_to", name, origin_of(candidate))
            break
        self.delegate_label = ""
        self._renew_templar()

    @property
    def _echoes_variables(self) -> bool:
        """The keys of `debug`'s result are the user's, whatever they are called."""
        return short_name(self._task.action) == "debug"

    def _renew_templar(self) -> None:
        self.templar = self._variables.templar(self.loop_variables, self._delegate)

    def _all_true(self, conditions: tuple[Any, ...]) -> bool:
        return all(self.templar.is_true(condition) for condition in conditions)

    def _skipped(self) -> bool:
        for condition in self._task.scope.when:
            if not self.templar.is_true(condition):
                self.result = {
                    "changed": False,
                    "skipped": True,
                    "skip_reason": "Conditional result was False",
                    "false_condition": _untrusted(condition),
                }
                if self._services.settings.check and "ansible_check_mode" in str(condition):
                    self.change = events.Change(unchecked=True) if touches_host(self._task) else None
                return True
        return False

    def _prepare(self) -> None:
        if self._task.kind == "action":
            self._prepare_action()
        else:
            self._render_include()

    def _render_include(self) -> None:
        task = self._task
        included = self.templar.render(task.args)
        if task.extra_args:
            included |= self.templar.render(task.extra_args)
        self.included = included
        self.result = {} if self.loop_variables else {"changed": False}
        if task.kind == "include_tasks":
            self.result["include"] = included.get("file")
        self.result["include_args"] = {key: value for key, value in included.items() if key != "file"}

    def _prepare_action(self) -> None:
        task = self._task
        if self._delegate == "":
            origin = origin_of(*task.scope.keywords["delegate_to"])
            raise CallboardError("Empty hostname produced from delegate_to.", origin)
        for keyword in _FLAGS:  # Ansible renders these before the task runs, so they cannot use its result.
            self._flags[keyword] = bool(task.keyword(keyword, self.templar))
        context = WorkerTaskContext.create(
            self._job, self._services, self.templar, self._destination(), delegate=self._delegate, no_log=self.no_log
        )
        self.delegate_label = _delegate_label(context)
        if self._job.mode == "probe":
            context.target.log_in()
            self.result = {"changed": False}
            return
        context.args = render_arguments(task, context.action, context.plugin, self.templar)
        self.arguments = dict(context.args)
        if "notify" in task.scope.keywords:
            for entry in keywords.as_tuple(task.keyword("notify", self.templar)):
                self.notify += map(str, keywords.as_tuple(entry))
        self._arguments_are_vaulted = vault_reads.happened()
        self._choose_diff_mode(context)
        self.context = context

    def _run_action(self, context: WorkerTaskContext) -> None:
        self._try_until_done(context)
        if context.plugin is None or context.plugin.changes_host:
            self._report_change(context)

    def _choose_diff_mode(self, context: WorkerTaskContext) -> None:
        self._shows_diff = context.diff
        if context.settings.on_screen and not context.no_log and may_gather_diff(context, self._task):
            self._may_gather_diff = context.diff = bool(self._task.keyword("diff", self.templar, True))

    def _report_change(self, context: WorkerTaskContext) -> None:
        settings, status = context.settings, status_of(self.result)
        if status is Status.UNREACHABLE:
            return
        ran_in_dry_run = settings.check and not context.check_mode
        is_planning = settings.on_screen and (settings.check or context.previewing)
        if is_planning and (self.unchecked or self._module_changed or ran_in_dry_run):
            diffs = self._diffs if self._may_gather_diff or settings.diff else []
            self.fingerprints[fingerprint(context, self.arguments, diffs, context.sent)] = not self.unchecked
        if not (self.unchecked or self._module_changed or status is Status.CHANGED):
            return
        subject = subject_for(self._task, context.action, self.arguments, vaulted=self._arguments_are_vaulted)
        if status is Status.FAILED or (status is Status.OK and not subject):  # as a command with `changed_when`
            return
        change = events.Change(unchecked=self.unchecked)
        if not self.no_log:
            diffs = [] if self._shows_diff else self._diffs
            arguments = to_plain(self.arguments) if self.unchecked and settings.on_screen else {}
            change = events.Change(subject, self.unchecked, tuple(diffs), arguments)
        self.change = within_limit(change, settings.max_diff_size)

    def _destination(self) -> Destination:
        templar = self.templar
        rendered = {}
        for name in self._task.scope.keywords:
            if name in keywords.CONNECTION_KEYWORDS and (value := self._task.keyword(name, templar)) is not None:
                rendered[name] = value
        destination = partial(
            Destination,
            keywords=rendered,
            settings=self._services.settings,
            lock_descriptor=self._services.lock_descriptor,
        )
        if self._delegate is None:
            return destination(host=self._job.host, make_templar=lambda: templar)
        delegate_templar = partial(self._variables.delegate_templar, self._delegate, self.loop_variables)
        return destination(host=str(self._delegate), make_templar=delegate_templar)

    def _try_until_done(self, context: WorkerTaskContext) -> None:
        own = self._task.own
        until = keywords.as_tuple(own.get("until"))
        retries = keywords.setting(own, "retries", self.templar, _DEFAULT_RETRIES if until else 0)
        delay = keywords.setting(own, "delay", self.templar, _DEFAULT_DELAY)
        if context.previewing or retries < 0:
            retries = 0
        for attempt in range(1, retries + 2):
            result = self.result = self._attempt(context)
            if result.get("unreachable"):
                return
            if retries:
                result["attempts"] = attempt
            if not context.previewing:  # `changed_when: false` must not hide a change from --confirm
                self._judge(result)
            if not retries or self._is_done(until):
                return
            if attempt <= retries:
                self._announce_retry(attempt, retries)
                self._job.cancellation.sleep(delay if delay >= 0 else 1)
                context.templar = self.templar
        self.result |= {"attempts": retries, "failed": True}

    def _is_done(self, until: tuple[Any, ...]) -> bool:
        return self._all_true(until) if until else not self.result["failed"]

    def _announce_retry(self, attempt: int, retries: int) -> None:
        shown = showable(self.result | {"retries": retries + 1}, self.no_log)
        left = retries + 1 - attempt
        self._job.emit(Retrying(self._job.host, self._task.number, attempt, left, shown, self.delegate_label))

    def _attempt(self, context: WorkerTaskContext) -> Result:
        context.effects = []
        context.sent = []
        result = self._run_within_timeout(context)
        self._failure_source = "Action" if context.plugin and not context.plugin.changes_host else "Module"
        self.always_show = context.always_show
        self.unchecked = context.check_mode and bool(result.get("skipped"))
        self._module_changed = bool(result.get("changed"))
        self._diffs = diffs_in(result) if context.diff and self._module_changed else []
        if context.diff and not self._shows_diff and not self._echoes_variables:
            undo_diff_mode(context.action, result)
        if context.no_log or result.get("_ansible_no_log"):
            self.no_log = current.no_log = True
        for key in list(result):
            if str(key).startswith("_ansible_"):
                del result[key]
        self._take_effects(context, result)
        if not self._echoes_variables:
            show_notices(result)
        result.setdefault("changed", False)
        if not result.get("unreachable"):
            result.setdefault("failed", result.get("rc", 0) not in (0, "0"))
        if result.get("failed"):
            result.setdefault("exception", _NO_TRACEBACK)
        return result

    def _run_within_timeout(self, context: WorkerTaskContext) -> Result:
        if not has_timeout(self._task, context.settings):
            return context.run_own_action()
        seconds = self.timeout()
        self._job.begin_action(seconds)
        if not seconds:
            return context.run_own_action()
        try:
            with time_limit(self._job.cancellation, seconds, self._job.give_up) as limited:
                context.cancellation = limited
                return context.run_own_action()
        finally:
            context.cancellation = self._job.cancellation

    def _take_effects(self, context: WorkerTaskContext, result: Result) -> None:
        owner = self._delegate if self.flag("delegate_facts") else None  # None for the job's own host
        self.changes = []
        for effect in context.effects:
            if isinstance(effect, AddHost | JoinGroup):
                result["changed"] = self._services.change_inventory(effect) or result.get("changed", False)
            elif isinstance(effect, SetVariables):
                self.changes.append((owner, effect))
                if owner is None:
                    self._variables.set(effect.values)
            else:
                self.changes.append((None, effect))
        facts = result.get("ansible_facts")
        if isinstance(facts, dict) and not context.effects and not self._echoes_variables:
            facts = {str(name): value for name, value in facts.items()}
            self.changes.append((owner, StoreFacts(facts)))
            if owner is None:
                self._variables.add_facts(facts)

    def _judge(self, result: Result) -> None:
        """Apply `changed_when` and `failed_when`. Each sees the result as registered so far."""
        own = self._task.own
        if not own:
            return
        self._register(result)
        if result.get("skipped"):
            return
        for keyword, key in (("changed_when", "changed"), ("failed_when", "failed")):
            conditions = keywords.as_tuple(own.get(keyword))
            if not conditions:
                continue
            try:
                result[key] = self._all_true(conditions)
            except CallboardError as error:
                self._cause = error
                result |= {"failed": True, f"{keyword}_result": str(error)}
                break
            if key == "failed":
                result["failed_when_result"] = result["failed"]
                if not result["failed"] and "exception" in result:
                    result["failed_when_suppressed_exception"] = result.pop("exception")
            self._register(result)

    def _register(self, result: Result) -> None:
        if "register" in self._task.own:
            self._variables.set({self._task.own["register"]: vault_reads.vouched(dict(result))})
        self._renew_templar()


def _delegate_label(context: WorkerTaskContext) -> str:
    delegate = context.delegate
    if delegate is None or delegate == context.host:
        return ""
    templar = context.target_templar
    assert templar.listed is not None
    if "ansible_host" not in templar.listed and "ansible_ssh_host" not in templar.listed:
        return str(delegate)
    # As in Ansible, it is `ansible_host` as written, and None where ssh goes by the older name alone.
    address = templar.listed.get("ansible_host")
    with suppress(CallboardError):
        if address is None and short_name(templar.variable("ansible_connection")) != "ssh":
            address = delegate
        elif not is_template(address):
            address = templar.render(address)
    return str(delegate) if address == delegate else f"{delegate}({address})"


def _untrusted(condition: Any) -> Any:
    """A registered condition must not be rendered when the result is read."""
    return str(condition) if isinstance(condition, str) else condition
