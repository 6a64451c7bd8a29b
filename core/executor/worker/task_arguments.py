"""A task's arguments, rendered, with its `args` and `module_defaults`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...errors import CallboardError, UndefinedError
from ...playbook.keywords import as_tuple
from ...playbook.model import Scope, Task
from ...playbook.scopes import full_name
from ...playbook.task_parser import TAKES_BARE_TEXT
from ...plugin_loader import short_name
from ...plugin_loader.action_groups import action_groups
from ...runtime import display
from ...source import origin_of
from ...templating import OMIT, Templar, is_template

if TYPE_CHECKING:
    from .task_context import RunningTask


def render_arguments(context: RunningTask, task: Task) -> dict[str, Any]:
    templar, written = context.templar, dict(task.args)
    arguments: dict[str, Any] = {}
    if task.extra_args is not None:
        arguments |= _mapping(task.extra_args, templar, f"{_failure(context)}: 'args'")
    if "_raw_params" in written and not _takes_bare_text(context):
        text = written.pop("_raw_params")
        if not (is_template(text) and text.startswith("{") and text.rstrip().endswith("}")):
            raise CallboardError(f"Action '{_full_name(context)}' does not support raw params.", origin_of(text))
        arguments |= _mapping(text, templar, f"The arguments of '{context.action}'")
    as_written = context.plugin.raw_arguments if context.plugin else ()
    for name, value in written.items():
        try:
            rendered = value if name in as_written else templar.render(value)
        except CallboardError as error:
            error.message = f"{_failure(context)}: Error while resolving value for '{name}': {error.message}"
            raise
        if rendered is OMIT:
            arguments.pop(name, None)
        else:
            arguments[name] = rendered
    return module_defaults(context.action, task.scope, templar) | arguments if task.scope.module_defaults else arguments


def render_environment(task: Task, action: str, templar: Templar) -> dict[str, str]:
    def render(value: Any) -> Any:
        try:
            return templar.render(value)
        except UndefinedError as error:
            # A play's environment may use the very facts that are about to be gathered.
            about_facts = any(word in error.message for word in ("ansible_env", "ansible_facts", "'env'"))
            if about_facts and short_name(action) in ("setup", "gather_facts"):
                return OMIT
            raise

    environment: dict[str, str] = {}
    for entry in task.scope.environment:
        rendered = {name: render(value) for name, value in entry.items()} if isinstance(entry, dict) else render(entry)
        for part in () if rendered is OMIT else as_tuple(rendered):
            if isinstance(part, dict):
                environment |= {str(name): str(value) for name, value in part.items() if value is not OMIT}
            else:
                display.warn("An 'environment' value is not a dictionary, and is skipped.", task.origin)
    return environment


def _takes_bare_text(context: RunningTask) -> bool:
    return short_name(context.action) in TAKES_BARE_TEXT or bool(context.plugin and context.plugin.takes_bare_text)


def _failure(context: RunningTask) -> str:
    return f"Finalization of task args for '{_full_name(context)}' failed"


def _full_name(context: RunningTask) -> str:
    return full_name(context.action, context.collections) or context.action


def module_defaults(action: str, scope: Scope, templar: Templar) -> dict[str, Any]:
    """Those of its groups first, then its own."""
    names = {full_name(action, scope.collections) or action}
    groups = [key for key in scope.module_defaults if key.startswith("group/")]
    keys = [key for key in groups if names & action_groups(key.removeprefix("group/"), scope.collections)]
    defaults: dict[str, Any] = {}
    for key in (*keys, *sorted(names & scope.module_defaults.keys())):
        defaults |= _mapping(scope.module_defaults[key] or {}, templar, f"The module_defaults of '{key}'")
    return defaults


def _mapping(value: Any, templar: Templar, what: str) -> dict[str, Any]:
    rendered = templar.render(value)
    if rendered is OMIT:
        return {}
    if not isinstance(rendered, dict):
        kind = "str" if isinstance(rendered, str) else type(rendered).__name__
        raise CallboardError(f"{what} must resolve to a 'dict', not '{kind}'.", origin_of(value))
    return rendered
