"""Reading an action's own arguments."""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import Any

from ....core.plugin_api.action import Result, TaskContext
from ....core.values.convert import to_bool


def failure(message: str) -> Result:
    """For Ansible's own messages, which playbooks compare: a raised error's would get a prefix."""
    return {"failed": True, "msg": message}


def invalid_options(context: TaskContext, known: Container[str]) -> Result | None:
    unknown = sorted(str(name) for name in context.args if name not in known)
    return failure(f"Invalid options for {context.action}: {','.join(unknown)}") if unknown else None


def flag(args: Mapping[str, Any], name: str, default: bool) -> bool:
    """An action's own yes-or-no option. As in Ansible, what is not a word for yes means no."""
    try:
        return to_bool(args.get(name, default))
    except ValueError:
        return False
