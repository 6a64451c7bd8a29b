"""The plain output, in the format of Ansible's default callback."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from ...core import events
from ...core.events import Event, HostFinished, ItemFinished, Level, Outcome, Status, TaskInfo
from ...core.plugin_loader import short_name
from ...core.settings import Settings
from .diffs import diff_parts
from .printer import Printer, banner
from .recap import show_ending, show_recap
from .results import ResultFormatter

_FACT_ACTIONS = ("setup", "gather_facts")  # too long to print at any verbosity
_LOG_STYLES = {
    Level.ERROR: ("[ERROR]: ", "error"),
    Level.WARNING: ("[WARNING]: ", "warn"),
    Level.DEPRECATION: ("[DEPRECATION WARNING]: ", "deprecate"),
}


class DefaultOutput:
    """A listener."""

    def __init__(self, settings: Settings, printer: Printer) -> None:
        self._settings = settings
        self._printer = printer
        self._show = printer.show
        self._formatter = ResultFormatter(settings)
        self._tasks: dict[int, events.TaskStarted] = {}
        self._banner_task: int | None = None
        self._lockstep = True
        self._dry_run = False
        self._shown_messages: set[int] = set()
        self._after_recap: list[str] = []
        self._handlers: dict[type, Callable[[Any], None]] = {
            events.RunStarted: self._run_started,
            events.PlaybookStarted: self._playbook_started,
            events.PlaybookFinished: lambda event: show_recap(printer, event.recap),
            events.PlayStarted: self._play_started,
            events.NoHostsLeft: lambda event: self._banner("NO MORE HOSTS LEFT"),
            events.TaskStarted: self._task_started,
            ItemFinished: self._finished,
            HostFinished: self._host_finished,
            events.Retrying: self._retrying,
            events.AsyncPolled: self._async_polled,
            events.Included: self._included,
            events.Log: self._log,
            events.RunFinished: self._run_finished,
        }
        if settings.show_per_host_start:
            self._handlers[events.HostStarted] = self._host_started
        if settings.verbosity >= 2:
            self._handlers[events.HandlerNotified] = self._handler_notified

    def __call__(self, event: Event) -> None:
        if handler := self._handlers.get(type(event)):
            handler(event)

    def _banner(self, title: str) -> None:
        self._show(banner(title, self._printer.width))

    def _verbose(self, text: str) -> None:
        self._show(text, "verbose", stderr=self._settings.verbose_to_stderr)

    def _run_started(self, event: events.RunStarted) -> None:
        self._dry_run = event.check and self._settings.check_mode_markers
        if self._settings.verbosity:
            file = self._settings.config_file
            self._verbose(f"Using {file} as config file" if file else "No config file found; using defaults")

    def _playbook_started(self, event: events.PlaybookStarted) -> None:
        if self._settings.verbosity >= 2:
            self._banner(f"PLAYBOOK: {os.path.basename(event.path)}")
        if self._dry_run:
            self._banner("DRY RUN")

    def _play_started(self, event: events.PlayStarted) -> None:
        self._lockstep = short_name(event.strategy) not in ("free", "host_pinned")
        self._banner_task = None
        name = event.name.strip()
        title = f"PLAY [{name}]" if name else "PLAY"
        self._banner(title + self._check_marker(event.check))
        if not event.hosts:
            self._show("skipping: no hosts matched", "skip")

    def _check_marker(self, check: bool) -> str:
        return " [CHECK MODE]" if check and self._settings.check_mode_markers else ""

    def _task_started(self, event: events.TaskStarted) -> None:
        self._tasks[event.task.id] = event
        # Otherwise the banner waits for a line that needs it.
        if self._lockstep and not event.silent:
            self._banner_task = None
            if self._settings.display_skipped_hosts and self._settings.display_ok_hosts:
                self._task_banner(event.task.id)

    def _task(self, task_id: int) -> TaskInfo:
        started = self._tasks.get(task_id)  # a damaged journal may lack it
        return started.task if started else TaskInfo(task_id, "?", "")

    def _task_banner(self, task_id: int) -> None:
        if self._banner_task == task_id:
            return
        self._banner_task = task_id
        task = self._task(task_id)
        check = task_id in self._tasks and self._tasks[task_id].check
        self._banner(f"{task_title(task)}{self._check_marker(check)}")
        if self._settings.verbosity >= 2:
            self._task_path(task)

    def _task_path(self, task: TaskInfo) -> None:
        if task.path:
            self._show(f"task path: {task.path}:{task.line}", "debug")

    def _host_started(self, event: events.HostStarted) -> None:
        started = self._tasks.get(event.task_id)
        if started and not started.silent:
            kind = "HANDLER" if started.task.handler else "TASK"
            self._show(f" [started {kind}: {started.task.name} on {event.host}]", "ok")

    def _host_finished(self, event: HostFinished) -> None:
        if event.silent:
            return
        # The items have had their lines.
        if not event.looped or event.status in (Status.SKIPPED, Status.UNREACHABLE) or self._is_failed_debug(event):
            self._finished(event)
        if event.ignored:
            self._show("...ignoring", "skip")

    def _is_failed_debug(self, event: HostFinished) -> bool:
        return event.status is Status.FAILED and short_name(self._task(event.task_id).action) == "debug"

    def _finished(self, event: Outcome) -> None:
        if event.status is Status.SKIPPED:
            self._skipped(event)
        elif event.status in (Status.OK, Status.CHANGED):
            self._succeeded(event)
        else:
            self._failed(event)

    def _succeeded(self, event: Outcome) -> None:
        if event.status is Status.OK and not self._settings.display_ok_hosts:
            return
        self._task_banner(event.task_id)
        if event.status is Status.CHANGED:
            parts = diff_parts(event.result.get("diff"), self._settings.diff_context)
            if parts:
                self._printer.show_parts(parts)
        item = f" => (item={event.label})" if isinstance(event, ItemFinished) else ""
        self._show(f"{event.status}: [{host_label(event)}]{item}{self._details(event)}", event.status)

    def _skipped(self, event: Outcome) -> None:
        if self._settings.display_skipped_hosts:
            self._task_banner(event.task_id)
            item = f" => (item={event.label}) " if isinstance(event, ItemFinished) else ""
            self._show(f"skipping: [{event.host}]{item}{self._details(event)}", "skip")

    def _details(self, event: Outcome) -> str:
        always = event.always_show and not event.no_log
        if not (always or self._settings.verbosity):
            return " (result withheld)" if event.withheld else ""
        action = self._task(event.task_id).action
        if short_name(action) in _FACT_ACTIONS and "ansible_facts" in event.result:
            return ""
        return f" => {self._formatter.format(event.result, action, spread=always)}"

    def _failed(self, event: Outcome) -> None:
        settings = self._settings
        task = self._task(event.task_id)
        self._task_banner(task.id)
        error = event.error
        if event.withheld and task.path and "Origin: " not in error:
            error += f"\nOrigin: {task.path}:{task.line}"
        if event.error and self._is_new(error):
            self._show(f"[ERROR]: {error}\n", "error", stderr=settings.display_failed_stderr)
        if settings.show_task_path_on_failure and settings.verbosity < 2 and isinstance(event, HostFinished):
            self._task_path(task)
        line = failure_line(event, task, self._formatter)
        self._show(line, failure_role(event), stderr=settings.display_failed_stderr)

    def _is_new(self, message: str) -> bool:
        if hash(message) in self._shown_messages:
            return False
        self._shown_messages.add(hash(message))
        return True

    def _retrying(self, event: events.Retrying) -> None:
        task = self._task(event.task_id)
        name = task.name.removeprefix(f"{task.role} : ")
        line = f"FAILED - RETRYING: [{host_label(event)}]: {name} ({event.retries_left} retries left)."
        if self._settings.verbosity >= 3:
            line += f"Result was: {self._formatter.format(event.result, task.action)}"
        self._show(line, "debug")

    def _async_polled(self, event: events.AsyncPolled) -> None:
        job = f"on {event.host}: jid={event.job_id}"
        if event.failed:
            self._show(f"ASYNC FAILED {job}", "debug")
        elif event.finished:
            self._show(f"ASYNC OK {job}", "debug")
        else:
            self._show(f"ASYNC POLL {job} started=True finished=False", "debug")

    def _included(self, event: events.Included) -> None:
        self._task_banner(event.task_id)
        item = f" => (item={event.label})" if event.label else ""
        self._show(f"included: {event.name} for {', '.join(event.hosts)}{item}", "included")

    def _handler_notified(self, event: events.HandlerNotified) -> None:
        self._verbose(f"NOTIFIED HANDLER {event.handler} for {event.host}")

    def _log(self, event: events.Log) -> None:
        if event.printed == "end":
            self._after_recap.append(event.text)
        elif event.level is Level.VERBOSE:
            self._verbose(event.text)
        elif event.level is Level.INFO:
            self._show(event.text)
        elif event.level is not Level.DEPRECATION or self._settings.deprecation_warnings:
            prefix, role = _LOG_STYLES[event.level]
            if self._is_new(prefix + event.text):
                self._show(prefix + event.text, role, stderr=True)

    def _run_finished(self, event: events.RunFinished) -> None:
        show_ending(self._printer, self._settings, event)
        if self._dry_run and event.recap is not None:
            self._banner("DRY RUN")
        while self._after_recap:
            self._show(self._after_recap.pop(0))


def task_title(task: TaskInfo) -> str:
    kind = "RUNNING HANDLER" if task.handler else "TASK"
    return f"{kind} [{task.name.strip()}]"


def host_label(event: Outcome | events.Retrying) -> str:
    return f"{event.host} -> {event.delegate}" if event.delegate else event.host


def failure_line(event: Outcome, task: TaskInfo, formatter: ResultFormatter) -> str:
    result = formatter.format(event.result, task.action, spread=event.always_show and not event.no_log)
    if isinstance(event, ItemFinished):
        return f"failed: [{host_label(event)}] (item={event.label}) => {result}"
    return f"fatal: [{host_label(event)}]: {event.status.upper()}! => {result}"


def failure_role(event: Outcome) -> str:
    return "unreachable" if event.status is Status.UNREACHABLE else "error"
