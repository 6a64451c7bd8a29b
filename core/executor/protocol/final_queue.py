"""The FinalQueue: one channel for each worker, so a killed worker is an end-of-file and never a lock left held.

A socket's buffer is the bound: a worker that says too much waits in `Channel.send`.
"""

from __future__ import annotations

import pickle
import selectors
import socket
from collections import deque
from collections.abc import Iterator

from msgspec import Struct

from ...runtime.channel import Channel
from .to_parent import Message


class Closed(Struct):
    """Stands in for a message once a worker's channel has ended."""


class Unreadable(Struct):
    error: Exception


Received = Message | Closed | Unreadable


class FinalQueue:
    """The parent's end. The results thread is its only reader."""

    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()
        self._wake, self._waker = socket.socketpair()
        self._selector.register(self._wake, selectors.EVENT_READ)
        self.is_drained = True  # the reader has dealt with all that came, and waits for more
        self._arrivals: deque[tuple[int, Channel]] = deque()

    def add(self, worker: int, channel: Channel) -> None:
        self._arrivals.append((worker, channel))
        self._waker.send(b".")

    def close(self) -> None:
        self._waker.close()

    def __iter__(self) -> Iterator[tuple[int, Received]]:
        """Each message with its worker's number, until `close`."""
        with self._selector, self._wake:
            while True:
                self.is_drained = True
                ready = self._selector.select()
                self.is_drained = False
                for key, _ in ready:
                    if key.fileobj is not self._wake:
                        worker, channel = key.data
                        yield from ((worker, message) for message in self._read(channel))
                    elif self._wake.recv(1):
                        worker, channel = self._arrivals.popleft()
                        self._selector.register(channel.socket, selectors.EVENT_READ, (worker, channel))
                    else:
                        return

    def _read(self, channel: Channel) -> Iterator[Received]:
        try:
            frames = channel.read_frames()
        except EOFError:
            self._selector.unregister(channel.socket)
            yield Closed()
            return
        for frame in frames:
            try:
                message = pickle.loads(frame)
            except Exception as error:
                message = Unreadable(error)
            yield message
