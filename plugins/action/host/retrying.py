"""Time limits on work with a host, and trying it again until it answers."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from ....core import display
from ....core.cancellation import Cancellation
from ....core.errors import CallboardError, CancelledError, UnansweredError
from ....core.plugin_api.action import TaskContext


class OutOfTimeError(CallboardError):
    pass


@contextmanager
def within(context: TaskContext, seconds: float, *, connect_timeout: int | None = None) -> Iterator[TaskContext]:
    """A context whose work is cut short, with OutOfTimeError, when the time is up."""
    bounded: Any = copy.copy(context)
    bounded.cancellation = cancellation = Cancellation()
    options = context.play_context.options
    if connect_timeout and "timeout" in options:
        bounded.play_context = replace(context.play_context, options={**options, "timeout": connect_timeout})
    timer = threading.Timer(seconds, cancellation.cancel, ["The time is up."])
    timer.daemon = True
    try:
        with context.cancellation.on_cancel(lambda: cancellation.cancel("The task was stopped.")):
            timer.start()
            yield bounded
    except CancelledError:
        context.cancellation.check()
        raise OutOfTimeError("Timeout exceeded") from None
    finally:
        timer.cancel()


def until_it_works(
    context: TaskContext,
    attempt: Callable[[TaskContext], None],
    *,
    seconds: int,
    pause: float,
    connect_timeout: int | None,
) -> None:
    """Call `attempt` until it raises no CallboardError. Raises OutOfTimeError, with why the last attempt failed."""
    cause = "the host did not answer"
    try:
        with within(context, max(seconds, 1), connect_timeout=connect_timeout) as bounded:
            while True:
                try:
                    return attempt(bounded)
                except UnansweredError:  # the operator has declined, and must not be asked again every second
                    raise
                except CallboardError as error:
                    cause = str(error)
                    display.verbose(2, f"Not yet: {cause}")
                context.reset_connection()
                bounded.cancellation.sleep(pause)
    except OutOfTimeError:
        raise OutOfTimeError(cause) from None
