"""The little of a task that the parent renders itself: its name, and the keywords that steer the play."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ...errors import CallboardError
from ...events import TaskInfo, TaskStarted
from ...playbook import keywords
from ...playbook.model import Scope, Task
from ...playbook.play import Play
from ...runtime import vault_reads
from ...runtime.current import current
from ...templating import Templar, has_template, is_template
from ...variables.manager import VariableManager


class TaskRenderer:
    def __init__(self, play: Play, variables: VariableManager) -> None:
        self._play = play
        self._variables = variables
        self._settings = variables.settings

    def templar(self, scope: Scope, host: str | None = None) -> Templar:
        return self._variables.templar(self._play, scope, host)

    def play_keyword(self, name: str, default: Any = None) -> Any:
        return keywords.setting(self._play.data, name, self.templar(self._play.scope), default)

    def keyword(self, task: Task, name: str, host: str, default: Any = None) -> Any:
        if name not in task.scope.keywords:
            return default
        needs_host = has_template(list(task.scope.keywords[name]))
        return task.keyword(name, self.templar(task.scope, host if needs_host else None), default)

    def banner(self, task: Task, host: str) -> TaskStarted:
        """Shown before the task can ask for anything, so it never waits for a vault."""
        name = task.name
        check = self._settings.check
        # A name that cannot be rendered stays as written.
        with current.without_waiting(), suppress(CallboardError):
            if is_template(name):
                templar = self.templar(task.scope, host)
                vault_reads.start_over()
                name, _ = templar.render_leniently(name)
            check = self.keyword(task, "check_mode", host, check)
        return TaskStarted(self._describe(task, str(name)), check)

    def _describe(self, task: Task, name: str) -> TaskInfo:
        info = task.info(name)
        if name != task.name and vault_reads.happened():
            info = replace(info, stored_name=info.stored_name or task.title())
        if not self._settings.display_args_to_stdout or "no_log" in task.scope.keywords or self._settings.no_log:
            return info
        arguments = ", ".join(f"{key}={value}" for key, value in task.args.items())
        return replace(info, name=f"{info.name} {arguments}")
