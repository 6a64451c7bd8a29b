"""The questions of a connection plugin written for Ansible, and its use of the connection lock."""

from __future__ import annotations

from contextlib import ExitStack

from ...core.errors import UnansweredError
from ...core.questions import Question, QuestionKind, Verdict
from ...core.runtime.current import current
from ...core.transport.handshake import Prompter
from ...core.transport.plugins import Caller
from .sidecar.client import Services

_OVER_SSH = ("network_cli", "netconf", "libssh")
_PRESETS = {QuestionKind.SSH_PASSWORD: "password", QuestionKind.BECOME: "become_pass"}


class Dialogue:
    """Of one task. Until it is closed, an answer without a verdict may hold the lock."""

    def __init__(self, caller: Caller) -> None:
        self.wanted_login_password = False
        self._caller = caller
        self._prompter = Prompter(caller)
        self._refusal = ""  # the plugin's words for the last one
        self._lock = ExitStack()

    @property
    def services(self) -> Services:
        return {
            "obtain": self.obtain,
            "judge": self.judge,
            "refused": self._refused,
            "prompt": self._prompt,
            "lock": self._take_lock,
            "unlock": self._lock.close,
        }

    def obtain(self, kind: QuestionKind) -> str:
        self.wanted_login_password |= kind is QuestionKind.SSH_PASSWORD
        try:
            password = self._answer(self._question(kind), self._caller.context.secrets.get(_PRESETS[kind]))
        except UnansweredError as error:
            if kind is QuestionKind.SSH_PASSWORD and self._refusal:
                raise type(error)(f"{self._refusal.rstrip('.')}. {error.message}", hint=error.hint) from None
            raise
        if "\n" in password and kind is QuestionKind.BECOME:  # the rest would count as more attempts, or as commands
            self.judge(kind, Verdict.UNTRIED)
            raise UnansweredError("The become password has a line break in it.")
        return password

    def judge(self, kind: QuestionKind, verdict: Verdict) -> None:
        self._prompter.judge(verdict, lambda question: question.kind is kind)

    def close(self, verdict: Verdict = Verdict.UNTRIED) -> None:
        self._prompter.judge(verdict)
        self._lock.close()

    def _question(self, kind: QuestionKind) -> Question:
        context = self._caller.context
        user = context.remote_user or ""
        if kind is QuestionKind.BECOME:
            method = context.become_method.rpartition(".")[2]
            return Question(kind, context.host, user=context.become_user if method == "su" else user, method=method)
        plugin = context.connection.rpartition(".")[2]
        return Question(kind, context.host, user, context.address, method="" if plugin in _OVER_SSH else plugin)

    def _refused(self, reason: str) -> None:
        self._refusal = reason
        self.judge(QuestionKind.SSH_PASSWORD, Verdict.REJECTED)

    def _prompt(self, words: str, hidden: bool) -> str:
        context = self._caller.context
        kind = QuestionKind.HOST_PROMPT
        answer = self._answer(Question(kind, context.host, subject=context.address, words=words.strip(), hidden=hidden))
        self.judge(kind, Verdict.ACCEPTED)
        return answer

    def _answer(self, question: Question, preset: str | None = None) -> str:
        with current.cancellation.question_open():  # our own time limit on the plugin stands still too
            return self._prompter.obtain(question, preset)

    def _take_lock(self) -> None:
        with current.cancellation.question_open():
            self._lock.enter_context(self._caller.credentials.connection_lock())
