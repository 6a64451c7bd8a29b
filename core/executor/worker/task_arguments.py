"""A task's arguments, rendered, with its `args` and `module_defaults`."""

from __future__ import annotations

from typing import Any

from ...errors import CallboardError, UndefinedError
from ...playbook.keywords import as_tuple
from ...playbook.model import Scope, Task
from ...playbook.scopes import full_name
from ...playbook.task_parser import TAKES_BARE_TEXT
from ...plugin_api.action import Action
from ...plugin_loader import short_name
from ...plugin_loader.action_groups import action_groups
from ...runtime import display
from ...source import origin_of
from ...templating import OMIT, Templar, is_template
from ...values.convert import type_name


def render_arguments(task: Task, action: str, plugin: type[Action] | None, templar: Templar) -> dict[str, Any]:
    written = dict(task.args)
    arguments: dict[str, Any] = {}
    if task.extra_args is not None:
        arguments |= _mapping(task.extra_args, templar, f"{_failure(action, task.scope)}: 'args'")
    if "_raw_params" in written and not _takes_bare_text(action, plugin):
        text = written.pop("_raw_params")
        is_one_template = is_template(text) and text.startswith("{") and text.rstrip().endswith("}")
        if not is_one_template:
            message = f"Action '{_full_name(action, task.scope)}' does not support raw params."
            raise CallboardError(message, origin_of(text))
        arguments |= _mapping(text, templar, f"The arguments of '{action}'")
    as_written = plugin.raw_arguments if plugin else ()
    for name, value in written.items():
        try:
            rendered = value if name in as_written else templar.render(value)
        except CallboardError as error:
            error.message = f"{_failure(action, task.scope)}: Error while resolving value for '{name}': {error.message}"
            raise
        if rendered is OMIT:
            arguments.pop(name, None)
        else:
            arguments[name] = rendered
    if task.scope.module_defaults:
        return module_defaults(action, task.scope, templar) | arguments
    return arguments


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
        if isinstance(entry, dict):
            rendered = {name: render(value) for name, value in entry.items()}
        else:
            rendered = render(entry)
        if rendered is OMIT:
            continue
        for part in as_tuple(rendered):
            if isinstance(part, dict):
                environment |= {str(name): str(value) for name, value in part.items() if value is not OMIT}
            else:
                display.warn("An 'environment' value is not a dictionary, and is skipped.", task.origin)
    return environment


def _takes_bare_text(action: str, plugin: type[Action] | None) -> bool:
    return short_name(action) in TAKES_BARE_TEXT or (plugin is not None and plugin.takes_bare_text)


def _failure(action: str, scope: Scope) -> str:
    return f"Finalization of task args for '{_full_name(action, scope)}' failed"


def _full_name(action: str, scope: Scope) -> str:
    return full_name(action, scope.collections) or action


def module_defaults(action: str, scope: Scope, templar: Templar) -> dict[str, Any]:
    """Those of its groups first, then its own."""
    name = _full_name(action, scope)
    keys = []
    for key in scope.module_defaults:
        if key.startswith("group/") and name in action_groups(key.removeprefix("group/"), scope.collections):
            keys.append(key)
    if name in scope.module_defaults:
        keys.append(name)
    defaults: dict[str, Any] = {}
    for key in keys:
        defaults |= _mapping(scope.module_defaults[key] or {}, templar, f"The module_defaults of '{key}'")
    return defaults


def _mapping(value: Any, templar: Templar, what: str) -> dict[str, Any]:
    rendered = templar.render(value)
    if rendered is OMIT:
        return {}
    if not isinstance(rendered, dict):
        raise CallboardError(f"{what} must resolve to a 'dict', not '{type_name(rendered)}'.", origin_of(value))
    return rendered
