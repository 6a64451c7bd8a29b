"""A running program as a series of events, whether it is our own child or runs behind an agent."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from queue import Empty, SimpleQueue

from ..errors import CallboardError
from ..runtime.cancellation import Cancellation
from .remote import frames

# Events are the agent's kinds of frame, and these. A RESULT holds the exit code.
LOST = 100  # the link that carried it is gone; see `error`
QUIET = 101  # nothing came in the time allowed
PROMPTED = 102  # the program has asked a question, by another way than its output
_WAKE = 103

ENDINGS = (*frames.FINAL, LOST)


class Stream(ABC):
    def __init__(self) -> None:
        self.error: CallboardError | None = None
        self.ended = threading.Event()
        self._inbox: SimpleQueue[tuple[int, bytes]] = SimpleQueue()
        self._lock = threading.RLock()
        self._sink: Callable[[int, bytes], None] | None = None
        self._unread = 0

    @abstractmethod
    def write(self, data: bytes, kind: int = frames.INPUT) -> None:
        """Never blocks. `kind` may be TYPED, for the terminal."""

    @abstractmethod
    def close_input(self) -> None: ...

    @abstractmethod
    def kill(self) -> None:
        """End the program. Never blocks."""

    @abstractmethod
    def _consumed(self, amount: int) -> None:
        """Let the sender go on."""

    def read(self, cancellation: Cancellation, seconds: float | None = None) -> tuple[int, bytes]:
        with cancellation.on_cancel(partial(self._inbox.put, (_WAKE, b""))):
            try:
                kind, body = self._inbox.get(timeout=seconds)
            except Empty:
                return QUIET, b""
        cancellation.check()
        if kind not in ENDINGS:
            cost = len(body) + frames.FRAME_COST
            with self._lock:
                self._unread -= cost
            self._consumed(cost)
        return kind, body

    def deliver(self, kind: int, body: bytes) -> None:
        with self._lock:
            sink = self._sink
            if sink is None:
                self._inbox.put((kind, body))
                if kind not in ENDINGS:
                    self._unread += len(body) + frames.FRAME_COST
        if sink:
            sink(kind, body)
        if kind in ENDINGS:
            self.ended.set()

    def attach(self, sink: Callable[[int, bytes], None]) -> None:
        """From now on, hand events to `sink` as they come. It must not block."""
        with self._lock:
            while not self._inbox.empty():
                sink(*self._inbox.get())
            self._sink = sink
            self._unread = 0
        self._consumed(frames.UNMETERED)

    @property
    def unread(self) -> int:
        return self._unread


def exit_code(body: bytes) -> int:
    try:
        return int(body[:12])
    except ValueError:
        return -1
