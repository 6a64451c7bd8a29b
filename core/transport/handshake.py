"""The wait between starting a program and its first word, during which it may ask for passwords."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

from ..agent.bootstrap import SHELL_STARTED, Greeting, Interpreter, find_greeting, noise_in
from ..agent.link import ending_error
from ..agent.remote import frames
from ..agent.stream import ENDINGS, QUIET, Stream, exit_code
from ..errors import LimitError
from ..questions import Attempt, Question, Verdict
from .plugins import Caller

T = TypeVar("T")

NOISE_LIMIT = 1 << 20
_LONG_WAIT_SECONDS = 0.5


class EndedError(Exception):
    """The program exited during the handshake. `rc` is None if we ended it for taking too long."""

    def __init__(self, rc: int | None, said: str, *, in_shell: bool) -> None:
        self.rc = rc
        self.said = said
        self.in_shell = in_shell  # the login or become had succeeded


class AgainError(Exception):
    """Start the program again: it gave up on a prompt, or rejected an answer and will take no other."""

    def __init__(self, *, gave_up: bool = False) -> None:
        self.gave_up = gave_up


class Prompter:
    """Answers the prompts of one start of one program. This base hears none."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.pending: list[tuple[Question, Attempt]] = []
        self.carried: dict[Question, Attempt] = {}  # unsettled since the program's last start, to be given again
        self.answers = 0
        self.waited = False  # for a person or the lock, maybe longer than the other side did

    def hear(self, stream: Stream, kind: int, body: bytes) -> None:
        return

    def patience(self) -> float | None:
        """How soon `hear` wants to be told that all is QUIET."""
        return None

    def obtain(self, question: Question, preset: str | None = None) -> str:
        began = time.monotonic()
        attempt = self.carried.pop(question, None) or self.caller.credentials.obtain(question, preset)
        self.pending.append((question, attempt))
        self.answers += 1
        self.waited |= time.monotonic() - began > _LONG_WAIT_SECONDS
        return attempt.value

    def settle(self, verdict: Verdict, which: Callable[[Question], bool] = lambda question: True) -> bool:
        """Returns whether there was anything to settle."""
        chosen = [entry for entry in self.pending if which(entry[0])]
        self.pending = [entry for entry in self.pending if not which(entry[0])]
        for _, attempt in chosen:
            attempt.settle(verdict)
        return bool(chosen)


class Handshake:
    def __init__(self, stream: Stream, prompter: Prompter) -> None:
        self.stream = stream
        self.stdout = bytearray()
        self.stderr = bytearray()  # with what came on the terminal
        self._prompter = prompter
        self._in_shell = False
        self._answered_at = (0, 0)  # the lengths of the two when the last prompt was answered

    def after_prompts(self) -> tuple[bytes, bytes]:
        """Of stdout and stderr."""
        stderr = bytes(self.stderr[self._answered_at[1] :])
        return bytes(self.stdout[self._answered_at[0] :]), stderr.lstrip(b"\r\n") if self._answered_at[1] else stderr

    def greeting(self, interpreter: Interpreter) -> Greeting:
        return self.until(lambda: find_greeting(self.stdout, interpreter))

    def until(self, done: Callable[[], T | None]) -> T:
        """On any error the program is ended. After EndedError the caller settles what is pending."""
        try:
            result = self._wait(done)
        except EndedError:
            self.stream.kill()
            raise
        except BaseException:
            self.stream.kill()
            self._prompter.settle(Verdict.UNTRIED)
            raise
        self._prompter.settle(Verdict.ACCEPTED)
        return result

    def _wait(self, done: Callable[[], T | None]) -> T:
        caller = self._prompter.caller
        answers = 0
        while True:
            patience = None if self._in_shell else self._prompter.patience()
            kind, body = self.stream.read(caller.cancellation, patience or caller.context.silence_timeout)
            if kind == frames.RESULT or (kind == QUIET and not patience):
                said = "\n".join(filter(None, map(noise_in, self.after_prompts())))
                raise EndedError(None if kind == QUIET else exit_code(body), said, in_shell=self._in_shell)
            if kind in ENDINGS:
                raise ending_error(self.stream, kind, body)
            (self.stdout if kind == frames.STDOUT else self.stderr).extend(body)
            if not self._in_shell and SHELL_STARTED in self.stdout:
                self._in_shell = True
                self._prompter.settle(Verdict.ACCEPTED)
            if (result := done()) is not None:
                return result
            if len(self.stdout) + len(self.stderr) > NOISE_LIMIT:
                raise LimitError(f"What the host prints at login is over the limit of {NOISE_LIMIT >> 20} MiB.")
            if not self._in_shell:
                self._prompter.hear(self.stream, kind, body)
                if self._prompter.answers > answers:
                    answers, self._answered_at = self._prompter.answers, (len(self.stdout), len(self.stderr))
