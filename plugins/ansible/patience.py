"""Waits for plugins that may never answer."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ...core.errors import UnreachableError
from ...core.runtime.current import current
from ...core.runtime.time_limit import TimedOutError, time_limit
from ...core.settings import Settings
from ...core.transport.play_context import SILENCE

_POLL_SECONDS = 0.05


class SilentPluginError(UnreachableError):
    pass


def silence_timeout(settings: Settings) -> int:
    """For where there is no host, whose variable could set it."""
    written = settings.option((), SILENCE.env) or ""
    return max(1, int(written if written.isdecimal() else str(SILENCE.default)))


@contextmanager
def answer_in_time(who: str, seconds: int) -> Iterator[None]:
    """A fork that is still at work when the time is up is killed."""
    try:
        with time_limit(current.cancellation, seconds):
            yield
    except TimedOutError:
        hint = "If it is only slow, raise CALLBOARD_SILENCE_TIMEOUT."
        raise SilentPluginError(f"{who} has not answered for {seconds} seconds.", hint=hint) from None


@contextmanager
def in_turn(lock: threading.RLock) -> Iterator[None]:
    """Hold a lock whose holder may hang. Waiting for it can be cancelled."""
    while not lock.acquire(timeout=_POLL_SECONDS):
        current.cancellation.check()
    try:
        yield
    finally:
        lock.release()
