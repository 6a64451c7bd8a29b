"""Cuts work short when its time is up."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import CallboardError, CancelledError
from .cancellation import GRACE_SECONDS, Cancellation
from .current import current
from .interruption import Interruptible

_TICK_SECONDS = 0.25
_UNWIND_SECONDS = 1


class TimedOutError(CallboardError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"Timed out after {seconds} second(s).")
        self.seconds = seconds

    def as_result(self) -> dict[str, Any]:
        return super().as_result() | {"timedout": {"frame": "The task was still running.", "period": self.seconds}}


@contextmanager
def time_limit(
    outer: Cancellation, seconds: float, on_ignored: Callable[[str], None] | None = None
) -> Iterator[Cancellation]:
    """Gives the cancellation for the work to heed, and raises TimedOutError when the time is up.

    Time at a password prompt does not count. With `on_ignored`, work that does not stop is interrupted. If even that
    fails, it is called, on another thread.
    """
    error = TimedOutError(seconds)
    inner = Cancellation(timed_by=outer)
    done = threading.Event()
    work = Interruptible()

    def watch() -> None:
        left = seconds
        while left > 0:
            if done.wait(_TICK_SECONDS):
                return
            if not inner.open_questions:
                left -= _TICK_SECONDS
        inner.cancel(error.message)
        if on_ignored and not done.wait(GRACE_SECONDS):
            work.interrupt()
            if not done.wait(_UNWIND_SECONDS):
                on_ignored(error.message)

    before = current.cancellation
    current.cancellation = inner
    threading.Thread(target=watch, name="timeout", daemon=True).start()
    try:
        with inner.following(outer), work:
            yield inner
    except CancelledError:
        outer.check()
        raise error from None
    finally:
        done.set()
        current.cancellation = before
