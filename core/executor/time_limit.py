"""The `timeout` keyword."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..cancellation import Cancellation
from ..current import current
from ..errors import CallboardError, CancelledError
from ..plugin_api.action import Result

if TYPE_CHECKING:
    from .task_context import RunningTask

_LONGEST = 100_000_000
_GRACE_SECONDS = 3
_TICK_SECONDS = 0.25


class TimedOutError(CallboardError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Timed out after {seconds} second(s).")
        self.seconds = seconds

    def as_result(self) -> Result:
        return super().as_result() | {"timedout": {"frame": "The task was still running.", "period": self.seconds}}


@contextmanager
def time_limit(context: RunningTask, seconds: int, abandon: Callable[[str], None]) -> Iterator[None]:
    """Raises TimedOutError. `abandon` is called if the task does not heed its cancellation."""
    if not 0 < seconds <= _LONGEST:
        raise CallboardError(f"Timeout {seconds} is invalid, it must be between 0 and {_LONGEST}.", context.origin)
    error, outer, inner, done = TimedOutError(seconds), context.cancellation, Cancellation(), threading.Event()

    def watch() -> None:
        left = float(seconds)
        while left > 0:
            if done.wait(_TICK_SECONDS):
                return
            # The time that a person takes over a password is not the task's.
            left -= 0 if inner.open_questions and not context.asking else _TICK_SECONDS
        inner.cancel(error.message)
        if not done.wait(_GRACE_SECONDS):
            abandon(error.message)

    context.cancellation = current.cancellation = inner
    threading.Thread(target=watch, name="timeout", daemon=True).start()
    try:
        with outer.on_cancel(lambda: inner.cancel(outer.reason or "")):
            yield
    except CancelledError:
        outer.check()
        raise error from None
    finally:
        done.set()
        context.cancellation = current.cancellation = outer
