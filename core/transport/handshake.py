"""The wait between starting a program and its first word, during which it may ask for passwords."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from typing import TypeVar

from ..agent.bootstrap import SHELL_STARTED, Greeting, Interpreter, find_greeting, noise_in
from ..agent.link import ending_error
from ..agent.remote import frames
from ..agent.stream import ENDINGS, QUIET, Stream, exit_code
from ..errors import CallboardError, LimitError
from ..questions import Attempt, Question, Verdict
from .plugins import Caller

T = TypeVar("T")

NOISE_LIMIT = 1 << 20
_LONG_WAIT_SECONDS = 0.5
_FEEDBACK = re.compile(rb"\A(?:\*|\x08 ?|\x1b\[\d*[DK])+")  # asterisks, and what erases them


class EndedError(Exception):
    """The program exited during the handshake. `rc` is None if we ended it for taking too long."""

    def __init__(self, rc: int | None, output: str, *, in_shell: bool) -> None:
        self.rc = rc
        self.output = output
        self.in_shell = in_shell  # the login or become had succeeded


def python_failure(ended: EndedError) -> CallboardError:
    how = "did not answer in time" if ended.rc is None else f"exited with {ended.rc}"
    return CallboardError(f"The Python interpreter failed to start: it {how}. {ended.output}".strip())


def without_feedback(output: bytes) -> bytes:
    """What follows an answer, less the asterisks that sudo may echo, which give away its length."""
    return _FEEDBACK.sub(b"", output)


class RestartError(Exception):
    """Start the program again: it gave up on a prompt, or rejected an answer and will take no other."""

    def __init__(self, *, gave_up: bool = False) -> None:
        self.gave_up = gave_up


class Prompter:
    """Answers the prompts of one start of one program. This base answers none."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.pending: list[tuple[Question, Attempt]] = []
        self.carried: dict[Question, Attempt] = {}  # unjudged since the program's last start, to be given again
        self.answers = 0
        self.last_answer = ""
        self.waited = False  # for a person or the lock, maybe longer than the other side did

    def on_event(self, stream: Stream, kind: int, body: bytes) -> None:
        return

    def quiet_seconds(self) -> float | None:
        """How soon `on_event` wants to be told that all is QUIET."""
        return None

    def obtain(self, question: Question, preset: str | None = None) -> str:
        began = time.monotonic()
        attempt = self.carried.pop(question, None) or self.caller.credentials.obtain(question, preset)
        self.pending.append((question, attempt))
        self.answers += 1
        self.last_answer = attempt.value
        if time.monotonic() - began > _LONG_WAIT_SECONDS:
            self.waited = True
        return attempt.value

    def judge(self, verdict: Verdict, which: Callable[[Question], bool] = lambda question: True) -> bool:
        """Report a verdict on the pending answers to these questions. Returns whether there were any."""
        chosen = [entry for entry in self.pending if which(entry[0])]
        self.pending = [entry for entry in self.pending if not which(entry[0])]
        for _, attempt in chosen:
            attempt.report(verdict)
        return bool(chosen)

    def judge_repetition(self, is_repeated: Callable[[Question], bool]) -> bool:
        """If a question comes again, what was answered before it has passed, and the rest has failed together."""
        questions = [asked for asked, _ in self.pending]
        first = next((index for index, asked in enumerate(questions) if is_repeated(asked)), None)
        if first is None:
            return False
        self.judge(Verdict.ACCEPTED, lambda asked: asked in questions[:first])
        return self.judge(Verdict.REJECTED)


class Handshake:
    def __init__(self, stream: Stream, prompter: Prompter) -> None:
        self.stream = stream
        self.stdout = bytearray()
        self.stderr = bytearray()  # with what came on the terminal
        self._prompter = prompter
        self._in_shell = False
        # The lengths of the two when the last prompt was answered.
        self._stdout_start = 0
        self._stderr_start = 0

    @property
    def needed_answer(self) -> bool:
        return self._prompter.answers > 0

    def after_prompts(self) -> tuple[bytes, bytes]:
        """Of stdout and stderr."""
        stdout = bytes(self.stdout[self._stdout_start :])
        stderr = bytes(self.stderr[self._stderr_start :])
        if self._stdout_start:
            stdout = self._without_echo(stdout)
        if self._stderr_start:
            stderr = self._without_echo(stderr).lstrip(b"\r\n")  # the end of the prompt's line
        return stdout, stderr

    def greeting(self, interpreter: Interpreter) -> Greeting:
        return self.until(lambda: find_greeting(self.stdout, interpreter))

    def until(self, done: Callable[[], T | None]) -> T:
        """On any error the program is ended. After EndedError the caller judges what is pending."""
        try:
            result = self._wait(done)
        except EndedError:
            self.stream.kill()
            raise
        except BaseException:
            self.stream.kill()
            self._prompter.judge(Verdict.UNTRIED)
            raise
        self._prompter.judge(Verdict.ACCEPTED)
        return result

    def _without_echo(self, output: bytes) -> bytes:
        """A terminal repeats an answer that comes before the program has turned its echo off."""
        answer = re.escape(self._prompter.last_answer.encode(errors="surrogateescape"))
        return without_feedback(re.sub(rb"\A\s*" + answer + rb"(?=\r*\n)", b"", output))

    def _wait(self, done: Callable[[], T | None]) -> T:
        caller = self._prompter.caller
        answers = 0
        while True:
            quiet_seconds = None if self._in_shell else self._prompter.quiet_seconds()
            kind, body = self.stream.read(caller.cancellation, quiet_seconds or caller.context.silence_timeout)
            if kind == frames.RESULT or (kind == QUIET and not quiet_seconds):
                noises = [noise_in(output) for output in self.after_prompts()]
                output = "\n".join(noise for noise in noises if noise)
                rc = None if kind == QUIET else exit_code(body)
                raise EndedError(rc, output, in_shell=self._in_shell)
            if kind in ENDINGS:
                raise ending_error(self.stream, kind, body)
            if kind == frames.STDOUT:
                self.stdout += body
            else:
                self.stderr += body
            if not self._in_shell and SHELL_STARTED in self.stdout:
                self._in_shell = True
                self._prompter.judge(Verdict.ACCEPTED)
            if (result := done()) is not None:
                return result
            if len(self.stdout) + len(self.stderr) > NOISE_LIMIT:
                raise LimitError(f"What the host prints at login is over the limit of {NOISE_LIMIT >> 20} MiB.")
            if not self._in_shell:
                self._prompter.on_event(self.stream, kind, body)
                if self._prompter.answers > answers:
                    answers = self._prompter.answers
                    self._stdout_start = len(self.stdout)
                    self._stderr_start = len(self.stderr)
