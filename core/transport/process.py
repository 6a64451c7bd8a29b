"""A child of this process (ssh, docker, a local shell) as a Stream."""

from __future__ import annotations

import errno
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress

from ..agent.remote import frames
from ..agent.remote.processes import end_sessions
from ..agent.remote.terminal import with_terminal
from ..agent.stream import Stream
from ..errors import UnreachableError
from ..runtime.open_files import with_users_limit
from . import guardian

_QUIET_SECONDS = 1.0  # after it has exited, while a daemon of its making holds its pipes
_LINGER_SECONDS = 5.0
_starting = threading.Lock()  # a start needs twice the descriptors for a moment


class Process(Stream):
    """It has its own session, so the terminal's signals miss it. Raises OSError if it cannot start.

    `terminal` gives it a controlling terminal beside its pipes; `terminal_input` makes its stdin a terminal.
    Once a link is attached, `silence` seconds without a byte end it. Unless it `ends_with_input`, as a local
    agent does, the guardian ends it when we die.
    """

    def __init__(
        self,
        argv: Sequence[str],
        *,
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
        terminal: bool = False,
        terminal_input: bool = False,
        silence: float | None = None,
        ends_with_input: bool = False,
    ) -> None:
        super().__init__()
        self._silence = silence
        self._killed = False
        self._terminal_is_input = terminal_input
        self._guarded = not ends_with_input
        self._room = threading.Condition()
        self._outlets: dict[int, frames.Outlet] = {}
        self._sources: dict[int, int] = {}
        if cwd is None and shutil.which(argv[0]) is None:  # behind a launcher, this would be a mere exit code
            number = errno.EACCES if os.path.exists(argv[0]) else errno.ENOENT
            raise OSError(number, os.strerror(number))
        argv = with_users_limit(argv)
        with _starting, ExitStack() as ours, ExitStack() as theirs:
            stdin = self._terminal_input(ours, theirs) if terminal_input else self._pipe(frames.INPUT, ours, theirs)
            stdout = self._pipe(frames.STDOUT, ours, theirs)
            stderr = self._pipe(frames.STDERR, ours, theirs)
            inherited: list[int] = []
            if terminal:
                argv, inherited = with_terminal(argv, self._terminal(ours))
            self._process = subprocess.Popen(
                argv,
                cwd=cwd,
                env=env,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
                pass_fds=inherited,
            )
            self._descriptors = ours.pop_all()
        self.pid = self._process.pid
        if self._guarded:
            guardian.watch(self.pid)
        threading.Thread(target=self._follow, name=f"process {self.pid}", daemon=True).start()

    def write(self, data: bytes, kind: int = frames.INPUT) -> None:
        self._outlets[kind].write(data)

    def close_input(self) -> None:
        if not self._terminal_is_input:  # to close that would be to hang up
            self._outlets[frames.INPUT].close()

    def kill(self) -> None:
        if self.ended.is_set():
            return
        self._killed = True
        with suppress(OSError):
            os.killpg(self.pid, signal.SIGTERM)
        self.close_input()
        self.ignore_output()
        threading.Thread(target=end_sessions, args=([self.pid],), daemon=True).start()

    def ignore_output(self) -> None:
        """Unless a link is reading it. Silence is then no fault."""
        if self._sink is None:
            self._silence = None
            self.attach(lambda kind, body: None)

    def _consumed(self, amount: int) -> None:
        with self._room:
            self._room.notify()

    def _pipe(self, kind: int, ours: ExitStack, theirs: ExitStack) -> int:
        reading, writing = os.pipe()
        if kind == frames.INPUT:
            self._outlets[kind] = frames.Outlet(writing)
            ours.callback(self._outlets[kind].close)
        else:
            self._sources[reading] = kind
            ours.callback(os.close, reading)
        child_end = reading if kind == frames.INPUT else writing
        theirs.callback(os.close, child_end)
        return child_end

    def _terminal_input(self, ours: ExitStack, theirs: ExitStack) -> int:
        master, slave = os.openpty()
        self._outlets[frames.INPUT] = frames.Outlet(master)
        ours.callback(self._outlets[frames.INPUT].close)
        theirs.callback(os.close, slave)
        return slave

    def _terminal(self, ours: ExitStack) -> int:
        master, slave = os.openpty()
        self._outlets[frames.TYPED] = frames.Outlet(master)
        self._sources[master] = frames.TERMINAL
        ours.callback(self._outlets[frames.TYPED].close)
        ours.callback(os.close, slave)
        return slave

    def _follow(self) -> None:
        try:
            self._read_to_end()
        except Exception as error:  # or whoever waits for this process would wait for ever
            self.error = UnreachableError(f"Reading from the connection failed: {error!r}")
            self.kill()
        rc = self._process.wait()
        self._descriptors.close()
        if self._guarded:
            guardian.forget(self.pid)
        self.deliver(frames.RESULT, b"%d" % rc)

    def _read_to_end(self) -> None:
        sources = dict(self._sources)
        deadline = None
        while any(kind != frames.TERMINAL for kind in sources.values()):
            linked = self._sink is not None and frames.STDOUT in sources.values() and not self._killed
            ready = frames.Poller(list(sources)).wait(self._silence if linked else _QUIET_SECONDS)
            for descriptor in ready:
                if not self._pass_on(descriptor):
                    del sources[descriptor]
            if linked and not ready:
                self.error = UnreachableError(f"The host has sent nothing for {self._silence} seconds.")
                self.kill()
            elif not linked and self._process.poll() is not None:
                if deadline is None:
                    deadline = time.monotonic() + _LINGER_SECONDS
                if not ready or time.monotonic() > deadline:
                    return

    def _pass_on(self, descriptor: int) -> bool:
        try:
            data = os.read(descriptor, frames.CHUNK)
        except BlockingIOError:
            return True
        except OSError:
            return False
        if data:
            self.deliver(self._sources[descriptor], data)
            if self.unread > frames.WINDOW:
                with self._room:
                    self._room.wait_for(lambda: self.unread <= frames.WINDOW)
        return bool(data)
