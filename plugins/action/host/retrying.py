"""Trying a host again and again until it answers, for reboot and wait_for_connection."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ....core import display
from ....core.cancellation import Cancellation
from ....core.errors import CallboardError, CancelledError, UnansweredError
from ....core.plugin_api.action import TaskContext


class GaveUpError(CallboardError):
    """The message is why the last attempt failed."""


def until_it_works(
    context: TaskContext,
    attempt: Callable[[TaskContext], None],
    *,
    seconds: int,
    pause: float,
    connect_timeout: int | None,
) -> None:
    """Call `attempt` until it raises no CallboardError. One that hangs is cut short when the time is up."""
    bounded = _with_own_limits(context, connect_timeout)
    timer = threading.Timer(max(seconds, 1), bounded.cancellation.cancel, ["The time is up."])
    timer.daemon = True
    cause = "the host did not answer"
    try:
        with context.cancellation.on_cancel(lambda: bounded.cancellation.cancel("The task was stopped.")):
            timer.start()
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
    except CancelledError:
        context.cancellation.check()
        raise GaveUpError(cause) from None
    finally:
        timer.cancel()


def _with_own_limits(context: TaskContext, connect_timeout: int | None) -> TaskContext:
    bounded: Any = copy.copy(context)
    bounded.cancellation = Cancellation()
    options = context.play_context.options
    if connect_timeout and "timeout" in options:
        bounded.play_context = replace(context.play_context, options={**options, "timeout": connect_timeout})
    return bounded  # type: ignore[no-any-return]
