"""The little of a task that the parent renders itself: its name, and the keywords that steer the play."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ...errors import CallboardError, UndefinedError
from ...events import TaskInfo, TaskStarted
from ...playbook import keywords
from ...playbook.model import Scope, Task
from ...playbook.play import Play
from ...runtime import display, vault_reads
from ...runtime.current import current
from ...templating import Templar, has_template, is_template
from ...variables.manager import VariableManager


class TaskRenderer:
    def __init__(self, play: Play, variables: VariableManager) -> None:
        self._play = play
        self._variables = variables
        self._settings = variables.settings
        self._handler_names: dict[int, str] = {}
        self.announced: dict[int, Task] = {}  # the tasks that have had a banner, by their ids in events
        self.vaulted_names: set[int] = set()  # the handlers whose names have read a vault value

    def templar(self, scope: Scope, host: str | None = None) -> Templar:
        return self._variables.templar(self._play, scope, host)

    def task_templar(self, task: Task, host: str) -> Templar:
        return self._variables.templar(self._play, task.scope, state=self._variables.task_state(host, task))

    def play_keyword(self, name: str, default: Any = None) -> Any:
        return keywords.setting(self._play.data, name, self.templar(self._play.scope), default)

    def keyword(self, task: Task, name: str, host: str, default: Any = None) -> Any:
        if name not in task.scope.keywords:
            return default
        needs_host = has_template(list(task.scope.keywords[name]))
        return task.keyword(name, self.task_templar(task, host) if needs_host else self.templar(task.scope), default)

    def check_action(self, task: Task, hosts: Sequence[str]) -> None:
        """Raises if the action's name is a template that a host cannot render before its loop and conditions."""
        if is_template(task.action):
            for host in hosts:
                self.task_templar(task, host).render(task.action)

    def is_set(self, task: Task, name: str, host: str, default: bool = False) -> bool:
        """Whether a keyword is true as written, which is how Ansible decides if one host's failure stops the others."""
        written = next((value for value in task.scope.keywords.get(name, ()) if value is not None), default)
        if written and isinstance(written, str):
            with suppress(CallboardError):
                if not self.keyword(task, name, host):
                    effect = "when deciding whether one host's failure stops the others"
                    display.warn(f"As in Ansible, any text or template in '{name}' is true {effect}.", task.origin)
        return bool(written)

    def handler_name(self, handler: Task) -> str:
        """Rendered once, with no host. It is empty if that cannot be done, and then only the banner has a name."""
        if not is_template(handler.name):
            return handler.name
        if handler.id not in self._handler_names:
            try:
                with vault_reads.apart() as reads:
                    self._handler_names[handler.id] = str(self.templar(handler.scope).render(handler.name))
                if reads.vault:
                    self.vaulted_names.add(handler.id)
            except UndefinedError as error:
                if not handler.listen:
                    problem = f"its name cannot be rendered without a host, and it has no listen topics: {error}"
                    display.warn(f"Handler '{handler.name}' is unusable because {problem}", handler.origin)
                return ""
        return self._handler_names[handler.id]

    def banner(self, task: Task, host: str, *, lasting: bool = False) -> TaskStarted:
        """Shown before the task can ask for anything, so it never waits for a vault.

        With `lasting`, as in Ansible, a task outside `roles` and includes keeps its name for later batches.
        """
        self.announced[task.number] = task
        name = self._handler_names.get(task.id, task.name)
        check = self._settings.check
        # A name that cannot be rendered stays as written.
        with current.without_waiting(), suppress(CallboardError):
            if task.id in self._handler_names:
                vault_reads.start_over(read=task.id in self.vaulted_names)
            elif task.id in self._play.shown_names:
                name, read = self._play.shown_names[task.id]
                vault_reads.start_over(read=read)
            elif is_template(name):
                templar = self.task_templar(task, host)
                vault_reads.start_over()
                name, _ = templar.render_leniently(name)
                if lasting and _is_read_with_play(task.scope):
                    self._play.shown_names[task.id] = str(name), vault_reads.happened()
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


def _is_read_with_play(scope: Scope) -> bool:
    """Whether a task came by imports alone. Each `import_role` has a parent role, unless the play's tasks have it."""
    role_imports = sum(step.kind == "import_role" for step in scope.route)
    return not scope.depth and (scope.role is None or role_imports > len(scope.parent_roles))
