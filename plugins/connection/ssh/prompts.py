"""What ssh's prompts mean, and how each answer turned out.

Patterns match from the start of a prompt. ssh puts "(user@host) " before whatever a server words, so a server
cannot pass its prompt off as one for a passphrase or a host key.
"""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Callable

from ....core.agent.remote import frames
from ....core.agent.stream import PROMPTED, QUIET, Stream
from ....core.errors import UnansweredError, UnreachableError
from ....core.questions import Attempt, Question, QuestionKind, Verdict
from ....core.runtime import display
from ....core.transport.expiry import EXPIRED, EXPIRED_HINT, demands_new_password
from ....core.transport.handshake import Prompter, RestartError
from ....core.transport.plugins import Caller
from ....core.transport.process import Process
from .askpass import Prompt
from .hang_up import HangUp
from .lead import Lead

_FROM_SERVER = re.compile(r"\((?P<user>[^\n]*?)@(?P<host>[^@\s]+)\) (?P<words>.*)", re.DOTALL)
_PASSWORD = re.compile(r"(?P<user>[^\n]+)@(?P<host>[^@\s]+)'s password: ")
_PASSWORD_WORDS = re.compile(r"(?:\S+'s |ldap |unix )?password(?: for \S+)? ?:\s*", re.IGNORECASE)
_PASSPHRASE = re.compile(r"Enter (?:passphrase for key|PIN for) '(?P<key>.*)': ?")
_FIDO_PIN = re.compile(r"Enter PIN for \S+ key (?P<key>.*): ?")
# A token's PIN is asked for once, and ssh then goes on to its next key.
_WRONG_PIN = re.compile(rb"signing failed for [^\n]*incorrect passphrase|PKCS#11 login failed: PIN")
_UNUSED_PIN = re.compile(rb"signing failed for [^\n]*\n")
_HOST_KEY = re.compile(
    r"The authenticity of host '(?P<host>\S+)[^\n]*' can't be established.*?"
    r"^(?P<type>\S+) key fingerprint is:? (?P<fingerprint>\S+?)\.?$",
    re.DOTALL | re.MULTILINE,
)
_LOGIN_KINDS = (QuestionKind.SSH_PASSWORD, QuestionKind.HOST_PROMPT)
# ssh moves on silently after a third wrong answer, which would look like a right one.
_MOST_REJECTIONS = 2
_LEAD_SECONDS = 5.0  # a jump host that has asked nothing by then has let us pass, to a host that is slow or down


def classify(text: str, host: str, password_prompt: str | None = None) -> Question:
    if match := _FROM_SERVER.fullmatch(text):
        words = match["words"]
        is_password = _PASSWORD_WORDS.fullmatch(words) or (password_prompt and password_prompt in words)
        kind = QuestionKind.SSH_PASSWORD if is_password else QuestionKind.HOST_PROMPT
        return Question(kind, host, user=match["user"], subject=match["host"], words=words.strip())
    if match := _PASSWORD.fullmatch(text):
        return Question(QuestionKind.SSH_PASSWORD, host, user=match["user"], subject=match["host"])
    if match := _PASSPHRASE.fullmatch(text):
        return Question(QuestionKind.PASSPHRASE, host, subject=match["key"])
    if match := _FIDO_PIN.fullmatch(text):
        return Question(QuestionKind.PASSPHRASE, host, subject=match["key"], method="PIN")
    if match := _HOST_KEY.match(text):
        return Question(
            QuestionKind.HOST_KEY,
            host,
            subject=match["host"],
            method=match["type"],
            fingerprint=match["fingerprint"],
            hidden=False,
        )
    kind = QuestionKind.SSH_PASSWORD if _PASSWORD_WORDS.fullmatch(text) else QuestionKind.HOST_PROMPT
    return Question(kind, host, words=text.strip(), hidden="(yes/no" not in text)


class SshPrompter(Prompter):
    """`is_destination` tells the host itself from a jump host, which must not get its password variable."""

    def __init__(
        self, caller: Caller, is_destination: Callable[[str], bool], lead: Lead, *, has_password_flag: bool
    ) -> None:
        super().__init__(caller)
        self.prompts: deque[Prompt] = deque()
        self.unanswered: UnansweredError | None = None  # a passphrase, after which ssh tried its other keys
        self.hang_up = HangUp(caller.credentials)
        self.for_next_login: dict[Question, Attempt] = {}
        self._is_destination = is_destination
        self._lead = lead
        self._has_password_flag = has_password_flag
        self._rejections = 0
        self._asker = ""
        self._stderr = b""  # since the last prompt

    def quiet_seconds(self) -> float | None:
        is_short = self.caller.context.silence_timeout > _LEAD_SECONDS
        return _LEAD_SECONDS if self._lead.is_held and is_short and not self.pending else None

    def on_event(self, stream: Stream, kind: int, body: bytes) -> None:
        if kind == QUIET:
            self._lead.passed()
        elif kind == frames.STDERR:
            self._stderr = (self._stderr + body)[-2000:]
            self._judge_pin()
        elif kind == PROMPTED:
            self._stderr = b""
            prompt = self.prompts[0]  # it stays there until it is answered, so that an error abandons it
            answers = self.answers
            with self.hang_up.if_slow(stream):
                answer = self._answer(stream, prompt)
            if self.hang_up.happened or (stream.ended.is_set() and self.waited):
                self._keep_for_next_login(has_new_answer=self.answers > answers)
                raise RestartError(gave_up=not self.hang_up.happened)
            prompt.reply(answer)
            self.prompts.popleft()
            if prompt.style == "confirm":
                self.judge(Verdict.ACCEPTED, lambda asked: asked.words == _confirmation(prompt))

    def _keep_for_next_login(self, *, has_new_answer: bool) -> None:
        """A trial keeps the lock meanwhile. A code that was sent is used up."""
        unsent = self.pending[-1][0] if has_new_answer else None
        kept = {
            asked: attempt
            for asked, attempt in self.pending
            if asked is unsent or asked.kind is not QuestionKind.HOST_PROMPT
        }
        self.pending = [(asked, attempt) for asked, attempt in self.pending if asked not in kept]
        self.for_next_login = self.carried | kept

    def _judge_pin(self) -> None:
        if _WRONG_PIN.search(self._stderr):
            if self.judge(Verdict.REJECTED, lambda asked: asked.kind is QuestionKind.PASSPHRASE):
                raise RestartError
        elif _UNUSED_PIN.search(self._stderr):
            self.judge(Verdict.UNTRIED, lambda asked: asked.method == "PIN")

    def _note_asker(self, stream: Stream, prompt: Prompt, question: Question) -> None:
        if prompt.asker != self._asker:  # the jump host has let us in, so the same question is no rejection
            self.judge(Verdict.ACCEPTED)
            self._asker = prompt.asker
        if question.kind is QuestionKind.HOST_PROMPT:
            self.hang_up.is_costly = True
        if not self._lead.is_held:
            return
        if self._is_past_jump_host(stream, prompt, question):
            self._lead.passed()
        elif question.kind is QuestionKind.HOST_PROMPT:
            self._lead.met_code = True

    def _is_past_jump_host(self, stream: Stream, prompt: Prompt, question: Question) -> bool:
        if isinstance(stream, Process) and prompt.asker == str(stream.pid):
            return True
        # Under a wrapper, ssh may have another pid. A name is second best: both hosts may be ports of one address.
        is_wrapped = os.path.basename(self.caller.context.options["ssh_executable"] or "ssh") != "ssh"
        if not is_wrapped or not question.subject or question.kind is QuestionKind.PASSPHRASE:
            return False
        return self._is_destination(question.subject.removeprefix("[").partition("]")[0])

    def _answer(self, stream: Stream, prompt: Prompt) -> str | None:
        context = self.caller.context
        if prompt.style == "none":
            display.info(f"{context.host}: {prompt.text}")
            self.hang_up.is_costly = True
            return None
        if prompt.style == "confirm":
            self.judge(Verdict.ACCEPTED, lambda asked: asked.kind is QuestionKind.PASSPHRASE)
            return self._confirm(prompt)
        question = classify(prompt.text, context.host, context.options["password_prompt"])
        if demands_new_password(question.words):
            self.judge(Verdict.ACCEPTED)
            address = question.subject or context.address
            raise UnreachableError(f"Could not log in to {address}: {EXPIRED}", hint=EXPIRED_HINT)
        self._note_asker(stream, prompt, question)
        self._judge_earlier(question)
        preset = self._preset(question)
        if self.unanswered and not (preset or self._has_password_flag):
            if question.kind is QuestionKind.PASSPHRASE:
                return None
            raise self.unanswered
        try:
            return self.obtain(question, preset)
        except UnansweredError as error:
            if question.kind is not QuestionKind.PASSPHRASE:
                raise
            self.unanswered = error
            return None

    def _confirm(self, prompt: Prompt) -> str | None:
        host = self.caller.context.host
        question = Question(QuestionKind.HOST_PROMPT, host, words=_confirmation(prompt), hidden=False)
        try:
            answer = self.obtain(question)
        except UnansweredError:
            return None
        return "yes" if answer.strip().lower() in ("y", "yes") else None

    def _preset(self, question: Question) -> str | None:
        secrets = self.caller.context.secrets
        if question.kind is QuestionKind.PASSPHRASE and not question.method:
            pin = secrets.get("password") if self.caller.context.options["pkcs11_provider"] else None
            return secrets.get("passphrase") or pin
        if question.kind is QuestionKind.SSH_PASSWORD and "password" in secrets:
            return secrets["password"] if self._is_destination(question.subject) else None
        return None

    def _judge_earlier(self, question: Question) -> None:
        """A server may ask for a password and then a code, and judges them together: so they stay open together."""

        def same_login(asked: Question) -> bool:
            if question.kind in _LOGIN_KINDS:
                return asked.kind in _LOGIN_KINDS and (asked.user, asked.subject) == (question.user, question.subject)
            return asked == question and question.method != "PIN"

        def repeated(asked: Question) -> bool:
            is_password = question.kind is QuestionKind.SSH_PASSWORD
            return same_login(asked) and asked.kind is question.kind and (is_password or asked.words == question.words)

        self.judge(Verdict.ACCEPTED, lambda asked: not same_login(asked))
        if self.judge_repetition(repeated):
            self._rejections += 1
            if self._rejections >= _MOST_REJECTIONS:
                raise RestartError


def _confirmation(prompt: Prompt) -> str:
    return f"{prompt.text} (yes/no)"
