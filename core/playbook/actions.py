"""What the parent needs to know of a task's action before it runs."""

from __future__ import annotations

from ..errors import CallboardError
from ..plugin_api.action import Action
from ..plugin_loader import action_loader
from ..settings import Settings
from ..templating import is_template
from .model import Task


def _plugin(task: Task) -> type[Action] | None:
    if task.kind != "action" or is_template(task.action):
        return None
    try:
        if action_loader.find(task.action, task.scope.collections):
            plugin: type[Action] = action_loader.get(task.action, task.scope.collections)
            return plugin
    except CallboardError:
        pass  # The task itself will fail with this, in its place.
    return None


def runs_once_per_batch(task: Task) -> bool:
    plugin = _plugin(task)
    return plugin is not None and plugin.once_per_batch


def has_timeout(task: Task, settings: Settings) -> bool:
    """It may still be rendered as 0."""
    return task.kind == "action" and ("timeout" in task.scope.keywords or bool(settings.task_timeout))


def touches_host(task: Task) -> bool:
    plugin = _plugin(task)
    return task.kind == "action" and (plugin is None or plugin.changes_host)
