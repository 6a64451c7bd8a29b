"""The one place that events pass through on their way to the front ends."""

from __future__ import annotations

import threading
from collections.abc import Callable

from ..event_masking import masked
from ..events import Event, Level, Log, Outcome, Output, QuestionAsked


class EventBus:
    """Masks typed answers, drops repeated warnings, and calls the listeners in one order."""

    def __init__(self, *, deprecations: bool, on_crash: Callable[[BaseException], None]) -> None:
        self.listeners: list[Callable[[Event], None]] = []
        self.on_masked: Callable[[Outcome], None] | None = None
        self._deprecations = deprecations
        self._on_crash = on_crash
        self._lock = threading.RLock()
        self._warned: set[str] = set()

    def emit(self, event: Event) -> None:
        # Output comes masked. A question's default is what a front end answers with, so it must stay whole.
        original = event
        if not isinstance(event, Output | QuestionAsked):
            # A playbook may print what it knows. Our own -v lines have no such reason.
            event = masked(event, sensitive=isinstance(event, Log) and event.level is Level.VERBOSE)
        with self._lock:
            if event is not original and isinstance(original, Outcome) and self.on_masked:
                self.on_masked(original)
            if isinstance(event, Log) and not self._is_news(event):
                return
            for listener in tuple(self.listeners):
                try:
                    listener(event)
                except Exception as error:  # A run must not go on unseen.
                    self.listeners.remove(listener)
                    self._on_crash(error)

    def _is_news(self, log: Log) -> bool:
        if log.level not in (Level.WARNING, Level.DEPRECATION):
            return True
        if log.text in self._warned or (log.level is Level.DEPRECATION and not self._deprecations):
            return False
        self._warned.add(log.text)
        return True
