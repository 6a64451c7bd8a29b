"""What plugins get in the place of Ansible's playbooks, plays, tasks and results.

Each passes `isinstance` for the class that it stands for. What that has and it lacks gets a warning.
"""

from __future__ import annotations

import copy
import os
import uuid
from functools import cache
from types import SimpleNamespace
from typing import Any, Self

from ansible import playbook
from ansible.executor.task_result import CallbackTaskResult
from ansible.module_utils._internal import _messages
from ansible.playbook import handler, included_file, loop_control, play, role, role_include, task, task_include

from .....core.events import Included, PlayStarted, Status
from .....core.runtime import display
from ...callbacks.records import PlayRecord, RoleRecord, TaskRecord
from ..fork import ask

caller = ""  # the plugin that is being called

_RUN = uuid.uuid4()
_TASK_CLASSES = {"include_tasks": task_include.TaskInclude, "include_role": role_include.IncludeRole}
_MOST_WARNINGS = 5  # for one plugin: some read every attribute that there is
_warned: dict[str, set[str]] = {}


class LackingError(AttributeError):
    pass


def warn_of_caller(deed: str) -> None:
    deeds = _warned.setdefault(caller, set())
    if deed in deeds:
        return
    deeds.add(deed)
    text = f"The callback plugin '{caller}' {deed}."
    if len(deeds) < _MOST_WARNINGS:
        display.warn(text)
    elif len(deeds) == _MOST_WARNINGS:
        display.warn(f"{text} -v names any more of this kind.")
    else:
        display.verbose(1, text)


@cache
def _blank(kind: type) -> Any:
    """An instance with nothing set, for its defaults and the names of its attributes."""
    try:
        return kind()
    except TypeError:
        return kind


class StandIn:
    _stands_for: type
    _label: str

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self._stands_for

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in dir(_blank(self._stands_for)):
            raise AttributeError(f"The {self._label} has no attribute '{name}'")
        warn_of_caller(f"needs {self._label}.{name}, which callboard does not provide")
        raise LackingError(f"callboard does not provide {self._label}.{name}")

    def __dir__(self) -> list[str]:
        return sorted({*vars(self), *dir(type(self))})

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()


class Keyworded(StandIn):
    """A play or a task. Each keyword is an attribute: as written, or else Ansible's default."""

    def __init__(self, keywords: dict[str, Any], number: int, title: str, path: str) -> None:
        self._keywords = _defaults(self._stands_for) | keywords
        vars(self).update(copy.deepcopy(self._keywords))
        self._number = number
        self._uuid = str(uuid.uuid5(_RUN, f"{self._label} {number}"))
        self._title = title
        self._path = path

    def get_name(self) -> str:
        return self._title

    def get_path(self) -> str:
        return self._path

    def dump_attrs(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in self._keywords}

    def warn_of_changes(self) -> None:
        for name, value in self._keywords.items():
            if vars(self).get(name) != value:
                self._keywords[name] = copy.deepcopy(vars(self).get(name))
                warn_of_caller(f"changes {self._label}.{name}, which has no effect in callboard")


@cache
def _defaults(kind: Any) -> dict[str, Any]:
    names = set(kind.fattributes) - {"roles", "handlers", "pre_tasks", "tasks", "post_tasks"}
    return {name: getattr(_blank(kind), name) for name in names if hasattr(_blank(kind), name)}


class Playbook(StandIn):
    _stands_for = playbook.Playbook
    _label = "playbook"

    def __init__(self, path: str, loader: Any) -> None:
        self._file_name = path
        self._basedir = os.path.dirname(os.path.abspath(path))
        self._loader = loader

    def get_loader(self) -> Any:
        return self._loader


class Play(Keyworded):
    _stands_for = play.Play
    _label = "play"

    def __init__(self, event: PlayStarted, record: PlayRecord, variables: dict[str, Any], manager: Any) -> None:
        settled = {"name": event.name, "strategy": event.strategy, "check_mode": event.check}
        super().__init__(record.keywords | settled, event.play_id, event.name, record.path)
        del self._keywords["vars"]  # a change of those does have an effect
        self.vars = variables
        self._variable_manager = manager
        self._loader = manager._loader

    def __repr__(self) -> str:
        return self._title

    def get_variable_manager(self) -> Any:
        return self._variable_manager

    def get_loader(self) -> Any:
        return self._loader

    def get_vars(self) -> dict[str, Any]:
        return dict(self.vars)

    def get_tasks(self) -> list[list[Task]]:
        return [[Task(record, self) for record in section] for section in ask("tasks", self._number)]


class Role(StandIn):
    _stands_for = role.Role
    _label = "role"

    def __init__(self, record: RoleRecord) -> None:
        self._role_name = record.name
        self._role_path = record.path
        self._role_collection = record.full_name.removesuffix(record.name).rstrip(".") or None
        self._full_name = record.full_name
        self._uuid = str(uuid.uuid5(_RUN, record.path))

    def __repr__(self) -> str:
        return self._full_name

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return self._full_name if include_role_fqcn else self._role_name


class Task(Keyworded):
    _label = "task"
    implicit = False
    no_log: Any
    delegate_to: Any

    def __init__(self, record: TaskRecord, within: Play, *, check: bool = False) -> None:
        self._stands_for = handler.Handler if record.handler else task.Task
        keywords = {("async_val" if name == "async" else name): value for name, value in record.keywords.items()}
        keywords["loop_control"] = SimpleNamespace(
            **_defaults(loop_control.LoopControl) | keywords.get("loop_control", {})
        )
        super().__init__(keywords | {"check_mode": check}, record.id, record.name, record.path)
        self._stands_for = _TASK_CLASSES.get(record.kind, self._stands_for)
        self.is_include = record.kind in _TASK_CLASSES
        self.is_meta = record.kind == "meta"
        self.resolved_action = record.resolved_action
        self._heading = "HANDLER" if record.handler else "TASK"
        self._role = record.role and Role(record.role)
        self._ds = record.written
        self._play = within
        self._loader = within._loader
        self._variable_manager = within._variable_manager

    def __repr__(self) -> str:
        return f"{self._heading}: {self._title}" + (f" ({self.args.get('_raw_params')})" if self.is_meta else "")

    def get_name(self, include_role_fqcn: bool = True) -> str:
        if self._role and not include_role_fqcn:
            return self._title.replace(self._role.get_name(), self._role._role_name, 1)
        return self._title

    def get_ds(self) -> dict[str, Any]:
        return self._ds

    def get_play(self) -> Play:
        return self._play

    def get_variable_manager(self) -> Any:
        return self._variable_manager

    def get_loader(self) -> Any:
        return self._loader


class IncludedFile(StandIn):
    _stands_for = included_file.IncludedFile
    _label = "included_file"

    def __init__(self, event: Included, including: Task, hosts: list[Any]) -> None:
        self._filename = event.name
        self._task = including
        self._hosts = hosts
        self._args: dict[str, Any] = {}
        self._vars = {} if event.label is None else {"_ansible_item_label": event.label}


class Result(StandIn):
    _stands_for = CallbackTaskResult
    _label = "result"
    deprecations = ()  # they come as lines of the log

    def __init__(self, host: Any, of: Task, data: dict[str, Any], status: Status, error: str = "") -> None:
        self.host = self._host = host
        self.task = self._task = of
        self.result = self._result = data
        self.task_name = of.get_name()
        self.exception = _messages.ErrorSummary(event=_messages.Event(msg=error)) if error else None
        texts = data.get("warnings") if isinstance(data.get("warnings"), list) else None
        self.warnings = [_messages.WarningSummary(event=_messages.Event(msg=str(text))) for text in texts or ()]
        self._status = status

    @property
    def task_fields(self) -> dict[str, Any]:
        return self.task.dump_attrs()

    _task_fields = task_fields

    def copy(self) -> Result:
        twin = copy.copy(self)
        twin.result = twin._result = copy.deepcopy(self.result)
        return twin

    def is_changed(self) -> bool:
        return bool(self.result.get("changed"))

    def is_failed(self) -> bool:
        return self._status is Status.FAILED

    def is_skipped(self) -> bool:
        return self._status is Status.SKIPPED

    def is_unreachable(self) -> bool:
        return self._status is Status.UNREACHABLE
