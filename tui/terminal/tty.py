"""The terminal on stdin: its modes, its keys and its title. Prompts go to it even if stdout and stderr do not."""

from __future__ import annotations

import codecs
import fcntl
import os
import re
import select
import termios
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ...core.values.text import clean

ENTER, ESCAPE, TAB = "\n", "\x1b", "\t"
_STDIN = 0
_KEY = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|O.)|\r\n?|.", re.DOTALL)
_SEQUENCE_SECONDS = 0.03  # an arrow key begins like Esc
_MODE_CHECK_SECONDS = 0.5  # after Ctrl-Z and `fg`, the shell has turned the echo back on
_QUIET_SECONDS = 0.1
_LONGEST_DRAIN_SECONDS = 3.0
_MARK_TITLE = "\x1b[22;0t\x1b]2;? callboard is waiting for you\x07"
_RESTORE_TITLE = "\x1b]2;\x07\x1b[23;0t"  # blank, for terminals that keep no stack of titles


class Superseded(Exception):
    """The open question no longer needs an answer, or another must come first."""


class Tty:
    """A lost terminal raises OSError. `wake` and `close` are for any thread; the rest is for one."""

    def __init__(self) -> None:
        self.wanted: Callable[[], bool] = lambda: True
        self.output = _open_for_writing()
        self._woken, self._waker = os.pipe()
        os.set_blocking(self._waker, False)
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._keys: list[str] = []
        self._smart = os.environ.get("TERM", "dumb") != "dumb"
        self._modes = threading.Lock()
        self._saved: list[Any] | None = None
        self._closed = False
        self._mid_line = False

    @property
    def width(self) -> int:
        return os.get_terminal_size(self.output).columns or 80

    def say(self, text: str) -> None:
        """Show untrusted text as whole lines."""
        self.end_line()
        self.write(clean(text) + "\n")

    def write(self, text: str) -> None:
        data = text.encode(errors="replace")
        self._mid_line = not text.endswith("\n")
        while data:
            data = data[os.write(self.output, data) :]

    def end_line(self) -> None:
        if self._mid_line:
            self.write("\n")

    @contextmanager
    def question(self) -> Iterator[None]:
        """Ring and mark the title. What was typed before the question could be read is not its answer."""
        self._silence()
        self.drain(_QUIET_SECONDS)
        self.write("\a" + (_MARK_TITLE if self._smart else ""))
        self._mid_line = False
        try:
            yield
        finally:
            with suppress(OSError):
                self.end_line()
                self.write(_RESTORE_TITLE if self._smart else "")
                self._mid_line = False

    def drain(self, quiet: float) -> None:
        """Drop keys until none has come for `quiet` seconds."""
        deadline = time.monotonic() + _LONGEST_DRAIN_SECONDS
        while time.monotonic() < deadline and select.select([_STDIN], [], [], quiet)[0]:
            self._read()
        self._keys.clear()

    def key(self) -> str | None:
        """The next key, or None after a moment or a `wake`. Raises Superseded."""
        if not self.wanted():
            raise Superseded
        if not self._keys:
            self._silence()
            if self._wait([_STDIN], _MODE_CHECK_SECONDS):
                text = self._read()
                if text.endswith(ESCAPE) and select.select([_STDIN], [], [], _SEQUENCE_SECONDS)[0]:
                    text += self._read()
                self._keys = [ENTER if key[0] == "\r" else key for key in reversed(_KEY.findall(text))]
        return self._keys.pop() if self._keys else None

    def choose(self, prompt: str, keys: str) -> str:
        """Wait for one of these keys."""
        self.end_line()
        self.write(clean(prompt))
        while (key := self.key()) is None or len(key) > 1 or key.lower() not in keys:
            pass
        self.write(f"{key if key.isprintable() else ''}\n")
        return key.lower()

    def idle(self, seconds: float | None) -> None:
        self._wait([], seconds)

    def wake(self) -> None:
        with self._modes, suppress(BlockingIOError):
            if not self._closed:
                os.write(self._waker, b"!")

    def restore(self) -> None:
        """Put the modes back, and drop unread keys: the shell must not get the rest of a password."""
        with self._modes, suppress(termios.error):
            saved, self._saved = self._saved, None
            if saved:
                termios.tcflush(_STDIN, termios.TCIFLUSH)
                termios.tcsetattr(_STDIN, termios.TCSANOW, saved)

    def close(self, *, in_use: bool = False) -> None:
        with self._modes:
            was_closed, self._closed = self._closed, True
        self.restore()
        if not was_closed and not in_use:
            for descriptor in (self.output, self._woken, self._waker):
                os.close(descriptor)

    def _silence(self) -> None:
        """Read key by key, without echo. Ctrl-C stays a signal."""
        with self._modes:
            if self._closed:
                raise Superseded
            try:
                modes = termios.tcgetattr(_STDIN)
                if self._saved is None or modes[3] & (termios.ECHO | termios.ICANON):
                    self._saved = self._saved or termios.tcgetattr(_STDIN)
                    modes[3] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN)
                    modes[6][termios.VMIN], modes[6][termios.VTIME] = 1, 0
                    termios.tcsetattr(_STDIN, termios.TCSANOW, modes)
            except termios.error as error:
                raise OSError(*error.args) from None

    def _wait(self, descriptors: list[int], seconds: float | None) -> bool:
        poll = select.poll()  # with many hosts, the pipe's number is beyond what `select` takes
        for descriptor in (*descriptors, self._woken):
            poll.register(descriptor, select.POLLIN)
        ready = {descriptor for descriptor, _ in poll.poll(None if seconds is None else seconds * 1000)}
        if self._woken in ready:
            os.read(self._woken, 4096)
        return _STDIN in ready

    def _read(self) -> str:
        if not (data := os.read(_STDIN, 4096)):
            raise OSError("the terminal was closed")
        return self._decoder.decode(data)


def _open_for_writing() -> int:
    # After `su`, the terminal's device belongs to another user and cannot be opened by name.
    if fcntl.fcntl(_STDIN, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDWR:
        return os.dup(_STDIN)
    return os.open(os.ttyname(_STDIN), os.O_WRONLY | os.O_NOCTTY)
