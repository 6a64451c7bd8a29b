"""The time limit on one request to a network device."""

from __future__ import annotations

import faulthandler
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager


class CommandTimeoutError(Exception):
    pass


class CommandClock:
    """SIGALRM interrupts the plugin. If it is stuck in a C library or carries on, the process exits later."""

    def __init__(self) -> None:
        self.ran_out = False
        self._seconds = 0
        self._grace = 0
        self._started = 0.0

    @contextmanager
    def limit(self, seconds: int, grace: int) -> Iterator[None]:
        self._seconds, self._grace = seconds, grace
        self._start()
        try:
            yield
        finally:
            self._stop()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """For while a person is asked. The time then starts afresh."""
        self._stop()
        try:
            yield
        finally:
            self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        if self._seconds:
            signal.signal(signal.SIGALRM, self._give_up)
            signal.alarm(self._seconds)
            faulthandler.dump_traceback_later(self._seconds + self._grace, exit=True, file=2)

    def _stop(self) -> None:
        signal.alarm(0)
        faulthandler.cancel_dump_traceback_later()
        # By the time, since some plugins put a handler of their own in the place of ours.
        self.ran_out |= 0 < self._seconds <= time.monotonic() - self._started

    def _give_up(self, *_: object) -> None:
        raise CommandTimeoutError(f"command timeout triggered, timeout value is {self._seconds} secs.")
