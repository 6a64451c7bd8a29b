"""The run's process: one connected screen. Nothing here ever waits for it, but its own threads."""

from __future__ import annotations

import socket
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress

import msgspec

from ...core.journal.format import encode_line
from ...plugins.callback.printer import MIN_WIDTH
from .protocol import ToRun, ToScreen

MOST_UNSENT_BYTES = 8 * 2**20


class Viewer:
    def __init__(self, connection: socket.socket, on_caught_up: Callable[[], None]) -> None:
        self.ssh_agent = ""
        self.width = MIN_WIDTH
        self.missed_news = True  # so it needs the whole board
        self._connection = connection
        self._on_caught_up = on_caught_up
        self._unsent: deque[bytes] = deque()
        self._unsent_bytes = 0
        self._changed = threading.Condition()
        self._closing = False
        self.messages = self._read()
        threading.Thread(target=self._write, name="viewer", daemon=True).start()

    @property
    def is_caught_up(self) -> bool:
        return not self._unsent_bytes

    def send(self, message: ToScreen) -> None:
        self._queue(encode_line(message))

    def send_news(self, line: bytes) -> None:
        self.missed_news |= self._unsent_bytes > MOST_UNSENT_BYTES
        if not self.missed_news:
            self._queue(line)

    def flush(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.is_caught_up, seconds)

    def close(self) -> None:
        """Once all is sent."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()

    def _queue(self, line: bytes) -> None:
        with self._changed:
            self._unsent.append(line)
            self._unsent_bytes += len(line)
            self._changed.notify_all()

    def _read(self) -> Iterator[ToRun]:
        """It ends with the connection, or at a line that is not ours."""
        decoder: msgspec.json.Decoder[ToRun] = msgspec.json.Decoder(ToRun)
        with suppress(OSError, ValueError), self._connection.makefile("rb") as lines:
            yield from map(decoder.decode, lines)

    def _write(self) -> None:
        while line := self._next_line():
            with suppress(OSError):  # the reading thread hears of it too
                self._connection.sendall(line)
            with self._changed:
                self._unsent_bytes -= len(line)
                self._changed.notify_all()
            if self.missed_news and self.is_caught_up:
                self._on_caught_up()
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)
        self._connection.close()

    def _next_line(self) -> bytes:
        with self._changed:
            self._changed.wait_for(lambda: self._unsent or self._closing)
            return self._unsent.popleft() if self._unsent else b""
