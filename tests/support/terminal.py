"""Run a command on a real pseudo-terminal, type at it, and read what an operator would see."""

import contextlib
import re
import termios
import time
from pathlib import Path

import pexpect
import pyte

from callboard.core.values.text import clean
from support.cli import CALLBOARD, recap, reset_signals

ENTER = "\r"
ESCAPE = "\x1b"
TAB = "\t"
CTRL_C = "\x03"
CTRL_R = "\x12"
CTRL_U = "\x15"
PATIENCE = 90
KEYS_DROPPED_SECONDS = 0.35  # the screen ignores keys just after a dialog opens or closes


class Terminal:
    """`expect` and `answer` follow plain output in order; `see` and `reply` look at the whole screen."""

    def __init__(self, command, *, cwd, env, columns=140, rows=45):
        env = {"TERM": "xterm-256color"} | env
        program, *args = map(str, command)
        self.child = pexpect.spawn(
            program, args, cwd=str(cwd), env=env, dimensions=(rows, columns), preexec_fn=reset_signals
        )
        self.child.delaybeforesend = None
        self.bytes = b""
        self._screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self._screen)
        self._painted = self._followed = 0
        self._ended = False

    @classmethod
    def callboard(cls, project, *args, prefix=(), **env):
        return cls([*prefix, CALLBOARD, *args], cwd=project.path, env=project.env | env)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.child.close(force=True)

    @property
    def text(self):
        """All that was written, without escape sequences."""
        return clean(self.bytes.decode(errors="replace"))

    @property
    def screen(self):
        self._stream.feed(self.bytes[self._painted :])
        self._painted = len(self.bytes)
        return "\n".join(row.rstrip() for row in self._screen.display).rstrip()

    @property
    def recap(self):
        return recap(self.text)

    @property
    def run_pid(self):
        """Under the screen, the run is the command's only child."""
        return int(Path(f"/proc/{self.child.pid}/task/{self.child.pid}/children").read_text())

    @property
    def is_restored(self):
        """Whether echo and line editing are on."""
        wanted = termios.ECHO | termios.ICANON
        return termios.tcgetattr(self.child.child_fd)[3] & wanted == wanted

    def send(self, keys):
        self.child.send(keys.encode())

    def expect(self, pattern):
        """Wait for output that matches, after the last match. Returns the output up to its end."""
        start = self._followed
        match = self.until(lambda: re.compile(pattern).search(self.text, start), repr(pattern))
        self._followed = match.end()
        return match.string[start : match.end()]

    def answer(self, pattern, keys):
        shown = self.expect(pattern)
        self.send(keys)
        return shown

    def see(self, pattern):
        return self.until(lambda: re.search(pattern, self.screen), repr(pattern))

    def see_no(self, pattern):
        self.until(lambda: not re.search(pattern, self.screen), f"{pattern!r} to go")

    def reply(self, pattern, keys):
        self.see(pattern)
        self.linger(KEYS_DROPPED_SECONDS)
        self.send(keys)

    def linger(self, seconds):
        deadline = time.monotonic() + seconds
        self.until(lambda: self._ended or time.monotonic() > deadline, "time to pass")

    def leave_screen(self):
        self.reply("Finished", "q")
        return self.finish()

    def finish(self):
        """Wait for the end, and return the exit code."""
        self.until(lambda: self._ended, "the end")
        assert "Traceback" not in self.text, self.text
        return self.child.wait()

    def until(self, condition, what="the condition"):
        """Keeps reading meanwhile: a full terminal would stop the program."""
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert not self._ended and time.monotonic() < deadline, f"gave up waiting for {what}:\n{self.screen}"
            self._read()
        return value

    def _read(self):
        try:
            with contextlib.suppress(pexpect.TIMEOUT):
                self.bytes += self.child.read_nonblocking(1 << 16, timeout=0.05)
                for _ in range(50):
                    self.bytes += self.child.read_nonblocking(1 << 16, timeout=0.005)
        except pexpect.EOF:
            self._ended = True
