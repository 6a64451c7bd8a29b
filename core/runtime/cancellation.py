"""How a running task is told to stop: by its timeout, by the operator or by the end of the run."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from ..errors import CancelledError

GRACE_SECONDS = 3  # how long cancelled work has to return before it is given up


class Cancellation:
    """Whatever blocks inside a task must wake through `on_cancel` or `sleep`, then call `check`."""

    def __init__(self, timed_by: Cancellation | None = None) -> None:
        self.reason: str | None = None
        self._timed_by = timed_by  # the one around it, whose time limit also stands still during a question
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

    def following(self, outer: Cancellation) -> AbstractContextManager[None]:
        """Meanwhile, cancelling `outer` cancels this too."""
        return outer.on_cancel(lambda: self.cancel(outer.reason or ""))

    @contextmanager
    def question_open(self) -> Iterator[None]:
        """Time limits stand still meanwhile: the time that a person takes over a password is not the task's."""
        self.open_questions += 1
        try:
            with self._timed_by.question_open() if self._timed_by else nullcontext():
                yield
        finally:
            self.open_questions -= 1

    def sleep(self, seconds: float) -> None:
        woken = threading.Event()
        with self.on_cancel(woken.set):
            woken.wait(seconds)
        self.check()
