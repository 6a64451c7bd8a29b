"""Turns a run's events into the calls that Ansible makes to its callback plugins, in Ansible's order."""

from __future__ import annotations

import copy
import os
from typing import Any

from ansible.executor.stats import AggregateStats
from ansible.playbook.play_context import PlayContext
from ansible.utils.display import Display

from .....core import events
from .....core.errors import CallboardError
from .....core.events import HostFinished, HostRecap, Included, ItemFinished, Level, Log, Outcome, Status
from .....core.plugin_loader import short_name
from .....core.runtime import display
from .....core.variables.facts import GATHERED
from ...callbacks.records import Delivery, PlayRecord, Settlement, TaskRecord, is_whole
from .. import fork
from ..messages import PluginSetup
from ..values import to_ansible
from .plugins import Plugins
from .stand_ins import IncludedFile, Play, Playbook, Result, Task
from .variables import VariableManager, Watched

_METHODS = {
    Status.OK: "ok",
    Status.CHANGED: "ok",
    Status.SKIPPED: "skipped",
    Status.FAILED: "failed",
    Status.UNREACHABLE: "unreachable",
}
_STATISTICS = {"unreachable": "dark", "failed": "failures"}  # the others have our names
_VERDICTS = ("failed", "skipped")  # only a loop's `results` keep these
_PROMPT_DEFAULTS = {"private": True, "prompt": None, "encrypt": None, "confirm": False, "salt_size": None}
_PROMPT_DEFAULTS |= {"salt": None, "default": None, "unsafe": False}


class Calls:
    def __init__(self, setup: PluginSetup, plugins: Plugins, limit: str | None) -> None:
        self._plugins = plugins
        self._call = plugins.call
        self._loader = fork.data_loader(setup)
        self._loader._FILE_CACHE = _FilesRead()
        self._variables = VariableManager(self._loader, limit)
        self._host = self._variables.host
        self._play: Play
        self._tasks: dict[int, Task] = {}
        self._items: dict[str, list[dict[str, Any]]] = {}  # by each host that is in a task
        self._warnings: dict[str, list[Log]] = {}  # by host; a stdout plugin shows those in a result by itself
        self._jobs: dict[str, events.AsyncPolled] = {}  # by host: ended, with the result yet to come
        self._includes: list[Included] = []  # ours come before the including task's results
        self._notified: dict[str, dict[int, Task]] = {}  # by host; Ansible tells of them as handlers are flushed

    def make(self, delivery: Delivery) -> None:
        event = delivery.event
        if self._includes and not isinstance(event, Included | HostFinished | Log):
            self._announce_includes()
        match event:
            case events.PlaybookStarted():
                self._loader.set_basedir(os.path.dirname(os.path.abspath(event.path)))
                self._call("v2_playbook_on_start", Playbook(event.path, self._loader))
            case events.PlayStarted() if delivery.play:
                self._start_play(event, delivery.play)
            case events.NoHostsLeft():
                self._call("v2_playbook_on_no_hosts_remaining")
            case events.TaskStarted() if delivery.tasks:
                self._start_task(event, delivery.tasks[0])
            case events.HandlerNotified():
                handlers = {record.id: Task(record, self._play) for record in delivery.tasks}
                self._notified.setdefault(event.host, {}).update(handlers)
            case Included():
                self._includes.append(event)
            case Log(level=Level.WARNING) if event.host in self._items:
                self._warnings.setdefault(event.host, []).append(event)
            case Log():
                _display(event)
            case events.PlaybookFinished():
                self._call("v2_playbook_on_stats", _statistics(event.recap, {}))
            case events.RunFinished():
                self._show_warnings(list(self._warnings))
                if event.recap is not None and is_whole(event):
                    self._call("v2_playbook_on_stats", _statistics(event.recap, event.custom_stats))
                self._warn_of_late(self._settlement())
            case events.HostStarted() | Outcome() | events.Retrying() | events.AsyncPolled():
                if task := self._tasks.get(event.task_id):
                    self._tell_of_host(event, task)

    def _start_play(self, event: events.PlayStarted, record: PlayRecord) -> None:
        if record.is_awaited or record.inventory:
            self._warn_of_late(self._settlement())
        if record.inventory:
            self._variables.use_inventory(record.inventory)
        self._variables.use_batch(event.hosts)
        self._loader._FILE_CACHE.update(dict.fromkeys(record.files))
        self._notified = {}
        for entry in record.prompts if event.batch == 1 else ():
            given = {name: entry.get(name, default) for name, default in _PROMPT_DEFAULTS.items()}
            self._call("v2_playbook_on_vars_prompt", entry["name"], *given.values())
        play = self._play = Play(event, record, to_ansible(record.variables), self._variables)
        watched = Watched(play.vars)
        self._plugins.set_play_context(PlayContext(play=play))
        self._call("v2_playbook_on_play_start", play)
        if not event.hosts:
            self._call("v2_playbook_on_no_hosts_matched")
        settlement = self._settlement() if record.is_awaited else Settlement()
        settlement.play = watched.changes(play.vars)
        if not record.is_awaited:
            self._warn_of_late(settlement)
        elif settlement.names():
            fork.ask("settle", event.play_id, settlement)

    def _settlement(self) -> Settlement:
        try:
            if names := self._variables.other_changes():
                display.warn(f"A callback plugin set the extra variables {_listed(names)}, to no effect in callboard.")
            return self._variables.take_settlement()
        except CallboardError as error:
            display.warn(f"The variables that callback plugins set have no effect. {error}")
            return Settlement()

    def _warn_of_late(self, settlement: Settlement) -> None:
        if names := settlement.names():
            display.warn(f"A callback plugin set {_listed(names)} while the run went on, to no effect in callboard.")

    def _start_task(self, event: events.TaskStarted, record: TaskRecord) -> None:
        task = self._tasks[record.id] = Task(record, self._play, check=event.check)
        if not record.handler:
            self._call("v2_playbook_on_task_start", task, is_conditional=False)
            return
        notified, self._notified = self._notified, {}
        for host, handlers in notified.items():
            for handler in handlers.values():
                self._call("v2_playbook_on_notify", handler, self._host(host))
        self._call("v2_playbook_on_handler_task_start", task)

    def _tell_of_host(self, event: Any, task: Task) -> None:
        host = self._host(event.host)
        match event:
            case events.HostStarted() if not task.is_meta:
                self._items[event.host] = []
                self._call("v2_runner_on_start", host, task)
            case events.Retrying():
                data = _without_verdicts(event.result) | {"attempts": event.attempt}
                data["retries"] = event.attempt + event.retries_left
                self._call("v2_runner_retry", Result(host, _delegated(task, event, data), data, Status.OK))
            case events.AsyncPolled(finished=False, failed=False):
                data = {"ansible_job_id": event.job_id, "started": True, "finished": False}
                self._call("v2_runner_on_async_poll", Result(host, task, data, Status.OK))
            case events.AsyncPolled():
                self._jobs[event.host] = event
            case ItemFinished():
                self._finish_item(event, task)
            case HostFinished() if task.is_include or not event.silent:
                self._finish(event, task)
                self._show_warnings([event.host])

    def _finish_item(self, event: ItemFinished, task: Task) -> None:
        result = self._result(event, task)
        if not event.no_log:
            item = event.result.get(event.result.get("ansible_loop_var", ""))
            result.result["_ansible_item_label"] = item if str(item) == event.label else event.label
        verdicts = {name: event.result[name] for name in _VERDICTS if name in event.result}
        self._items.setdefault(event.host, []).append(result.result | verdicts)
        self._tell_first(event, result)
        method = "failed" if event.status is Status.UNREACHABLE else _METHODS[event.status]
        self._call(f"v2_runner_item_on_{method}", result)

    def _finish(self, event: HostFinished, task: Task) -> None:
        for include in self._includes:  # we have no event for an item that is included
            if include.task_id == event.task_id and include.label is not None and event.host in include.hosts:
                item = ItemFinished(
                    event.host, event.task_id, Status.OK, {"include": include.name}, label=include.label
                )
                self._finish_item(item, task)
        result = self._result(event, task)
        items = self._items.pop(event.host, [])
        if event.looped or (task.loop is not None and "skipped_reason" in event.result):
            result.result["results"] = items
            result.result.pop("exception", None)
            result.exception = None  # each item has had its own
        self._tell_first(event, result)
        if event.status in (Status.FAILED, Status.UNREACHABLE) and not (event.ignored or event.rescued):
            self._notified.pop(event.host, None)
        if event.status is Status.FAILED:
            self._call("v2_runner_on_failed", result, ignore_errors=event.ignored)
        else:
            self._call(f"v2_runner_on_{_METHODS[event.status]}", result)

    def _result(self, event: Outcome, task: Task) -> Result:
        data = _without_verdicts(event.result)
        data["_ansible_no_log"] = event.no_log
        if event.always_show and not event.no_log:
            data["_ansible_verbose_always"] = True
        if short_name(task.action) in ("setup", "gather_facts") and "ansible_facts" in data:
            data["_ansible_verbose_override"] = True
            data["ansible_facts"] = {name: fact for name, fact in data["ansible_facts"].items() if name != GATHERED}
        if event.error:
            data.setdefault("exception", "(traceback unavailable)")
        task = _delegated(task, event, data)
        task.no_log = event.no_log
        return Result(self._host(event.host), task, data, event.status, event.error)

    def _tell_first(self, event: Outcome, result: Result) -> None:
        if job := self._jobs.pop(event.host, None):
            ended = result.copy()
            ended.result.setdefault("ansible_job_id", job.job_id)
            self._call("v2_runner_on_async_failed" if job.failed else "v2_runner_on_async_ok", ended)
        if "diff" in event.result and event.status in (Status.OK, Status.CHANGED):
            self._call("v2_on_file_diff", result)

    def _show_warnings(self, hosts: list[str]) -> None:
        """Display leaves out those that it has shown."""
        for host in hosts:
            for warning in self._warnings.pop(host, ()):
                _display(warning)

    def _announce_includes(self) -> None:
        includes, self._includes = self._includes, []
        for event in includes:
            hosts = list(map(self._host, event.hosts))
            self._call("v2_playbook_on_include", IncludedFile(event, self._tasks[event.task_id], hosts))


class _FilesRead(dict[str, Any]):
    """Plugins list the loader's cache to learn which files a run has read. We know only their names."""

    def __contains__(self, path: object) -> bool:
        return self.get(str(path)) is not None


def _delegated(task: Task, event: Outcome | events.Retrying, data: dict[str, Any]) -> Task:
    """A copy of the task that names this result's delegate. It adds the delegate's address to `data`."""
    task = copy.copy(task)
    name, _, address = event.delegate.partition("(")
    task.delegate_to = name or (event.host if task.delegate_to else None)
    if task.delegate_to:
        data["_ansible_delegated_vars"] = {"ansible_host": address.removesuffix(")") or task.delegate_to}
    return task


def _without_verdicts(result: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in result.items() if key not in _VERDICTS}


def _statistics(recap: dict[str, HostRecap], custom: dict[str, Any]) -> Any:
    statistics = AggregateStats()
    statistics.custom = custom
    for host, counts in recap.items():
        statistics.processed[host] = 1
        for name in counts.__struct_fields__:
            if count := getattr(counts, name):
                getattr(statistics, _STATISTICS.get(name, name))[host] = count
    return statistics


def _display(log: Log) -> None:
    """Through Ansible's Display, which a stdout plugin may be listening to."""
    shown = Display()
    match log.level:
        case Level.WARNING:
            shown.warning(log.text)
        case Level.ERROR:
            shown.error(log.text)
        case Level.DEPRECATION:
            shown.display(f"[DEPRECATION WARNING]: {log.text}", color="purple", stderr=True)
        case Level.VERBOSE:
            shown.verbose(log.text, caplevel=0)
        case _:
            shown.display(log.text)


def _listed(names: list[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)
