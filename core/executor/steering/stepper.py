"""--step: the operator is asked before each task."""

from __future__ import annotations

from collections.abc import Callable

from ...errors import UnansweredError
from ...events import TaskInfo
from ...questions import Question, QuestionKind


class Stepper:
    def __init__(self, enabled: bool, ask: Callable[[Question], str], can_ask: bool) -> None:
        self._enabled = enabled
        self._ask = ask
        self._can_ask = can_ask

    def allows(self, task: TaskInfo, host: str = "") -> bool:
        if not self._enabled:
            return True
        words = f"Perform task: {task.name}" + (f" on {host}" if host else "")
        choices = ("yes", "no", "continue")
        question = Question(
            QuestionKind.STEP, words=words, hidden=False, choices=choices, vaulted=bool(task.stored_name)
        )
        try:
            answer = self._ask(question)
        except UnansweredError:
            if not self._can_ask:
                raise
            return False
        self._enabled = answer != "continue"
        return answer != "no"
