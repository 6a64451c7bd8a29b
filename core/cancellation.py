"""How a running task is told to stop: by its timeout, by the operator or by the end of the run."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .errors import CancelledError


class Cancellation:
    """Whatever blocks inside a task must wake through `on_cancel` or `sleep`, then call `check`."""

    def __init__(self) -> None:
        self.reason: str | None = None
        self.open_questions = 0
        self._lock = threading.Lock()
        self._callbacks: list[Callable[[], object]] = []

    def cancel(self, reason: str) -> None:
        with self._lock:
            if self.reason is not None:
                return
            self.reason = reason
            callbacks = list(self._callbacks)
        for callback in callbacks:
            callback()

    def check(self) -> None:
        if self.reason is not None:
            raise CancelledError(self.reason)

    @contextmanager
    def on_cancel(self, callback: Callable[[], object]) -> Iterator[None]:
        """Call `callback`, from the cancelling thread, if the task is cancelled meanwhile. It must not block."""
        with self._lock:
            self.check()
            self._callbacks.append(callback)
        try:
            yield
        finally:
            with self._lock:
                self._callbacks.remove(callback)

    def sleep(self, seconds: float) -> None:
        woken = threading.Event()
        with self.on_cancel(woken.set):
            woken.wait(seconds)
        self.check()
