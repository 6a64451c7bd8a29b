"""A worker's side of every question, and the holding of the connection lock."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from msgspec import structs

from ..questions import Attempt, Credentials, Passage, Question, QuestionKind, Verdict
from ..runtime.cancellation import Cancellation
from ..runtime.current import current
from ..values import masking
from .connection_lock import ConnectionLock
from .messages import (
    Approach,
    Ask,
    CloseTicket,
    Follow,
    Grant,
    IsQuestionOpen,
    Leave,
    LockStep,
    PromptMessage,
    PromptReply,
    PromptRequest,
    Refusal,
)

_HAVE_VARIABLES = (QuestionKind.BECOME, QuestionKind.SSH_PASSWORD, QuestionKind.PASSPHRASE)


class PromptClient:
    def __init__(
        self,
        request: Callable[[PromptRequest, Cancellation], PromptReply],
        tell: Callable[[PromptMessage], None],
        lock: ConnectionLock,
    ) -> None:
        self._request = request
        self._tell = tell
        self._lock = lock
        self._tickets = itertools.count(1)
        self._untyped_presets: set[str] = set()
        self._rejected_presets: set[tuple[Question, str]] = set()
        self._doubted_presets: set[tuple[Question, str]] = set()  # they failed once, together with a code
        # By task and host, so that one Esc ends a loop's hundred items and not just the first.
        self._declined: WeakKeyDictionary[Cancellation, dict[Question, Refusal]] = WeakKeyDictionary()

    def credentials(self, host: str, cancellation: Cancellation) -> Credentials:
        return _Credentials(self, host, cancellation)

    def ask(self, question: Question, cancellation: Cancellation) -> str:
        ask = Ask(next(self._tickets), question.host or current.host, question)
        return self._get(ask, self, cancellation).value

    def ask_vault(self, vault_id: str, envelope: bytes) -> bytes:
        question = Question(QuestionKind.VAULT, current.host, subject=vault_id)
        ask = Ask(next(self._tickets), current.host, question, envelope)
        return self._get(ask, self, current.cancellation).value.encode(errors="surrogateescape")

    def _get(self, ask: Ask, owner: object, cancellation: Cancellation) -> Grant:
        """If the grant is a trial, `owner` has taken the lock for it."""
        if refusal := self._declined.get(cancellation, {}).get(ask.question):
            raise refusal.error()
        try:
            reply = self._request(ask, cancellation)
            while isinstance(reply, LockStep):
                if reply is LockStep.TAKE:
                    reply = self._get_locked(ask, owner, cancellation)
                else:
                    reply = self._request(ask, cancellation)
            if isinstance(reply, Grant) and reply.trial and ask.trials:
                self._lock.acquire(owner, ask.host, cancellation)
        except BaseException:
            self._tell(CloseTicket(ask.ticket, Verdict.UNTRIED))
            raise
        if isinstance(reply, Refusal):
            if reply.declined:
                self._declined.setdefault(cancellation, {})[ask.question] = reply
            raise reply.error()
        assert isinstance(reply, Grant)
        if reply.secret:
            masking.add_sensitive(reply.value)
        return reply

    def _get_locked(self, ask: Ask, owner: object, cancellation: Cancellation) -> PromptReply:
        with cancellation.question_open():  # the holder may be waiting for a one-time code
            self._lock.acquire(owner, ask.host, cancellation)
        reply = None
        try:
            reply = self._request(structs.replace(ask, took_lock=True), cancellation)
        finally:
            if not (isinstance(reply, Grant) and reply.trial):
                self._lock.release(owner, ask.host)
        return reply


class _Attempt:
    def __init__(self, value: str, on_verdict: Callable[[Verdict], None], *, trial: bool = False) -> None:
        self.value = value
        self.trial = trial
        self._on_verdict = on_verdict
        self._unreported = threading.Lock()

    @property
    def is_open(self) -> bool:
        return not self._unreported.locked()

    def report(self, verdict: Verdict) -> None:
        if self._unreported.acquire(blocking=False):
            self._on_verdict(verdict)


class _Credentials:
    def __init__(self, client: PromptClient, host: str, cancellation: Cancellation) -> None:
        self._client = client
        self.host = host
        self._cancellation = cancellation
        self._last: dict[Question, _Attempt] = {}
        self._trials: set[int] = set()
        self._codes = 0  # how many of the host's own questions have been answered

    def obtain(self, question: Question, preset: str | None = None) -> Attempt:
        if not question.host:
            question = structs.replace(question, host=self.host)
        if earlier := self._last.get(question):
            earlier.report(Verdict.REJECTED)  # unless it has a verdict: to be asked the same again is a rejection
        if not preset or question.kind not in _HAVE_VARIABLES:
            attempt = self._from_broker(question)
        elif (_without_words(question), preset) in self._client._rejected_presets:
            attempt = self._from_broker(question, after_preset=True)
        elif preset in self._client._untyped_presets:
            attempt = self._from_variable(question, preset)
        else:
            attempt = self._from_broker(question, preset=preset)
        self._last[question] = attempt
        if question.kind is QuestionKind.HOST_PROMPT:
            self._codes += 1
        return attempt

    @contextmanager
    def behind(self, host: str) -> Iterator[None]:
        ticket = next(self._client._tickets)
        self._client._tell(Follow(ticket, self.host, host))
        try:
            with self._cancellation.question_open():
                yield
        finally:
            self._client._tell(CloseTicket(ticket, Verdict.UNTRIED))

    def approach(self, jump_host: str) -> Callable[[Passage], None] | None:
        client = self._client
        ticket = next(client._tickets)

        def leave(passage: Passage) -> None:
            client._tell(Leave(ticket, passage))

        try:
            reply = client._request(Approach(ticket, self.host, jump_host), self._cancellation)
        except BaseException:
            leave(Passage.FAILED)
            raise
        if isinstance(reply, Refusal):
            raise reply.error()
        return leave if reply else None

    def is_question_open(self) -> bool:
        return self._client._request(IsQuestionOpen(next(self._client._tickets)), Cancellation()) is True

    @contextmanager
    def connection_lock(self) -> Iterator[None]:
        with self._cancellation.question_open():  # the holder may be waiting for a person
            self._client._lock.acquire(self, self.host, self._cancellation)
        try:
            yield
        finally:
            self._client._lock.release(self, self.host)

    def _judged_codes(self) -> int:
        """The others are judged together with a password that is given now, whether they came before it or follow."""
        codes = [attempt for asked, attempt in self._last.items() if asked.kind is QuestionKind.HOST_PROMPT]
        return self._codes - sum(attempt.is_open for attempt in codes)

    def _from_variable(self, question: Question, preset: str) -> _Attempt:
        """As in Ansible, a password variable goes straight to its host: it is not typed, so holds no typo."""
        masking.add_sensitive(preset)
        client = self._client
        codes_before = self._judged_codes()
        entry = (_without_words(question), preset)

        def on_verdict(verdict: Verdict) -> None:
            if verdict is Verdict.ACCEPTED:
                client._doubted_presets.discard(entry)
            elif verdict is Verdict.REJECTED:
                if self._codes > codes_before and entry not in client._doubted_presets:
                    client._doubted_presets.add(entry)
                else:
                    client._rejected_presets.add(entry)

        return _Attempt(preset, on_verdict)

    def _from_broker(self, question: Question, *, preset: str | None = None, after_preset: bool = False) -> _Attempt:
        client = self._client
        codes_before = self._judged_codes()
        ticket = next(client._tickets)
        ask = Ask(ticket, self.host, question, preset=preset, after_preset=after_preset, trials=tuple(self._trials))
        grant = client._get(ask, self, self._cancellation)
        if grant.untyped:
            client._untyped_presets.add(grant.value)
            return self._from_variable(question, grant.value)
        if grant.trial:
            self._trials.add(ask.ticket)

        def on_verdict(verdict: Verdict) -> None:
            try:
                client._tell(CloseTicket(ask.ticket, verdict, with_code=self._codes > codes_before))
            finally:
                if grant.trial:
                    self._trials.discard(ask.ticket)
                    client._lock.release(self, self.host)

        return _Attempt(grant.value, on_verdict, trial=grant.trial)


def _without_words(question: Question) -> Question:
    """ssh words its password prompt differently for each method of login."""
    return structs.replace(question, words="", method="")
