"""Asks the run about variables on a thread of its own, since a template may take as long as it likes."""

from __future__ import annotations

import threading
from collections.abc import Callable

from ...core.commands import VariableReport
from ...core.errors import CallboardError
from ...core.run import Run
from .records import JobRecord

_Key = tuple[object, ...]
_REMEMBERED = 64
_AT_ONCE = 3  # more than one, so that a lookup that hangs does not end all inspection


class VariableQueries:
    """Each method gives None until its answer is there; `revision` then changes. Callers just ask again."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._lock = threading.Lock()
        self._answers: dict[_Key, VariableReport] = {}
        self._pending: set[_Key] = set()
        self.revision = 0

    def names(self, job: JobRecord) -> VariableReport | None:
        def ask() -> VariableReport:
            return VariableReport(sorted(self._run.variable_names(job.host, job.task_id), key=_own_names_first))

        return self._get((job, job.state), ask)

    def describe(self, job: JobRecord, name: str, reveal: bool) -> VariableReport | None:
        return self._get(
            (job, job.state, "variable", name, reveal),
            lambda: self._run.describe_variable(job.host, job.task_id, name, reveal=reveal),
        )

    def evaluate(self, job: JobRecord, expression: str, reveal: bool) -> VariableReport | None:
        return self._get(
            (job, job.state, "expression", expression, reveal),
            lambda: self._run.evaluate(job.host, job.task_id, expression, reveal=reveal),
        )

    def forget(self) -> None:
        with self._lock:
            self._answers.clear()
            self.revision += 1

    def _get(self, key: _Key, ask: Callable[[], VariableReport]) -> VariableReport | None:
        with self._lock:
            if key not in self._answers and key not in self._pending and len(self._pending) < _AT_ONCE:
                self._pending.add(key)
                threading.Thread(target=self._answer, args=(key, ask), name="variable query", daemon=True).start()
            return self._answers.get(key)

    def _answer(self, key: _Key, ask: Callable[[], VariableReport]) -> None:
        try:
            report = ask()
        except CallboardError as error:
            report = VariableReport(error=str(error))
        except Exception as error:  # a thread's boundary: the operator gets a message and the run goes on
            report = VariableReport(error=f"{type(error).__name__}: {error}")
        with self._lock:
            self._pending.discard(key)
            self._answers[key] = report
            if len(self._answers) > _REMEMBERED:
                del self._answers[next(iter(self._answers))]
            self.revision += 1


def _own_names_first(name: str) -> tuple[bool, str]:
    supplied = ("ansible_", "inventory_", "playbook_dir", "play_hosts", "role_", "group_names", "groups", "hostvars")
    return name.startswith(supplied), name.lower()
