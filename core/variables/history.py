"""What each host's variables were at each of its tasks, kept as what it takes to undo each change."""

from __future__ import annotations

import pickle
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ..playbook.model import Task
from ..playbook.play import Play
from .host_state import HostState, Store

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
        for name in names:
            self._undo[host].append((store, name, _bounded(before.get(name, _ABSENT))))

    def play_of(self, host: str) -> Play | None:
        """That of its last task, or else of any host's."""
        numbers = list(self._marks[host]) or list(self._tasks)
        return self._tasks[numbers[-1]][0] if numbers else None

    def at(self, host: str, task_id: int | None, now: HostState) -> tuple[Play, Task, HostState] | None:
        """The host as that task saw it. With no `task_id`, its last task and its present state."""
        marks = self._marks[host]
        if not marks:
            return None
        if task_id is None or task_id not in self._tasks:
            play, task = self._tasks[next(reversed(marks))]
            return play, task, now
        play, task = self._tasks[task_id]
        if task_id not in marks:
            return play, task, now
        then = now
        for store, name, value in reversed(self._undo[host][marks[task_id] :]):
            if store == "overrides":
                continue
            if value is _ABSENT:
                then = then.changed(store, {}, removed=(name,))
            else:
                then = then.changed(store, {name: value})
        return play, task, then


def _bounded(value: Any) -> Any:
    if isinstance(value, dict | list | str) and len(pickle.dumps(value)) > LARGEST_KEPT:
        return NOT_KEPT
    return value
