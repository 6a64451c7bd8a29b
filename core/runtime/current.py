"""The job that this thread works for, for code too deep to be handed it (a vault value, a warning)."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Protocol

from .cancellation import Cancellation


class Reads:
    """An object of its own, since a job's output and its end may be reported by other threads."""

    vault = False


class _Process(Protocol):
    def close(self) -> None: ...


class _Current(threading.local):
    plugin_process: _Process | None = None  # where the task's third-party plugins run
    environment: Mapping[str, str] = os.environ  # as those plugins have left it

    def __init__(self) -> None:
        self.bind("", Cancellation())

    def bind(self, host: str, cancellation: Cancellation) -> None:
        """From now on this thread works for `host`. Nothing is left of its last job."""
        self.host = host
        self.cancellation = cancellation
        self.no_log = False
        self.rehearsing = False
        self.reads = Reads()
        self.notices: dict[str, list[str]] | None = None  # the warnings and deprecations that go in its result
        self._may_wait = True
        self.end_task()

    def end_task(self) -> None:
        """Ends whatever the task's plugins have kept or changed."""
        if self.plugin_process:
            self.plugin_process.close()
            self.plugin_process = None
            self.environment = os.environ

    @property
    def may_wait(self) -> bool:
        return self._may_wait

    @contextmanager
    def without_waiting(self) -> Iterator[None]:
        """Meanwhile a locked vault raises VaultLockedError, and does not wait for a person."""
        before = self._may_wait
        self._may_wait = False
        try:
            yield
        finally:
            self._may_wait = before


current = _Current()
