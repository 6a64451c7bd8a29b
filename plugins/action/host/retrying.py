"""Tries work with a host again and again, until the host answers or the time is up."""

from __future__ import annotations

from collections.abc import Callable

from ....core.errors import CallboardError, UnansweredError
from ....core.plugin_api.action import TaskContext
from ....core.runtime import display
from ....core.runtime.time_limit import TimedOutError


class OutOfTimeError(CallboardError):
    pass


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
        with context.time_limited(max(seconds, 1), connect_timeout=connect_timeout) as bounded:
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
    except TimedOutError:
        raise OutOfTimeError(cause) from None
