"""What each host's variables were at each of its tasks, kept as what it takes to undo each change."""

from __future__ import annotations

import pickle
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from .host_state import HostState, Store

if TYPE_CHECKING:
    from ..playbook.model import Task
    from ..playbook.play import Play

LARGEST_KEPT = 16 * 1024  # bytes of one overwritten value
NOT_KEPT = "(overwritten since, and too large to keep)"
_ABSENT = object()


class History:
    def __init__(self) -> None:
        self._undo: defaultdict[str, list[tuple[Store, str, Any]]] = defaultdict(list)
        self._marks: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._tasks: dict[int, tuple[Play, Task]] = {}

    def note_start(self, host: str, play: Play, task: Task) -> None:
        marks = self._marks[host]
        marks.pop(task.number, None)
        marks[task.number] = len(self._undo[host])
        if task.number not in self._tasks:
            self._tasks[task.number] = play, task

    def note_change(self, host: str, store: Store, before: Mapping[str, Any], names: Iterable[str]) -> None:
        self._undo[host] += [(store, name, _bounded(before[name]) if name in before else _ABSENT) for name in names]

    def at(self, host: str, task_id: int | None, now: HostState) -> tuple[Play, Task, HostState] | None:
        """The host as that task saw it. With no `task_id`, its last task and its present state."""
        marks = self._marks[host]
        if not marks:
            return None
        if task_id is None or task_id not in marks:
            return (*self._tasks.get(task_id or 0, self._tasks[next(reversed(marks))]), now)
        for store, name, value in reversed(self._undo[host][marks[task_id] :]):
            if store != "overrides":
                now = now.changed(store, {}, (name,)) if value is _ABSENT else now.changed(store, {name: value})
        return (*self._tasks[task_id], now)


def _bounded(value: Any) -> Any:
    return NOT_KEPT if isinstance(value, dict | list | str) and len(pickle.dumps(value)) > LARGEST_KEPT else value
