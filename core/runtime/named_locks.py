"""Locks by name, which exclude every thread of every worker.

Each is one byte of the run's lock file, whose first byte is the connection lock. So nobody outside the run can take
one, and a worker's death frees its locks.
"""

from __future__ import annotations

import errno
import fcntl
import hashlib
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from .cancellation import Cancellation

# A blocking `lockf` cannot be woken from another thread, so the one thread per process that wants a byte polls.
_FIRST_POLL_SECONDS = 0.001
_LONGEST_POLL_SECONDS = 0.02

_turns = threading.Condition()
_taken: set[int] = set()  # by this process's threads, which `lockf` does not tell apart


@contextmanager
def holding(descriptor: int, names: Iterable[str], cancellation: Cancellation) -> Iterator[None]:
    """All take their locks in one order, so none waits for another for ever. The holder must take no more."""
    with ExitStack() as held:
        for offset in sorted(set(map(_offset, names))):
            _take_turn(offset, cancellation)
            held.callback(_end_turn, offset)
            _lock_byte(descriptor, offset, cancellation)
            held.callback(fcntl.lockf, descriptor, fcntl.LOCK_UN, 1, offset)
        yield


def _offset(name: str) -> int:
    digest = hashlib.blake2b(name.encode(errors="surrogatepass"), digest_size=7).digest()
    return 1 + int.from_bytes(digest)


def _take_turn(offset: int, cancellation: Cancellation) -> None:
    with cancellation.on_cancel(_wake), _turns:
        _turns.wait_for(lambda: offset not in _taken or cancellation.reason is not None)
        cancellation.check()
        _taken.add(offset)


def _end_turn(offset: int) -> None:
    with _turns:
        _taken.remove(offset)
        _turns.notify_all()


def _wake() -> None:
    with _turns:
        _turns.notify_all()


def _lock_byte(descriptor: int, offset: int, cancellation: Cancellation) -> None:
    seconds = _FIRST_POLL_SECONDS
    while True:
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, offset)
            return
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EAGAIN):
                raise
        cancellation.sleep(seconds)
        seconds = min(seconds * 2, _LONGEST_POLL_SECONDS)
