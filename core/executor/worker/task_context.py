"""The TaskContext that actions and modules are given."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from ...events import AsyncPolled
from ...loader import DataLoader
from ...playbook import keywords
from ...plugin_api.action import Action, Effect, Module, Result
from ...plugin_api.connection import Target
from ...plugin_api.play_context import PlayContext
from ...plugin_loader import action_loader, module_loader, short_name
from ...questions import Question
from ...runtime import rehearsal
from ...runtime.cancellation import Cancellation
from ...runtime.current import current
from ...runtime.time_limit import time_limit
from ...settings import Settings
from ...source import Origin
from ...templating import Templar
from ...transport.plugins import connection_plugin
from ..protocol.to_parent import ResetSend
from .async_polling import wait_for_async
from .destination import Destination
from .running_job import RunningJob
from .services import WorkerServices
from .task_arguments import module_defaults, render_environment
from .task_keywords import task_keywords


class WorkerTaskContext(Struct, dict=True, eq=False, kw_only=True):
    """`plugin_api.TaskContext` describes the public fields and methods."""

    host: str
    delegate: str | None
    name: str
    action: str
    origin: Origin | None
    args: dict[str, Any] = {}
    environment: dict[str, str]
    check_mode: bool
    diff: bool
    no_log: bool
    previewing: bool
    async_seconds: int
    collections: tuple[str, ...]
    search_path: tuple[str, ...]
    role_path: str | None
    settings: Settings
    loader: DataLoader
    templar: Templar
    cancellation: Cancellation
    always_show: bool = False
    effects: list[Effect] = []
    sent: list[str] = []
    replay: rehearsal.Replay = field(default_factory=rehearsal.Replay)

    plugin: type[Action] | None
    _job: RunningJob
    _services: WorkerServices
    _destination: Destination

    @classmethod
    def create(
        cls,
        job: RunningJob,
        services: WorkerServices,
        templar: Templar,
        destination: Destination,
        *,
        delegate: str | None,
        no_log: bool,
    ) -> WorkerTaskContext:
        task = job.task
        settings = services.settings
        action = str(templar.render(task.action))
        previewing = job.mode == "preview"
        environment = render_environment(task, action, templar)
        if "PATH" in environment:
            destination = replace(destination, path=environment["PATH"])
        return cls(
            host=job.host,
            delegate=delegate,
            name=str(task.name),
            action=action,
            origin=task.origin,
            check_mode=previewing or task.keyword("check_mode", templar, settings.check),
            diff=task.keyword("diff", templar, previewing or settings.diff),
            no_log=no_log,
            previewing=previewing,
            async_seconds=keywords.setting(task.own, "async", templar, 0),
            collections=task.scope.collections,
            search_path=job.search_path,
            role_path=task.scope.role.paths[0] if task.scope.role else None,
            settings=settings,
            loader=services.loader,
            templar=templar,
            cancellation=job.cancellation,
            plugin=_action_plugin(action, task.scope.collections),
            environment=environment,
            _job=job,
            _services=services,
            _destination=destination,
        )

    def __repr__(self) -> str:
        return f"TaskContext(host={self.host!r}, action={self.action!r})"  # its arguments may hold a secret

    @property
    def target_templar(self) -> Templar:
        return self._destination.templar

    @property
    def play_context(self) -> PlayContext:
        return self._destination.play_context

    @property
    def target(self) -> Target:
        credentials = self._services.prompts.credentials(self.host, self.cancellation)
        return self._services.pool.target(self.play_context, credentials, self.cancellation)

    def run_own_action(self) -> Result:
        self._services.pool.end_task(self.host)  # the item or the try before this one needs its agent no longer
        if not self.async_seconds:
            return self._dispatch()
        if self.previewing:
            return {"skipped": True, "msg": "An async task has no check mode."}
        if self.plugin and not self.plugin.supports_async:
            return {"failed": True, "msg": f"This action ({self.action}) does not support async."}
        result = self._dispatch()
        if result.get("failed") or "ansible_job_id" not in result:
            return result
        poll = keywords.setting(self._job.task.own, "poll", self.templar, self.settings.poll_interval)
        if poll <= 0:
            return result
        return self._poll(str(result["ansible_job_id"]), poll)

    def rehearse(self) -> rehearsal.HeldCall:
        """Raises NotRehearsable."""
        is_fit = self.plugin.rehearsable if self.plugin else not _normal_action(self.action)
        # A local host has no round trip to save, and its items may change the files that later ones are made from.
        if is_fit and not connection_plugin(self.play_context.connection).is_local and self.target.has_agent:
            current.notices = None  # they come again when it runs
            try:
                self._dispatch()
            except rehearsal.HeldCall as call:
                return call.with_traceback(None)
        raise rehearsal.NotRehearsable

    def run_module(self, name: str, args: Mapping[str, Any], *, own: bool = False) -> Result:
        module: Module = module_loader.get(name, self.collections)
        if not (own and module.rehearsable):
            rehearsal.refuse()
        if self.previewing and not module.honours_check_mode:
            return {"skipped": True, "changed": False, "msg": "This module may not honour check mode."}
        if own and self.async_seconds:
            return _with_lines(module.start_job(self, args))
        return _with_lines(module.run(self, args))

    def run_action(self, name: str, args: Mapping[str, Any]) -> Result:
        nested = replace(self, action=name, args=dict(args), plugin=_action_plugin(name, self.collections))
        result = nested._dispatch()
        self.always_show |= nested.always_show
        return result

    def keywords(self) -> dict[str, Any]:
        return task_keywords(self._job.task, self.templar)

    def has_module(self, name: str) -> bool:
        return module_loader.find(name, self.collections) is not None

    def defaults_for(self, name: str, without: Container[str] = ()) -> dict[str, Any]:
        return module_defaults(name, self._job.task.scope, self.templar, without)

    def find_file(self, folder: str, name: str) -> str:
        return self.loader.find(self.search_path, folder, name)

    def output(self, stream: str, data: bytes) -> None:
        if not self.no_log and not self.previewing:
            self._services.live_output.write(self._job.number, stream, data, vaulted=self._job.reads.vault)

    def ask(self, question: Question) -> str:
        # Unlike a password prompt, the task's own question counts against its time limit.
        asking = Cancellation()
        with asking.following(self.cancellation):
            return self._services.prompts.ask(replace(question, vaulted=self._job.reads.vault), asking)

    @contextmanager
    def time_limited(self, seconds: float, *, connect_timeout: int | None = None) -> Iterator[WorkerTaskContext]:
        destination = self._destination
        if connect_timeout:
            destination = replace(destination, connect_timeout=connect_timeout)
        with time_limit(self.cancellation, seconds) as cancellation:
            yield replace(self, cancellation=cancellation, _destination=destination)

    def on_controller(self) -> WorkerTaskContext:
        return replace(self, delegate="localhost", _destination=self._destination.as_controller(self.loader))

    def reset_connection(self) -> None:
        self._services.pool.reset(self._destination.host)
        self._services.send(ResetSend(self._destination.host))

    def _dispatch(self) -> Result:
        if self.plugin is None:
            if normal := _normal_action(self.action):
                return _with_lines(normal().run(self))
            return self.run_module(self.action, self.args, own=True)
        if self.check_mode and not self.plugin.supports_check_mode:
            message = f"This action ({self.action}) does not support check mode."
            return {"skipped": True, "changed": False, "msg": message}
        result = self.plugin().run(self)
        return _with_lines(result) if self.plugin.changes_host else result

    def _poll(self, job_id: str, poll: int) -> Result:
        polled = partial(AsyncPolled, self.host, self._job.task.number, job_id)
        watcher = replace(self, async_seconds=0)
        status = wait_for_async(watcher, job_id, self.async_seconds, poll, lambda: self._job.emit(polled()))
        self._job.emit(polled(finished=True, failed=bool(status.get("failed"))))
        return _with_lines(status)


def _action_plugin(name: str, collections: tuple[str, ...]) -> type[Action] | None:
    if action_loader.find(name, collections) is None:
        return None
    plugin: type[Action] = action_loader.get(name, collections)
    return plugin


def _normal_action(module: str) -> type[Action] | None:
    """A user's `normal` action runs every module that has no action in Ansible."""
    return None if short_name(module) in ("command", "shell") else _action_plugin("ansible.legacy.normal", ())


def _with_lines(result: Result) -> Result:
    for stream in ("stdout", "stderr"):
        if stream in result and f"{stream}_lines" not in result:
            text = result[stream]
            result[f"{stream}_lines"] = text.splitlines() if isinstance(text, str) else []
    return result
