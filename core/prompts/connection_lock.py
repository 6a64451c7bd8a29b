"""The lock that a connection holds while it tries a secret that no host has accepted yet."""

from __future__ import annotations

import errno
import fcntl
import os
import tempfile
import threading
from collections.abc import Callable

from ..runtime import display
from ..runtime.cancellation import Cancellation

# A blocking `lockf` cannot be woken from another thread, so the one thread per process that wants the file polls.
_POLL_SECONDS = 0.03
_LOG_LEVEL = 4


def open_lock_file() -> int:
    """Open the run's lock file. It has no name, so nothing is left behind.

    A worker must never duplicate its descriptor: closing any copy of it drops the process's lock.
    """
    if hasattr(os, "memfd_create"):
        return os.memfd_create("callboard-connection-lock")
    descriptor, path = tempfile.mkstemp(prefix="callboard-lock-")
    os.unlink(path)
    return descriptor


class ConnectionLock:
    """One per process. `lockf` excludes other processes only, so this process's threads take turns first.

    The holder is an owner, not a thread: a connection may take the lock twice, and free it from another thread.
    """

    def __init__(self, descriptor: int, report: Callable[[str, str], None]) -> None:
        self.descriptor = descriptor
        self._report = report
        self._turn = threading.Condition()
        self._owner: object | None = None
        self._depth = 0

    def acquire(self, owner: object, host: str, cancellation: Cancellation) -> None:
        with self._turn:
            if self._owner is owner:
                self._depth += 1
                return
        self._say("waiting", host)
        try:
            self._take_turn(owner, cancellation)
            try:
                while not self._try_file():
                    cancellation.sleep(_POLL_SECONDS)
            except BaseException:
                self._end_turn()
                raise
        except BaseException:
            self._say("released", host)  # so that no front end shows it waiting for ever
            raise
        self._say("acquired", host)

    def release(self, owner: object, host: str) -> None:
        with self._turn:
            if self._owner is not owner:
                raise RuntimeError("the connection lock was released by a connection that does not hold it")
            self._depth -= 1
            if self._depth:
                return
        try:
            self._say("released", host)
        finally:
            fcntl.lockf(self.descriptor, fcntl.LOCK_UN, 1)
            self._end_turn()

    def _take_turn(self, owner: object, cancellation: Cancellation) -> None:
        with cancellation.on_cancel(self._wake), self._turn:
            self._turn.wait_for(lambda: self._owner is None or cancellation.reason is not None)
            cancellation.check()
            self._owner, self._depth = owner, 1

    def _end_turn(self) -> None:
        with self._turn:
            self._owner = None
            self._turn.notify_all()

    def _wake(self) -> None:
        with self._turn:
            self._turn.notify_all()

    def _try_file(self) -> bool:
        try:
            fcntl.lockf(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1)  # the other bytes are the named locks
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EAGAIN):
                raise
            return False
        return True

    def _say(self, state: str, host: str) -> None:
        self._report(state, host)
        display.verbose(_LOG_LEVEL, f"<{host}> connection lock {state}: pid {os.getpid()}")
