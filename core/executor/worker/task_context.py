"""The TaskContext that actions and modules are given."""

from __future__ import annotations

import copy
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from ...errors import CallboardError, UnreachableError
from ...events import AsyncPolled
from ...playbook import keywords
from ...plugin_api.action import Action, Effect, Module, Result
from ...plugin_loader import action_loader, module_loader
from ...runtime import display
from ...runtime.cancellation import Cancellation
from ...runtime.time_limit import time_limit
from ...templating import Templar
from ..protocol.to_parent import ResetSend
from .task_arguments import module_defaults, render_environment

if TYPE_CHECKING:
    from ...plugin_api.connection import Target
    from ...plugin_api.play_context import PlayContext
    from ...questions import Question
    from .item_runner import ItemRun

_FIRST_POLL_SECONDS = 0.1


class RunningTask:
    def __init__(self, item: ItemRun) -> None:
        run, task, templar = item.task_run, item.task, item.templar
        self._item, self._run, self._task, self._services = item, run, task, run.services
        self.settings, self.loader = run.services.settings, run.services.loader
        self.templar = templar
        self.cancellation = run.cancellation
        self.host, self.delegate = run.host, item.delegate
        self.name, self.origin = str(task.name), task.origin
        self.action = str(templar.render(task.action))
        self.collections, self.search_path = task.scope.collections, run.search_path
        self.role_path = task.scope.role.paths[0] if task.scope.role else None
        self.args: dict[str, Any] = {}
        self.no_log = item.no_log
        self.previewing = run.assignment.mode == "preview"
        self.check_mode: bool = self.previewing or task.keyword("check_mode", templar, self.settings.check)
        self.diff: bool = task.keyword("diff", templar, self.previewing or self.settings.diff)
        self.async_seconds: int = keywords.setting(task.own, "async", templar, 0)
        self.always_show = False
        self.effects: list[Effect] = []
        self.plugin = self._action_plugin(self.action, self.collections)
        self.environment = render_environment(task, self.action, templar) if task.scope.environment else {}
        self._keywords = {
            name: value
            for name in task.scope.keywords
            if name in keywords.CONNECTION_KEYWORDS and (value := task.keyword(name, templar)) is not None
        }

    @cached_property
    def target_templar(self) -> Templar:
        if self.delegate is None:
            return self.templar
        return self._run.variables.delegate_templar(self.delegate, self._item.loop_variables)

    @cached_property
    def play_context(self) -> PlayContext:
        from ...transport.play_context import make_play_context

        host = str(self.delegate or self.host)
        return make_play_context(
            self.settings, host, self._keywords, self.target_templar, self._services.lock_descriptor
        )

    @property
    def target(self) -> Target:
        credentials = self._services.prompts.credentials(self.host, self.cancellation)
        return self._services.pool.target(self.play_context, credentials, self.cancellation)

    def delegate_label(self) -> str:
        if self.delegate is None or self.delegate == self.host:
            return ""
        try:
            address = self.target_templar.variable("ansible_host", self.delegate)
        except CallboardError:
            address = self.delegate
        return str(self.delegate) if address == self.delegate else f"{self.delegate}({address})"

    def probe(self) -> Result:
        self.target.connect()
        return {"changed": False}

    def run_own_action(self) -> Result:
        if self.async_seconds and self.previewing:
            return {"skipped": True, "msg": "An async task has no check mode."}
        if self.async_seconds and self.plugin and not self.plugin.supports_async:
            return {"failed": True, "msg": f"This action ({self.action}) does not support async."}
        result = self._dispatch(self.plugin, self.action, self.collections)
        if not self.async_seconds or result.get("failed") or "ansible_job_id" not in result:
            return result
        poll = keywords.setting(self._task.own, "poll", self.templar, self.settings.poll_interval)
        return self._await_job(str(result["ansible_job_id"]), poll) if poll > 0 else result

    def run_module(self, name: str, args: Mapping[str, Any], *, own: bool = False) -> Result:
        return self._run_module(module_loader.get(name, self.collections), args, own)

    def run_action(self, name: str, args: Mapping[str, Any]) -> Result:
        nested = copy.copy(self)
        nested.action, nested.args = name, dict(args)
        result = nested._dispatch(self._action_plugin(name, self.collections), name, self.collections)
        self.always_show |= nested.always_show
        return result

    def has_module(self, name: str) -> bool:
        return module_loader.find(name, self.collections) is not None

    def defaults_for(self, name: str) -> dict[str, Any]:
        return module_defaults(name, self._task.scope, self.templar)

    def find_file(self, folder: str, name: str) -> str:
        return self.loader.find(self.search_path, folder, name)

    def output(self, stream: str, data: bytes) -> None:
        if not self.no_log and not self.previewing:
            self._services.live_output.write(self._run.assignment.job, stream, data)

    def ask(self, question: Question) -> str:
        # Unlike a password prompt, the task's own question counts against its time limit.
        asking = Cancellation()
        with asking.following(self.cancellation):
            return self._services.prompts.ask(question, asking)

    @contextmanager
    def time_limited(self, seconds: float, *, connect_timeout: int | None = None) -> Iterator[RunningTask]:
        with time_limit(self.cancellation, seconds) as cancellation:
            limited = copy.copy(self)
            limited.cancellation = cancellation
            options = self.play_context.options
            if connect_timeout and "timeout" in options:
                limited.play_context = replace(self.play_context, options={**options, "timeout": connect_timeout})
            yield limited

    def on_controller(self) -> RunningTask:
        local = copy.copy(self)
        variables = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
        local.delegate, local._keywords = "localhost", {"become": False}
        local.target_templar = Templar(variables, self.loader, self.settings)
        vars(local).pop("play_context", None)
        return local

    def reset_connection(self) -> None:
        host = str(self.delegate or self.host)
        self._services.reset(host)
        self._services.send(ResetSend(host))

    @staticmethod
    def _action_plugin(name: str, collections: tuple[str, ...]) -> type[Action] | None:
        plugin: type[Action] | None = (
            action_loader.get(name, collections) if action_loader.find(name, collections) else None
        )
        return plugin

    def _dispatch(self, plugin: type[Action] | None, name: str, collections: tuple[str, ...]) -> Result:
        if plugin is None:
            return self._run_module(module_loader.get(name, collections), self.args, own=True)
        if self.check_mode and not plugin.supports_check_mode:
            return {"skipped": True, "changed": False, "msg": f"This action ({name}) does not support check mode."}
        result = plugin().run(self)
        return _with_lines(result) if plugin.changes_host else result

    def _run_module(self, module: Module, args: Mapping[str, Any], own: bool) -> Result:
        if self.previewing and not module.honours_check_mode:
            return {"skipped": True, "changed": False, "msg": "This module may not honour check mode."}
        return _with_lines(module.start_job(self, args) if own and self.async_seconds else module.run(self, args))

    def _await_job(self, job_id: str, poll: int) -> Result:
        """Looks sooner and more often than `poll` at first, so that a short job is not waited for in vain."""
        watcher = copy.copy(self)
        watcher.async_seconds = 0
        started = reported = time.monotonic()
        pause, status = _FIRST_POLL_SECONDS, {}
        while (now := time.monotonic()) - started < self.async_seconds:
            self.cancellation.sleep(min(pause, poll))
            pause *= 1.5
            status = watcher._job_status(job_id)
            if status.get("finished") or status.get("failed") or status.get("skipped"):
                break
            if now - reported >= poll:
                reported = now
                self._run.emit(AsyncPolled(self.host, self._task.number, job_id))
        if status.get("finished"):
            watcher.run_action("ansible.legacy.async_status", {"jid": job_id, "mode": "cleanup"})
        elif not status.get("failed"):
            message = f"async task did not complete within the requested time - {self.async_seconds}s"
            status = {"failed": True, "msg": message, "async_result": status}
        self._run.emit(
            AsyncPolled(self.host, self._task.number, job_id, finished=True, failed=bool(status.get("failed")))
        )
        return _with_lines(status)

    def _job_status(self, job_id: str) -> Result:
        try:
            return self.run_action("ansible.legacy.async_status", {"jid": job_id})
        except UnreachableError as error:
            # The job itself may have restarted the network or sshd.
            display.verbose(3, f"Cannot poll the async job, and will try again: {error}")
            return {}


def _with_lines(result: Result) -> Result:
    for stream in ("stdout", "stderr"):
        if stream in result and f"{stream}_lines" not in result:
            result[f"{stream}_lines"] = result[stream].splitlines() if isinstance(result[stream], str) else []
    return result
