"""Writes in batches from a thread of its own, so that a listener pays for no system call."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")

MAX_PENDING_BYTES = 8 * 2**20
_GATHER_SECONDS = 0.02


class Batcher(Generic[Item]):
    """Items reach `write` in order, and at once unless a batch was just written. `write` must not raise."""

    def __init__(self, write: Callable[[list[Item]], None], name: str) -> None:
        self._write = write
        self._name = name
        self._pending: list[Item] = []
        self._size = 0
        self._held = 0
        self._adding = threading.Lock()
        self._writing = threading.Lock()
        self._wanted = threading.Event()
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None  # started on first use, since the nursery forks before that

    def add(self, item: Item, size: int) -> None:
        with self._adding:
            self._pending.append(item)
            self._size += size
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name=self._name, daemon=True)
                self._thread.start()
        if self._size > MAX_PENDING_BYTES or self._closed.is_set():
            self.flush()  # a slow reader slows the run, and does not fill the memory
        elif not self._wanted.is_set():
            self._wanted.set()

    def flush(self, *, unless_held: bool = False) -> None:
        with self._writing:
            with self._adding:
                if unless_held and self._held:
                    return
                batch, self._pending, self._size = self._pending, [], 0
            if batch:
                self._write(batch)

    def hold(self) -> None:
        """Write what is pending, and then nothing until `release`, unless MAX_PENDING_BYTES pile up."""
        with self._adding:
            self._held += 1
        self.flush()

    def release(self) -> None:
        with self._adding:
            self._held -= 1
        self._wanted.set()

    def close(self) -> None:
        self._closed.set()
        self._wanted.set()
        self.flush()

    def _serve(self) -> None:
        while self._wanted.wait() and not self._closed.is_set():
            self._wanted.clear()
            self.flush(unless_held=True)
            if self._closed.wait(_GATHER_SECONDS):
                return
