"""The conversation with sudo, su or doas."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable
from typing import TypeVar

from msgspec import structs

from ..agent.remote import frames
from ..agent.stream import QUIET, Stream
from ..errors import CallboardError
from ..questions import Question, QuestionKind, Verdict
from ..runtime import display
from .handshake import EndedError, Handshake, Prompter, RestartError
from .plugins import Become, Caller

T = TypeVar("T")

_PROMPT_ENDINGS = (":", "：", "?")
_LONGEST_PROMPT = 1000
_PROMPT_SECONDS = 0.5  # an unfinished line that we do not know is a prompt if nothing follows it for this long
_NOT_PERMITTED = re.compile(r"not in the sudoers|is not allowed to|may not run|not permitted|I'm afraid I can't")
_NO_FAULT_OF_THE_PASSWORD = re.compile(
    r"not available|account.* (?:expired|locked)|failed to execute|unable to (?:execute|change)|not found", re.I
)
_GAVE_UP = re.compile(r"timed out reading password|no password was provided")


class BecomePrompter(Prompter):
    def __init__(self, become: Become, caller: Caller, *, prompts_on_stdout: bool) -> None:
        super().__init__(caller)
        self._become = become
        self._channels = {frames.STDERR, frames.TERMINAL}
        if prompts_on_stdout:
            self._channels.add(frames.STDOUT)
        self._line = b""
        self._channel = frames.STDERR

    def quiet_seconds(self) -> float | None:
        return _PROMPT_SECONDS if self._text().endswith(_PROMPT_ENDINGS) else None

    def on_event(self, stream: Stream, kind: int, body: bytes) -> None:
        if kind == QUIET:
            address = self.caller.context.address
            self._answer(stream, Question(QuestionKind.HOST_PROMPT, subject=address, words=self._text()))
        elif kind in self._channels:
            if kind != self._channel:
                self._channel = kind
                self._line = b""
            unfinished = (self._line + body).rpartition(b"\n")[2]
            self._line = unfinished[-_LONGEST_PROMPT:]
            if (owner := self._become.password_owner(self._text())) is not None:
                self._answer(stream, Question(QuestionKind.BECOME, user=owner, method=self._become.name))

    def _text(self) -> str:
        return self._line.decode(errors="replace").strip()

    def _answer(self, stream: Stream, question: Question) -> None:
        context = self.caller.context
        question = structs.replace(question, host=context.host)
        self._line = b""
        if any(asked.kind is question.kind and asked.words == question.words for asked, _ in self.pending):
            self.judge(Verdict.REJECTED)
        preset = context.secrets.get("become_pass") if question.kind is QuestionKind.BECOME else None
        answer = self.obtain(question, preset)
        if stream.ended.is_set():
            if self.waited:
                raise RestartError
            self.judge(Verdict.UNTRIED)
            return
        if "\n" in answer:  # the rest would count as more attempts, or be taken for the agent
            raise CallboardError(f"The {self._become.name} password has a line break in it.")
        channel = frames.TYPED if self._channel == frames.TERMINAL else frames.INPUT
        stream.write(answer.encode(errors="surrogateescape") + b"\n", channel)


def escalate(
    become: Become,
    caller: Caller,
    script: str,
    start: Callable[[str], Stream],
    wait: Callable[[Handshake], T],
    *,
    prompts_on_stdout: bool = False,
) -> tuple[Handshake, T]:
    """Run a shell script, which must first print SHELL_STARTED, as the become user. May raise EndedError."""
    command = become.wrap(f"{caller.context.shell} -c {shlex.quote(script)}")
    display.verbose(3, f"<{caller.context.address}> BECOME {become.wrap(caller.context.shell)}")
    while True:
        prompter = BecomePrompter(become, caller, prompts_on_stdout=prompts_on_stdout)
        handshake = Handshake(start(command), prompter)
        try:
            return handshake, wait(handshake)
        except RestartError:
            continue
        except EndedError as ended:
            verdict = _verdict_of(ended)
            if not prompter.judge(verdict):
                raise
            if verdict is not Verdict.REJECTED and not (prompter.waited and _GAVE_UP.search(ended.output)):
                raise


def become_failure(become: Become, caller: Caller, ended: EndedError) -> CallboardError:
    if ended.rc is None:
        seconds = caller.context.silence_timeout
        return CallboardError(f"Timeout ({seconds}s) waiting for privilege escalation prompt: {ended.output}")
    lines = [line.strip() for line in ended.output.splitlines()]
    output = " ".join(line for line in lines if line and become.password_owner(line) is None)
    output = output or f"exit code {ended.rc}"
    return CallboardError(f"Could not become {caller.context.become_user} with {become.name}: {output}")


def _verdict_of(ended: EndedError) -> Verdict:
    """The messages may be in any language, so an exit after a password is a rejection unless we know better."""
    if ended.rc is None or _GAVE_UP.search(ended.output) or _NO_FAULT_OF_THE_PASSWORD.search(ended.output):
        return Verdict.UNTRIED
    return Verdict.ACCEPTED if _NOT_PERMITTED.search(ended.output) else Verdict.REJECTED
