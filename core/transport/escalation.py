"""The conversation with sudo, su or doas."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable
from typing import TypeVar

from ..agent.remote import frames
from ..agent.stream import QUIET, Stream
from ..errors import CallboardError
from ..questions import Question, QuestionKind, Verdict
from ..runtime import display
from .expiry import EXPIRED, EXPIRED_HINT, demands_new_password
from .handshake import EndedError, Handshake, Prompter, RestartError, without_feedback
from .plugins import Become, Caller

T = TypeVar("T")

_PROMPT_ENDINGS = (":", "：", "?")
_LONGEST_WORDS = 1000
_PROMPT_SECONDS = 0.5  # an unfinished line that we do not know is a prompt if nothing follows it for this long
_NOT_PERMITTED = re.compile(r"not in the sudoers|is not allowed to|may not run|not permitted|I'm afraid I can't")
_NO_FAULT_OF_THE_PASSWORD = re.compile(
    r"not available|account.* (?:expired|locked)|failed to execute|unable to (?:execute|change)|not found", re.I
)
_GAVE_UP = re.compile(r"timed out reading password|no password was provided|sudo(?:-rs)?: timed out")
_DENIED = re.compile(r"sorry|incorrect|authenticat|authoriz|denied", re.I)
_SAME_WORDS = "(This is a second question, not a rejection. The host hides its words; it may want a one-time code.)"


class BecomePrompter(Prompter):
    def __init__(self, become: Become, caller: Caller, *, prompts_on_stdout: bool) -> None:
        super().__init__(caller)
        self._become = become
        self._prompts_on_stdout = prompts_on_stdout
        self._said: dict[int, bytes] = {}  # on each channel since the last answer; the one that spoke last comes last

    def quiet_seconds(self) -> float | None:
        return _PROMPT_SECONDS if self._prompts() else None

    def on_event(self, stream: Stream, kind: int, body: bytes) -> None:
        if kind == QUIET:
            channel, prompt = self._prompts().popitem()
            self._answer(stream, channel, self._host_question(prompt))
            return
        self._said[kind] = (self._said.pop(kind, b"") + body)[-_LONGEST_WORDS:]
        for channel in self._said:
            if question := self._password_question(channel):
                self._answer(stream, channel, question)
                return

    def _text(self, channel: int) -> str:
        said = without_feedback(self._said[channel]) if self.answers else self._said[channel]
        return said.decode(errors="replace")

    def _unfinished_line(self, channel: int) -> str:
        return self._text(channel).rpartition("\n")[2].strip()

    def _messages(self) -> list[str]:
        lines = [line.strip() for channel in self._said for line in self._text(channel).split("\n")[:-1]]
        return [line for line in lines if line]

    def _prompts(self) -> dict[int, str]:
        """By channel, the unfinished lines that look like one. A shell's profile may print such a line on stdout."""
        channels = [channel for channel in self._said if channel != frames.STDOUT or self._prompts_on_stdout]
        lines = {channel: self._unfinished_line(channel) for channel in channels}
        return {channel: line for channel, line in lines.items() if line.endswith(_PROMPT_ENDINGS)}

    def _password_question(self, channel: int) -> Question | None:
        if channel == frames.STDOUT and self.answers and not self._prompts_on_stdout:
            return None  # only BusyBox's su asks there, and it asks once
        owner = self._become.password_owner(self._unfinished_line(channel))
        if owner is None:
            return None
        question = Question(QuestionKind.BECOME, self.caller.context.host, user=owner, method=self._become.name)
        if not self._messages() and any(asked == question for asked, _ in self.pending):
            return None  # a rejection is announced, so this is another question in the password's words
        return question

    def _host_question(self, prompt: str) -> Question:
        context = self.caller.context
        lines = [*self._messages(), self._become.own_words(prompt)]
        if self._become.password_owner(prompt) is not None:
            lines.append(_SAME_WORDS)
        return Question(QuestionKind.HOST_PROMPT, context.host, subject=context.address, words="\n".join(lines))

    def _answer(self, stream: Stream, channel: int, question: Question) -> None:
        context = self.caller.context
        if demands_new_password("\n".join([*self._messages(), question.words])):
            self.judge(Verdict.ACCEPTED)
            message = f"Could not become {context.become_user} with {self._become.name}: {EXPIRED}"
            raise CallboardError(message, hint=EXPIRED_HINT)
        self._said = {}
        self.judge_repetition(lambda asked: _is_same(asked, question))
        preset = context.secrets.get("become_pass") if question.kind is QuestionKind.BECOME else None
        answer = self.obtain(question, preset)
        if stream.ended.is_set():
            if self.waited:
                raise RestartError
            self.judge(Verdict.UNTRIED)
            return
        if "\n" in answer:  # the rest would count as more attempts, or be taken for the agent
            raise CallboardError(f"The {self._become.name} password has a line break in it.")
        kind = frames.TYPED if channel == frames.TERMINAL else frames.INPUT
        stream.write(answer.encode(errors="surrogateescape") + b"\n", kind)


def _is_same(earlier: Question, question: Question) -> bool:
    """What leads up to a host's prompt changes: a lecture, a challenge, "try again"."""
    if earlier.kind is question.kind is QuestionKind.HOST_PROMPT:
        return earlier.words.rpartition("\n")[2] == question.words.rpartition("\n")[2]
    return earlier == question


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
    display.verbose(3, f"<{caller.context.address}> BECOME {become.wrap(caller.context.shell)}")
    command = become.wrap(f"{caller.context.shell} -c {shlex.quote(script)}")  # last: each may have its own prompt
    while True:
        prompter = BecomePrompter(become, caller, prompts_on_stdout=prompts_on_stdout)
        handshake = Handshake(start(command), prompter)
        try:
            return handshake, wait(handshake)
        except RestartError:
            continue
        except EndedError as ended:
            verdict = verdict_of(become, ended)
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


def verdict_of(become: Become, ended: EndedError) -> Verdict:
    """The messages may be in any language, so an exit after a password is a rejection unless we know better."""
    output = ended.output
    if ended.rc is None or _GAVE_UP.search(output) or _NO_FAULT_OF_THE_PASSWORD.search(output):
        return Verdict.UNTRIED
    if _NOT_PERMITTED.search(output):
        return Verdict.ACCEPTED
    is_own_message = re.search(rf"^\S*{re.escape(become.name)}\S*\s?[:：]", output, re.MULTILINE)
    if output and not is_own_message and not _DENIED.search(output):
        return Verdict.UNTRIED  # the become user's shell has failed
    return Verdict.REJECTED
