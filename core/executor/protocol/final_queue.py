"""The FinalQueue: one socket for each worker, so a killed worker is an end-of-file and never a lock left held.

A socket's buffer is the bound: a worker that says too much waits in `Sender.send`.
"""

from __future__ import annotations

import pickle
import selectors
import socket
import struct
import threading
from collections.abc import Iterator
from typing import Any

HEADER = struct.Struct("!Q")
_READ_SIZE = 256 * 1024


class Closed:
    """Stands in for a message once a worker's channel has ended."""


class Unreadable:
    def __init__(self, error: Exception) -> None:
        self.error = error


def framed(data: bytes) -> bytes:
    return HEADER.pack(len(data)) + data


def take_frames(buffer: bytearray) -> Iterator[bytes]:
    while len(buffer) >= HEADER.size:
        end = HEADER.size + HEADER.unpack_from(buffer)[0]
        if len(buffer) < end:
            return
        frame = bytes(memoryview(buffer)[HEADER.size : end])
        del buffer[:end]
        yield frame


class Sender:
    """A worker's end."""

    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        self._lock = threading.Lock()

    def send(self, message: object) -> None:
        frame = framed(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        try:
            with self._lock:
                self._channel.sendall(frame)
        except OSError:
            pass  # The parent is gone. The worker's reader sees that too, and ends the process.


class FinalQueue:
    """The parent's end. The results thread is its only reader."""

    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()
        self._wake, self._waker = socket.socketpair()
        self._selector.register(self._wake, selectors.EVENT_READ)
        self._arrivals: list[tuple[int, socket.socket]] = []

    def add(self, worker: int, channel: socket.socket) -> None:
        self._arrivals.append((worker, channel))
        self._waker.send(b".")

    def close(self) -> None:
        self._waker.close()

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        with self._selector, self._wake:
            while True:
                for key, _ in self._selector.select():
                    if key.data is not None:
                        yield from self._read(*key.data)
                    elif not self._wake.recv(1):
                        return
                    else:
                        worker, channel = self._arrivals.pop(0)
                        self._selector.register(channel, selectors.EVENT_READ, (worker, channel, bytearray()))

    def _read(self, worker: int, channel: socket.socket, buffer: bytearray) -> Iterator[tuple[int, Any]]:
        try:
            data = channel.recv(_READ_SIZE)
        except OSError:
            data = b""
        if not data:
            self._selector.unregister(channel)
            yield worker, Closed()
        buffer += data
        for frame in take_frames(buffer):
            try:
                message = pickle.loads(frame)
            except Exception as error:
                message = Unreadable(error)
            yield worker, message
