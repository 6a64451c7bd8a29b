"""The wire format, for both ends: a header of kind, call number and length, then that many bytes."""

from __future__ import annotations

import os
import select
import struct
import threading
from collections import deque

# From the controller.
CALL = 1  # a length, that much JSON, then the payload
BUNDLE = 2
INPUT = 3  # a piece of an upload, or of a tunnel's stdin
TYPED = 4  # for a tunnel's terminal
INPUT_END = 5
CANCEL = 6
# From either end: the receiver has used up this many bytes, so that many more may be sent.
CREDIT = 7
# From the agent.
STDOUT = 8
STDERR = 9
TERMINAL = 10
DOWNLOAD = 11
WANT_UPLOAD = 12
HEARTBEAT = 13
RESULT = 14
FAILURE = 15
STALE = 16  # the call was not run, because a fresh agent might run it differently
# From an isolated call to the process that forked it.
COMMAND_STARTED = 17
COMMAND_ENDED = 18
PING = 19  # from the controller; a RESULT answers it
HELLO = 20  # an agent's first frame: its machine, a NUL and its working directory
STARTING = 21  # from the forking agent, before it does anything for a call
SPOOLED = 22  # from a host without an agent: the path of a file that holds the rest of the download
STAYING = 23  # from an isolated call, before its result: its process will take another call

FINAL = (RESULT, FAILURE, STALE)
TUNNEL = "callboard_agent.tunnel:run"
PIPE_MARK = 0o1000  # in the mode of a tunnel's stdin; a pipe has no other use for this bit

HEADER = struct.Struct(">BII")
LENGTH = struct.Struct(">I")
AMOUNT = struct.Struct(">Q")

CHUNK = 1 << 16
WINDOW = 1 << 21  # what one call may have in flight, each way
FRAME_COST = 128  # counted on top of a frame's length, so that tiny frames fill the window too
UNMETERED = 1 << 62
LARGEST_RESULT = 1 << 28
OUTPUT_LIMIT = 1 << 24  # kept of each of a command's stdout and stderr


class FrameError(Exception):
    pass


def pack(kind: int, number: int, body: bytes = b"") -> bytes:
    return HEADER.pack(kind, number, len(body)) + body


class Parser:
    """Cuts a byte stream into frames. `limits` gives the longest body of each kind that may come."""

    def __init__(self, limits: dict[int, int] | None = None) -> None:
        self._limits = limits
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[tuple[int, int, bytes]]:
        buffer = self._buffer
        buffer += data
        frames = []
        start = 0
        while len(buffer) - start >= HEADER.size:
            kind, number, length = HEADER.unpack_from(buffer, start)
            if self._limits is not None:
                if kind not in self._limits:
                    raise FrameError(f"it is not a frame, and starts with {bytes(buffer[start : start + 40])!r}")
                if length > self._limits[kind]:
                    raise FrameError(f"a frame of {length} bytes is over the limit of {self._limits[kind]}")
            end = start + HEADER.size + length
            if end > len(buffer):
                break
            with memoryview(buffer) as view:
                frames.append((kind, number, bytes(view[end - length : end])))
            start = end
        del buffer[:start]
        return frames


def write_all(descriptor: int, data: bytes | memoryview) -> None:
    view = memoryview(data)
    while view:
        try:
            written = os.write(descriptor, view)
            view = view[written:]
        except BlockingIOError:
            Poller(readable=[], writable=[descriptor]).wait(None)


class Poller:
    """`select.select` cannot take descriptors above 1,023, and on macOS `poll` cannot take terminals."""

    def __init__(self, readable: list[int], writable: list[int] | None = None) -> None:
        self.readable = readable
        self.writable = writable or []

    def wait(self, seconds: float | None) -> list[int]:
        if max(self.readable + self.writable, default=0) < 1024:
            readable, writable, _ = select.select(self.readable, self.writable, [], seconds)
            return readable + writable
        poll = select.poll()
        for descriptor in {*self.readable, *self.writable}:
            wanted = select.POLLIN if descriptor in self.readable else 0
            if descriptor in self.writable:
                wanted |= select.POLLOUT
            poll.register(descriptor, wanted)
        milliseconds = None if seconds is None else seconds * 1000
        return [descriptor for descriptor, _ in poll.poll(milliseconds)]


class Outlet:
    """Writes in order without ever blocking: what does not fit at once is left to a short-lived thread.

    Write errors are dropped, since whoever reads from the same process sees it end.
    """

    def __init__(self, descriptor: int) -> None:
        os.set_blocking(descriptor, False)
        self._descriptor = descriptor
        self._lock = threading.Lock()
        self._backlog: deque[memoryview] = deque()
        self._closed = False

    def write(self, data: bytes) -> None:
        with self._lock:
            if self._closed:
                return
            if self._backlog:
                self._backlog.append(memoryview(data))
            elif rest := self._write_some(memoryview(data)):
                self._backlog.append(rest)
                threading.Thread(target=self._flush, daemon=True).start()

    def close(self) -> None:
        """Close the descriptor, and drop what is still unwritten."""
        with self._lock:
            if not self._closed and not self._backlog:
                os.close(self._descriptor)
            self._closed = True

    def _write_some(self, view: memoryview) -> memoryview:
        try:
            return view[os.write(self._descriptor, view) :]
        except BlockingIOError:
            return view
        except OSError:
            return view[:0]

    def _flush(self) -> None:
        poller = Poller(readable=[], writable=[self._descriptor])
        while True:
            poller.wait(0.2)
            with self._lock:
                if self._closed:
                    self._backlog.clear()
                    os.close(self._descriptor)
                    return
                if rest := self._write_some(self._backlog.popleft()):
                    self._backlog.appendleft(rest)
                if not self._backlog:
                    return
