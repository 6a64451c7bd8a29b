"""Stand-ins for the task that an action plugin is given, and for what the task links to."""

from __future__ import annotations

import copy
from types import SimpleNamespace
from typing import Any

_UNSET_KEYWORDS = (
    "become_exe become_flags become_user debugger delegate_facts delegate_to ignore_errors ignore_unreachable loop "
    "loop_with notify port register remote_user retries run_once"
)
_UNSET_LOOP_CONTROL: dict[str, Any] = {
    "loop_var": "item",
    "index_var": None,
    "label": None,
    "pause": 0.0,
    "extended": None,
    "extended_allitems": True,
    "break_when": [],
}


class Fields(SimpleNamespace):
    def copy(self, *_: object, **__: object) -> Any:
        twin = copy.copy(self)
        vars(twin).update({key: value.copy() for key, value in vars(self).items() if isinstance(value, dict | list)})
        return twin


class _Named(SimpleNamespace):
    def get_name(self, *_: object, **__: object) -> Any:
        return self.name

    def __repr__(self) -> str:
        return str(self.name)


class _Role(_Named):
    def __init__(self, full_name: str, path: str) -> None:
        collection, _, short = full_name.rpartition(".") if "ansible_collections" in path else ("", "", full_name)
        super().__init__(name=full_name, _role_name=short, _role_collection=collection or None, _role_path=path)

    def get_role_path(self) -> Any:
        return self._role_path


class Task(Fields):
    implicit = False

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Task:
        unset: dict[str, Any] = dict.fromkeys(_UNSET_KEYWORDS.split())
        unset |= {"name": "", "throttle": 0, "delay": 5.0, "until": [], "changed_when": [], "failed_when": []}
        task = cls(**unset | fields)
        task.loop_control = Fields(**_UNSET_LOOP_CONTROL | (fields.get("loop_control") or {}))
        task.module_defaults = [task.module_defaults] if task.module_defaults else []
        task.play = _Named(name=fields["play"], _action_groups=fields["action_groups"])
        task._role = _Role(fields["role"], task.role_path) if "role" in fields else None
        task._parent = SimpleNamespace(_play=task.play, _role=task._role, _parent=None)
        task._uuid = f"callboard-task-{task.number}"
        return task

    def __repr__(self) -> str:
        return f"TASK: {self.title}"

    def get_name(self, *_: object, **__: object) -> Any:
        return self.title

    def get_path(self) -> Any:
        return self.path

    def get_play(self) -> Any:
        return self.play

    def get_search_path(self) -> list[str]:
        return list(self.search_path)

    def get_vars(self) -> dict[str, Any]:
        return dict(self.vars)
