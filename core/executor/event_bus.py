"""The one place that events pass through on their way to the front ends."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ..events import Event, HostStarted, Level, Log, Output
from ..values import masking

_MASKED_FIELDS = frozenset({"result", "error", "label", "text", "arguments", "delegate", "name", "custom_stats"})


class EventBus:
    """Masks secrets, drops repeated warnings, and calls the listeners in one order."""

    def __init__(self, *, deprecations: bool, on_crash: Callable[[BaseException], None]) -> None:
        self.listeners: list[Callable[[Event], None]] = []
        self._deprecations = deprecations
        self._on_crash = on_crash
        self._lock = threading.RLock()
        self._warned: set[str] = set()
        self._fields: dict[type[Event], tuple[str, ...]] = {HostStarted: (), Output: ()}  # Output comes masked

    def emit(self, event: Event) -> None:
        event = self._masked(event)
        with self._lock:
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

    def _masked(self, event: Event) -> Event:
        kind = type(event)
        if kind not in self._fields:
            self._fields[kind] = tuple(_MASKED_FIELDS.intersection(kind.__struct_fields__))
        changes: dict[str, Any] = {}
        for name in self._fields[kind]:
            if (value := getattr(event, name)) and (masked := masking.mask(value)) is not value:
                changes[name] = masked
        return replace(event, **changes) if changes else event
