"""The terminal on stdin: its modes and its title. Prompts go to it even if stdout and stderr do not."""

from __future__ import annotations

import fcntl
import os
import select
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tty import CC, LFLAG
from typing import Any

from ...core.values.text import clean

STDIN = 0
_QUIET_SECONDS = 0.1
_LONGEST_DRAIN_SECONDS = 3.0
_BELL = "\a"
_MARK_TITLE = "\x1b[22;0t\x1b]2;? callboard is waiting for you\x07"
_RESTORE_TITLE = "\x1b]2;\x07\x1b[23;0t"  # blank, for terminals that keep no stack of titles


class Superseded(Exception):
    """The open question no longer needs an answer, or another must come first."""


class Tty:
    """A lost terminal raises OSError. `close` is for any thread; the rest is for one."""

    def __init__(self, *, bare: bool = False) -> None:
        self.output = _open_for_writing()
        self.is_bare = bare  # a program may be reading, which knows Ansible's prompts and nothing around them
        self.is_dumb = bare or os.environ.get("TERM", "dumb") == "dumb"
        self._lock = threading.Lock()
        self._saved_modes: list[Any] | None = None
        self._closed = False
        self._mid_line = False

    @property
    def width(self) -> int:
        return os.get_terminal_size(self.output).columns or 80

    def say(self, text: str) -> None:
        """Show untrusted text as whole lines."""
        self.start_line(text)
        self.write("\n")

    def start_line(self, text: str) -> None:
        """Show untrusted text on a new line, and leave the cursor after it."""
        self.end_line()
        self.write(clean(text))

    def end_line(self) -> None:
        if self._mid_line:
            self.write("\n")

    def write(self, text: str) -> None:
        if text:
            self._mid_line = not text.endswith("\n")
            self._send(text)

    @contextmanager
    def question(self) -> Iterator[None]:
        """Ring and mark the title. What was typed before the question could be read is not its answer."""
        self.silence()
        self.drain(_QUIET_SECONDS)
        if not self.is_bare:
            self._send(_BELL if self.is_dumb else _BELL + _MARK_TITLE)
        try:
            yield
        finally:
            with suppress(OSError):
                self.end_line()
                if not self.is_dumb:
                    self._send(_RESTORE_TITLE)

    def drain(self, quiet_seconds: float) -> None:
        """Drop keys until none has come for that long."""
        deadline = time.monotonic() + _LONGEST_DRAIN_SECONDS
        while time.monotonic() < deadline and select.select([STDIN], [], [], quiet_seconds)[0]:
            if not os.read(STDIN, 4096):
                raise OSError("the terminal was closed")

    def silence(self) -> None:
        """Read key by key, without echo. Ctrl-C and Ctrl-Z stay signals."""
        with self._lock:
            if self._closed:
                raise Superseded
            try:
                modes = termios.tcgetattr(STDIN)
                if self._saved_modes is None:
                    self._saved_modes = termios.tcgetattr(STDIN)
                elif not modes[LFLAG] & (termios.ECHO | termios.ICANON):
                    return
                modes[LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN)
                modes[CC][termios.VMIN] = 1
                modes[CC][termios.VTIME] = 0
                termios.tcsetattr(STDIN, termios.TCSANOW, modes)
            except termios.error as error:
                raise OSError(*error.args) from None

    def restore(self) -> None:
        """Put the modes back, and drop unread keys: the shell must not get the rest of a password."""
        with self._lock, suppress(termios.error):
            saved = self._saved_modes
            self._saved_modes = None
            if saved:
                termios.tcflush(STDIN, termios.TCIFLUSH)
                termios.tcsetattr(STDIN, termios.TCSANOW, saved)

    def close(self, *, in_use: bool = False) -> None:
        with self._lock:
            was_closed = self._closed
            self._closed = True
        self.restore()
        if not was_closed and not in_use:
            os.close(self.output)

    def _send(self, text: str) -> None:
        data = text.encode(errors="replace")
        while data:
            data = data[os.write(self.output, data) :]


def _open_for_writing() -> int:
    # After `su`, the terminal's device belongs to another user and cannot be opened by name.
    if fcntl.fcntl(STDIN, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDWR:
        return os.dup(STDIN)
    return os.open(os.ttyname(STDIN), os.O_WRONLY | os.O_NOCTTY)
