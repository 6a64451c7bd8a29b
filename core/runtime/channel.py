"""Pickled messages over a socket, between this program's own processes.

What comes from a host is never unpickled: see `core/agent/remote/frames.py`.
"""

from __future__ import annotations

import pickle
import socket
import struct
import threading
from collections import deque
from contextlib import suppress
from typing import Any

from .garbage import count_traffic

_LENGTH = struct.Struct("!Q")
_READ_SIZE = 256 * 1024


def framed(pickled: bytes) -> bytes:
    return _LENGTH.pack(len(pickled)) + pickled


class Channel:
    """Any thread may send. One thread at a time reads."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self._sending = threading.Lock()
        self._buffer = bytearray()
        self._arrived: deque[bytes] = deque()

    def send(self, message: object) -> None:
        """Waits while the socket is full. Raises OSError if the other end has gone."""
        frame = framed(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        with self._sending:
            self.socket.sendall(frame)
        count_traffic(len(frame))

    def receive(self) -> Any:
        """Waits for the next message. Raises EOFError if the other end has gone."""
        while not self._arrived:
            self._arrived.extend(self.read_frames())
        return pickle.loads(self._arrived.popleft())

    def read_frames(self) -> list[bytes]:
        """Read once, and give the messages that are then whole, still pickled. Raises EOFError at the end."""
        try:
            data = self.socket.recv(_READ_SIZE)
        except BlockingIOError:
            return []
        except OSError as error:
            raise EOFError from error
        if not data:
            raise EOFError
        count_traffic(len(data))
        self._buffer += data
        frames = []
        while len(self._buffer) >= _LENGTH.size:
            end = _LENGTH.size + _LENGTH.unpack_from(self._buffer)[0]
            if len(self._buffer) < end:
                break
            frames.append(bytes(memoryview(self._buffer)[_LENGTH.size : end]))
            del self._buffer[:end]
        return frames

    def hang_up(self) -> None:
        """The other end reads to the end of what was sent, and may still answer."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self.socket.close()
