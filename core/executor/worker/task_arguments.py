"""A task's arguments, rendered, with its `args` and `module_defaults`."""

from __future__ import annotations

from collections.abc import Container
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
from ...templating.templar import Deferred
from ...values.convert import type_name

_Source = tuple[str, Any]  # what to call it in an error, and a dictionary of arguments or a template for one


def render_arguments(task: Task, action: str, plugin: type[Action] | None, templar: Templar) -> dict[str, Any]:
    written = dict(task.args)
    sources = _default_sources(action, task.scope) if task.scope.module_defaults else []
    if task.extra_args is not None:
        sources.append((f"{_failure(action, task.scope)}: 'args'", task.extra_args))
    if "_raw_params" in written and not _takes_bare_text(action, plugin):
        text = written.pop("_raw_params")
        is_one_template = is_template(text) and text.startswith("{") and text.rstrip().endswith("}")
        if not is_one_template:
            message = f"Action '{_full_name(action, task.scope)}' does not support raw params."
            raise CallboardError(message, origin_of(text))
        sources.append((f"The arguments of '{action}'", text))
    sources.append(("", written))
    return _render_winners(sources, action, task.scope, templar, as_written=plugin.raw_arguments if plugin else ())


def module_defaults(action: str, scope: Scope, templar: Templar, without: Container[str]) -> dict[str, Any]:
    return _render_winners(_default_sources(action, scope), action, scope, templar, without=without)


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


def _default_sources(action: str, scope: Scope) -> list[_Source]:
    """Those of its groups first, then its own."""
    name = _full_name(action, scope)
    keys = []
    for key in scope.module_defaults:
        if key.startswith("group/") and name in action_groups(key.removeprefix("group/"), scope.collections):
            keys.append(key)
    if name in scope.module_defaults:
        keys.append(name)
    return [(f"The module_defaults of '{key}'", scope.module_defaults[key] or {}) for key in keys]


def _render_winners(
    sources: list[_Source],
    action: str,
    scope: Scope,
    templar: Templar,
    *,
    as_written: Container[str] = (),
    without: Container[str] = (),
) -> dict[str, Any]:
    """The last source that has an argument decides it, even by `omit`. The values that lose are never rendered."""
    winners: dict[str, Any] = {}
    for what, source in sources:
        winners |= source if isinstance(source, dict) else _entries(source, templar, what)
    arguments = {}
    for name, value in winners.items():
        if name in without:
            continue
        try:
            if isinstance(value, Deferred):
                rendered = value.render()
            else:
                rendered = value if name in as_written else templar.render(value)
        except CallboardError as error:
            error.message = f"{_failure(action, scope)}: Error while resolving value for '{name}': {error.message}"
            raise
        if rendered is not OMIT:
            arguments[name] = rendered
    return arguments


def _entries(template: Any, templar: Templar, what: str) -> dict[str, Any]:
    entries = templar.render_keys(template)
    if entries is OMIT:
        return {}
    if not isinstance(entries, dict):
        raise CallboardError(f"{what} must resolve to a 'dict', not '{type_name(entries)}'.", origin_of(template))
    return entries
