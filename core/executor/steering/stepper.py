"""--step: the operator is asked before each task."""

from __future__ import annotations

from collections.abc import Callable

from ...errors import UnansweredError
from ...questions import Question, QuestionKind


class Stepper:
    def __init__(self, enabled: bool, ask: Callable[[Question], str], can_ask: bool) -> None:
        self._enabled = enabled
        self._ask = ask
        self._can_ask = can_ask

    def allows(self, title: str, host: str = "") -> bool:
        if not self._enabled:
            return True
        words = f"Perform task: {title}" + (f" on {host}" if host else "")
        try:
            answer = self._ask(
                Question(QuestionKind.STEP, words=words, hidden=False, choices=("yes", "no", "continue"))
            )
        except UnansweredError:
            if not self._can_ask:
                raise
            return False
        self._enabled = answer != "continue"
        return answer != "no"
