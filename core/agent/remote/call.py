"""What a function that runs in the agent is given."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from functools import partial

from . import frames
from .agent import Agent
from .processes import Capture, Finished, end_sessions, pump

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator, Mapping, Sequence

    from .messages import RequestHeader

__all__ = ["Call", "Cancelled", "Finished"]

_STREAMS = {"stdout": frames.STDOUT, "stderr": frames.STDERR, "terminal": frames.TERMINAL}


class Cancelled(BaseException):
    """The task was told to stop, or the link closed. Not an `Exception`, so that it passes catch-alls."""


class Call:
    def __init__(self, agent: Agent, request: bytes, write: Callable[[int, bytes], None]) -> None:
        (header_length,) = frames.LENGTH.unpack_from(request)
        end = frames.LENGTH.size + header_length
        header: RequestHeader = json.loads(request[frames.LENGTH.size : end])
        self.function = header["function"]
        self.warm = header["warm"]
        self.even_if_stale = header["even_if_stale"]
        self.args: dict[str, Any] = dict(header["args"])
        self.payload = request[end:]
        self.directory = agent.freshness.directory  # where the agent started
        # Told to end at its prompt, sudo would record a failed attempt.
        self.ends_gently = self.function != frames.TUNNEL
        self.cancelled = False
        self.commands: set[int] = set()  # the sessions of the commands that we are waiting for
        self._handed_over = header["handed_over"]
        self._agent = agent
        self._write = write
        self._changed = threading.Condition()
        self._credit = frames.WINDOW
        self._input: deque[tuple[int, bytes]] = deque()
        self._listener: Callable[[int, bytes], None] | None = None

    @property
    def holds_agent(self) -> bool:
        """The controller lifts a tunnel's window once there is an agent at its other end."""
        return self.function == frames.TUNNEL and self._credit > frames.UNMETERED // 2

    def bundle(self, key: str) -> bytes:
        return self._agent.importer.data[key]

    def upload(self) -> Iterator[bytes]:
        """The call's upload, in pieces. Asking for it costs one more round trip."""
        if not self._handed_over:
            yield from self._receive_upload()
            return
        with open(b"".join(self._receive_upload()), "rb") as file:
            while data := file.read(frames.WINDOW):
                self.check_cancelled()
                yield data

    def _receive_upload(self) -> Iterator[bytes]:
        self._write(frames.WANT_UPLOAD, b"")
        while True:
            with self._changed:
                self._wait_for(lambda: bool(self._input))
                kind, data = self._input.popleft()
            if kind == frames.INPUT_END:
                return
            self._write(frames.CREDIT, frames.AMOUNT.pack(len(data)))
            yield data

    def send(self, data: bytes) -> None:
        """Add to the call's download. It waits while the controller is behind."""
        self._stream(frames.DOWNLOAD, data)

    def emit(self, stream: str, data: bytes) -> None:
        """Show live output of "stdout" or "stderr". It waits while the controller is behind."""
        self._stream(_STREAMS[stream], data)

    def environment(self) -> dict[str, str]:
        """What a fresh login would give now: an agent is replaced when a file that shapes it changes."""
        return dict(os.environ)

    def temp_dir(self) -> str:
        """A private directory, which lasts as long as the agent."""
        return self._agent.scratch.path()

    def staging_dir(self) -> str:
        """Where to make a private directory that a later call needs."""
        return self.temp_dir()

    def handover_dir(self) -> str:
        """Like `temp_dir`, but other users can open a file there if they know its name."""
        path = self._agent.handover.path(for_programs=False)
        os.chmod(path, 0o711)
        return path

    def is_stale(self) -> bool:
        """Whether the next task would get a new agent."""
        return self._agent.freshness.is_stale()

    def check_cancelled(self) -> None:
        if self.cancelled:
            raise Cancelled

    def run(
        self,
        argv: Sequence[str | bytes],
        *,
        env: Mapping[str, str] | None = None,
        cwd: str | None = None,
        stdin: bytes | None = None,
        executable: str | None = None,
        live: bool = True,
    ) -> Finished:
        """Run a command in a session of its own. `env` is its whole environment. Raises OSError if it cannot start."""
        self.check_cancelled()
        stdout = Capture(partial(self.emit, "stdout") if live else None)
        stderr = Capture(partial(self.emit, "stderr") if live else None)
        source = subprocess.DEVNULL
        feed = None
        if stdin is not None:
            source, feed = os.pipe()
        try:
            process = subprocess.Popen(
                argv,
                executable=executable,
                env=env,
                cwd=cwd,
                bufsize=0,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        finally:
            if feed is not None:
                os.close(source)  # if nothing started, the feeder meets a closed pipe and ends
                threading.Thread(target=_feed, args=(feed, stdin), daemon=True).start()
        assert process.stdout and process.stderr
        with process.stdout, process.stderr:
            rc = self.supervise(process, {process.stdout.fileno(): stdout.add, process.stderr.fileno(): stderr.add})
        return Finished(rc, bytes(stdout.kept), bytes(stderr.kept), stdout.truncated or stderr.truncated)

    def supervise(
        self, process: subprocess.Popen[bytes], sinks: Mapping[int, Callable[[bytes], None]], endless: int | None = None
    ) -> int:
        """Read a session leader's output until it is over. It is ended if the call is."""
        self._track(process.pid, running=True)
        try:
            rc = pump(process, sinks, self.check_cancelled, endless)
            self.check_cancelled()
            return rc
        except BaseException:
            end_sessions([process.pid], gently=self.ends_gently)
            process.poll()
            raise
        finally:
            self._track(process.pid, running=False)

    def detach(self) -> None:
        """Cut a fork of this call off from the link, to live on as an async job. Its output then goes nowhere."""
        self._write = lambda kind, body: None
        self._changed = threading.Condition()
        self._credit = frames.UNMETERED

    def cancel(self) -> None:
        """Stop the call, and end the commands that it is waiting for. Takes up to a second."""
        self.receive(frames.CANCEL, b"")
        end_sessions(self.commands.copy(), gently=self.ends_gently)

    def listen(self, listener: Callable[[int, bytes], None]) -> None:
        """Have input handed over as it comes. The listener must not block."""
        with self._changed:
            self._listener = listener
            while self._input:
                listener(*self._input.popleft())

    def receive(self, kind: int, body: bytes) -> None:
        with self._changed:
            if kind == frames.CANCEL:
                self.cancelled = True
            elif kind == frames.CREDIT:
                self._credit += frames.AMOUNT.unpack(body)[0]
            elif self._listener:
                self._listener(kind, body)
            else:
                self._input.append((kind, body))
            self._changed.notify_all()

    def outcome(self) -> tuple[int, bytes]:
        """Run the function, and give the frame that ends the call."""
        try:
            if self._handed_over and self.payload:
                with open(self.payload, "rb") as file:
                    self.payload = file.read()
            function = resolve(self.function)
            body = json.dumps(function(self), separators=(",", ":")).encode()
        except BaseException as error:
            return frames.FAILURE, describe_failure(error)
        if len(body) > frames.LARGEST_RESULT:
            return frames.FAILURE, b"The result is over the limit of %d MiB." % (frames.LARGEST_RESULT >> 20)
        return frames.RESULT, body

    def _stream(self, kind: int, data: bytes) -> None:
        for start in range(0, len(data), frames.CHUNK):
            piece = data[start : start + frames.CHUNK]
            with self._changed:
                self._wait_for(lambda: self._credit > 0)
                self._credit -= len(piece) + frames.FRAME_COST
            self._write(kind, piece)

    def _wait_for(self, condition: Callable[[], bool]) -> None:
        while not self.cancelled and not condition():
            self._await_frame()
        self.check_cancelled()

    def _await_frame(self) -> None:
        self._changed.wait()

    def _track(self, session: int, *, running: bool) -> None:
        if running:
            self.commands.add(session)
        else:
            self.commands.discard(session)


def resolve(function: str) -> Callable[[Call], object]:
    module, _, name = function.partition(":")
    __import__(module)
    found: Callable[[Call], object] = getattr(sys.modules[module], name)
    return found


def describe_failure(error: BaseException) -> bytes:
    """The message, a NUL, and the traceback, which is shown only with -vvv."""
    if isinstance(error, Cancelled):
        return b"The agent on the host was told to stop."
    import traceback  # slow to load, and most agents never need it

    message = f"{type(error).__name__}: {error}"[:8000]
    trace = "".join(traceback.format_tb(error.__traceback__))[-8000:]
    return f"{message}\0{trace}".encode("utf-8", "replace")


def _feed(descriptor: int, data: bytes) -> None:
    with suppress(OSError):  # a command need not read its input
        frames.write_all(descriptor, data)
    os.close(descriptor)
