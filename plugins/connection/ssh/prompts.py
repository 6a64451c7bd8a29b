"""What ssh's prompts mean, and how each answer turned out.

Patterns match from the start of a prompt. ssh puts "(user@host) " before whatever a server words, so a server
cannot pass its prompt off as one for a passphrase or a host key.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable

from ....core.agent.stream import PROMPTED, Stream
from ....core.errors import UnansweredError
from ....core.questions import Question, QuestionKind, Verdict
from ....core.runtime import display
from ....core.transport.handshake import Prompter, RestartError
from ....core.transport.plugins import Caller
from .askpass import Prompt

_FROM_SERVER = re.compile(r"\((?P<user>[^\n]*?)@(?P<host>[^@\s]+)\) (?P<words>.*)", re.DOTALL)
_PASSWORD = re.compile(r"(?P<user>[^\n]+)@(?P<host>[^@\s]+)'s password: ")
_PASSWORD_WORDS = re.compile(r"(?:\S+'s |ldap |unix )?password(?: for \S+)? ?:\s*", re.IGNORECASE)
_PASSPHRASE = re.compile(r"Enter (?:passphrase for key|PIN for) '(?P<key>.*)': ?")
_HOST_KEY = re.compile(
    r"The authenticity of host '(?P<host>\S+)[^\n]*' can't be established.*?"
    r"^(?P<type>\S+) key fingerprint is:? (?P<fingerprint>\S+?)\.?$",
    re.DOTALL | re.MULTILINE,
)
_LOGIN_KINDS = (QuestionKind.SSH_PASSWORD, QuestionKind.HOST_PROMPT)
# ssh moves on silently after a third wrong answer, which would look like a right one.
_MOST_REJECTIONS = 2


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

    def __init__(self, caller: Caller, is_destination: Callable[[str], bool], *, has_password_flag: bool) -> None:
        super().__init__(caller)
        self.prompts: deque[Prompt] = deque()
        self.unanswered: UnansweredError | None = None  # a passphrase, after which ssh tried its other keys
        self._is_destination = is_destination
        self._has_password_flag = has_password_flag
        self._rejections = 0

    def on_event(self, stream: Stream, kind: int, body: bytes) -> None:
        if kind != PROMPTED:
            return
        prompt = self.prompts[0]  # it stays there until it is answered, so that an error abandons it
        prompt.reply(self._answer(stream, prompt))
        self.prompts.popleft()

    def _answer(self, stream: Stream, prompt: Prompt) -> str | None:
        context = self.caller.context
        if prompt.style == "none":
            display.info(f"{context.host}: {prompt.text}")
            return None
        if prompt.style == "confirm":
            self.judge(Verdict.ACCEPTED, lambda asked: asked.kind is QuestionKind.PASSPHRASE)
            return self._confirm(prompt.text)
        question = classify(prompt.text, context.host, context.options["password_prompt"])
        self._judge_earlier(question)
        preset = self._preset(question)
        if self.unanswered and not (preset or self._has_password_flag):
            if question.kind is QuestionKind.PASSPHRASE:
                return None
            raise self.unanswered
        try:
            answer = self.obtain(question, preset)
        except UnansweredError as error:
            if question.kind is not QuestionKind.PASSPHRASE:
                raise
            self.unanswered = error
            return None
        if stream.ended.is_set() and self.waited:
            raise RestartError(gave_up=True)
        return answer

    def _confirm(self, text: str) -> str | None:
        question = Question(QuestionKind.HOST_PROMPT, self.caller.context.host, words=f"{text} (yes/no)", hidden=False)
        try:
            answer = self.obtain(question)
        except UnansweredError:
            return None
        self.judge(Verdict.ACCEPTED, lambda asked: asked is question)
        return "yes" if answer.strip().lower() in ("y", "yes") else None

    def _preset(self, question: Question) -> str | None:
        secrets = self.caller.context.secrets
        if question.kind is QuestionKind.PASSPHRASE:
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
            return asked == question

        def repeated(asked: Question) -> bool:
            is_password = question.kind is QuestionKind.SSH_PASSWORD
            return same_login(asked) and asked.kind is question.kind and (is_password or asked.words == question.words)

        self.judge(Verdict.ACCEPTED, lambda asked: not same_login(asked))
        if not any(repeated(asked) for asked, _ in self.pending):
            return
        if question.kind is QuestionKind.HOST_PROMPT:  # only the code is asked again, so the password has passed
            self.judge(Verdict.ACCEPTED, lambda asked: asked.kind is QuestionKind.SSH_PASSWORD)
        self.judge(Verdict.REJECTED)
        self._rejections += 1
        if self._rejections >= _MOST_REJECTIONS:
            raise RestartError
