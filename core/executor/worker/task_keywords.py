"""All of a task's keywords in one dictionary, for action plugins that read them."""

from __future__ import annotations

from typing import Any

from ...errors import CallboardError
from ...playbook import keywords
from ...playbook.model import Task
from ...playbook.selection import tags_of
from ...templating import Templar

_RENDERED = ("async", "poll", "retries", "delay")
_CONDITIONS = ("changed_when", "failed_when", "until")


def task_keywords(task: Task, templar: Templar) -> dict[str, Any]:
    """Those that are set, on the task or around it. Conditions, loops, `vars` and `module_defaults` stay as written."""
    scope = task.scope
    found = dict(task.own)
    found |= {name: _rendered(name, candidates, templar) for name, candidates in scope.keywords.items()}
    found |= {name: _rendered(name, (found[name],), templar) for name in _RENDERED if name in found}
    found |= {name: list(keywords.as_tuple(found[name])) for name in _CONDITIONS if name in found}
    if "notify" in found:
        found["notify"] = list(keywords.as_tuple(found["notify"]))
    has_own_variables = scope.variables and scope.variables[-1].label == "task vars"
    found |= {
        "name": _rendered("name", (task.name,), templar),
        "when": list(scope.when),
        "tags": sorted(tags_of(scope, lambda _: templar)),
        "loop_with": task.loop_lookup,
        "vars": dict(scope.variables[-1].values) if has_own_variables else {},
        "module_defaults": dict(scope.module_defaults),
        "role": scope.role and scope.role.full_name,
        "number": task.number,
    }
    found["title"] = task.title(found["name"])
    return {name: value for name, value in found.items() if value is not None}


def _rendered(name: str, candidates: tuple[Any, ...], templar: Templar) -> Any:
    try:
        return keywords.resolve(name, candidates, templar)
    except CallboardError:
        return candidates[0]  # where it matters, the executor reports it
