"""The parent's one queue of questions. A thread of its own runs the PromptState, so no caller ever waits for it."""

from __future__ import annotations

import itertools
import os
import queue
import select
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from msgspec import structs

from ..commands import Answer, Decline, UsePrevious
from ..errors import CallboardError, UnansweredError
from ..events import Event, QuestionAsked, QuestionClosed
from ..questions import Question, QuestionKind, Verdict
from ..runtime import display
from ..runtime.current import current
from ..settings import Settings
from ..values import masking
from ..vault import opens, read_password_file
from . import wording
from .keyring import Keyring
from .messages import (
    Ask,
    CloseTicket,
    Follow,
    Grant,
    Leave,
    NobodyToAskError,
    PromptMessage,
    PromptReply,
    PromptRequest,
    Refusal,
    Ticket,
)
from .state import Effect, HostWaits, PromptState, SendReply

_PARENT = -1  # stands for a worker's number in the tickets of the parent's own threads
_PIPE_SECONDS = 2.0
_CLOSE_SECONDS = 5.0


class PromptBroker:
    def __init__(
        self,
        settings: Settings,
        emit: Callable[[Event], None],
        *,
        can_ask: bool,
        on_waiting: Callable[[str, bool], None],
        previous: PromptBroker | None = None,
    ) -> None:
        self._settings = settings
        self._emit = emit
        self._on_waiting = on_waiting
        keyring = previous._state.keyring if previous else Keyring(_opens, match_ids=settings.vault_id_match)
        self._state: PromptState = PromptState(
            keyring, can_ask=can_ask, no_prompt=settings.no_prompt, drop_in=settings.drop_in
        )
        if previous:
            self._state.passwords = previous._state.passwords.proven_only()
            self._state.host_keys = previous._state.host_keys
        self._inbox: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._closed = False
        self._from_files: set[str] = previous._from_files if previous else set()  # passwords that nobody typed
        self._tickets = itertools.count(1)
        self._replies: dict[Ticket, Callable[[PromptReply], None]] = {}
        self._deadlines: dict[int, float] = {}

    def read_password_files(self) -> None:
        """Blocks: a password file may be a script."""
        for kind, path in (
            (QuestionKind.SSH_PASSWORD, self._settings.connection_password_file),
            (QuestionKind.BECOME, self._settings.become_password_file),
        ):
            if path and self._state.passwords.given(kind) is None:
                password = read_password_file(path).decode(errors="surrogateescape")
                self._from_files.add(password)
                self._give(kind, password)

    def prepare(self) -> None:
        """Ask for -k and -K. Blocks. Without an answer, a host that needs the password asks later."""
        settings = self._settings
        given = self._state.passwords.given
        if settings.ask_pass and given(QuestionKind.SSH_PASSWORD) is None:
            question = Question(QuestionKind.SSH_PASSWORD, user=settings.remote_user or "")
            self._give(question.kind, self._ask_for_flag(question))
        if settings.ask_become_pass and given(QuestionKind.BECOME) is None:
            fallback = given(QuestionKind.SSH_PASSWORD) if settings.ask_pass else None
            method = settings.become_method.rpartition(".")[2]
            user = settings.become_user if method == "su" else settings.remote_user
            words = "Leave it empty to use the one for ssh." if fallback else ""
            value = self._ask_for_flag(Question(QuestionKind.BECOME, user=user or "", method=method, words=words))
            self._give(QuestionKind.BECOME, fallback if value == "" else value)

    def receive(self, worker: int, payload: PromptMessage, reply: Callable[[PromptReply], None]) -> None:
        if isinstance(payload, CloseTicket):
            self._post(partial(self._close_ticket, worker, payload))
        elif isinstance(payload, Follow):
            self._post(partial(self._state.follow, worker, payload))
        elif isinstance(payload, Leave):
            self._post(partial(self._leave, worker, payload))
        elif not isinstance(payload, PromptRequest):
            display.warn(f"Worker {worker} sent a question of an unknown type, {type(payload).__name__}.")
        elif not self._post(partial(self._submit, worker, payload, reply)):
            reply(wording.ended(payload.question) if isinstance(payload, Ask) else False)

    def handle(self, command: Answer | Decline | UsePrevious) -> None:
        self._post(partial(self._state.handle, command))

    def forget_worker(self, worker: int) -> None:
        if self._thread:
            self._post(partial(self._state.forget_worker, worker))

    def ask(self, question: Question) -> str:
        """Blocks. An empty answer gives the question's default. The front end has a `confirm` typed twice."""
        return self._wait_for(question, None)

    def ask_vault(self, vault_id: str, envelope: bytes | None) -> bytes:
        question = Question(QuestionKind.VAULT, current.host, subject=vault_id)
        try:
            password = self._wait_for(question, envelope)
        except NobodyToAskError:
            password = _piped_line().strip() if envelope is None else ""
            if not password:
                raise
            masking.add_secret(password)
        return password.encode(errors="surrogateescape")

    def close(self) -> None:
        """Withdraw every question. Whoever waits, or asks later, gets an UnansweredError."""
        with self._lock:
            if not self._closed:
                self._closed = True
                self._inbox.put(self._state.close)
                self._inbox.put(None)
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join(_CLOSE_SECONDS)

    def _give(self, kind: QuestionKind, value: str | None) -> None:
        if value:
            self._hide(value)
            self._state.passwords.give(kind, value)

    def _hide(self, secret: str) -> None:
        if secret in self._from_files:
            masking.add_sensitive(secret)
        else:
            masking.add_secret(secret)

    def _ask_for_flag(self, question: Question) -> str | None:
        try:
            return self.ask(question)
        except NobodyToAskError:
            if line := _piped_line():
                return line.rstrip("\r\n")
            raise
        except UnansweredError:
            if self._closed or self._settings.no_prompt:
                raise
            return None

    def _wait_for(self, question: Question, envelope: bytes | None) -> str:
        replies: queue.SimpleQueue[PromptReply | None] = queue.SimpleQueue()
        ask = Ask(next(self._tickets), question.host, question, envelope)
        with current.cancellation.on_cancel(lambda: replies.put(None)):
            self.receive(_PARENT, ask, replies.put)
            reply = replies.get()
        if reply is None:
            self.receive(_PARENT, CloseTicket(ask.ticket, Verdict.UNTRIED), replies.put)
            current.cancellation.check()
        if isinstance(reply, Refusal):
            raise reply.error()
        assert isinstance(reply, Grant)
        return reply.value

    def _post(self, action: Callable[[], object]) -> bool:
        with self._lock:
            if self._closed:
                return False
            self._inbox.put(action)
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name="prompts", daemon=True)
                self._thread.start()
        return True

    # Everything below runs on the broker's thread.

    def _submit(self, worker: int, request: PromptRequest, reply: Callable[[PromptReply], None]) -> None:
        self._replies[worker, request.ticket] = reply
        self._state.submit(worker, request)

    def _leave(self, worker: int, message: Leave) -> None:
        self._replies.pop((worker, message.ticket), None)
        self._state.leave((worker, message.ticket), message.passage)

    def _close_ticket(self, worker: int, message: CloseTicket) -> None:
        ticket = (worker, message.ticket)
        self._replies.pop(ticket, None)
        self._state.close_ticket(ticket, message.verdict, with_code=message.with_code)

    def _serve(self) -> None:
        try:
            while True:
                actions = self._next_actions()
                for action in filter(None, actions):
                    action()
                for effect in self._state.advance():
                    self._perform(effect)
                if None in actions:
                    return
        except Exception as error:  # with this thread gone, every asker would wait for ever
            self._give_up(error)

    def _next_actions(self) -> list[Callable[[], object] | None]:
        """All that has come, so that a burst of hosts changes a dialog once; and the countdowns that are over."""
        timeout = None
        if self._deadlines:
            left = min(self._deadlines.values()) - time.monotonic()
            timeout = min(max(0.0, left), threading.TIMEOUT_MAX)
        actions = []
        with suppress(queue.Empty):
            actions.append(self._inbox.get(timeout=timeout))
            while True:
                actions.append(self._inbox.get_nowait())
        for number, deadline in self._deadlines.items():
            if deadline <= time.monotonic():
                actions.append(partial(self._state.handle, Answer(number, ""), expired=True))
        return actions

    def _perform(self, effect: Effect) -> None:
        if isinstance(effect, SendReply):
            if isinstance(effect.reply, Grant) and effect.reply.secret:
                self._hide(effect.reply.value)
            if reply := self._replies.pop(effect.ticket, None):
                reply(effect.reply)
        elif isinstance(effect, HostWaits):
            self._on_waiting(effect.host, effect.waiting)
        else:
            if isinstance(effect, QuestionAsked) and effect.question.seconds is not None:
                self._deadlines.setdefault(effect.id, time.monotonic() + effect.question.seconds)
            elif isinstance(effect, QuestionClosed):
                self._deadlines.pop(effect.id, None)
            self._emit(structs.replace(effect, at=time.time()))

    def _give_up(self, error: Exception) -> None:
        with self._lock:
            self._closed = True
        with suppress(queue.Empty):
            while True:
                if action := self._inbox.get_nowait():
                    with suppress(Exception):
                        action()
        refusal = Refusal(f"Questions can no longer be asked, after an internal error: {masking.mask(repr(error))}")
        for reply in self._replies.values():
            reply(refusal)


def _opens(envelope: bytes, password: str) -> bool:
    try:
        return opens(envelope, password.encode(errors="surrogateescape"))
    except CallboardError:
        return False


def _piped_line() -> str:
    """A line that was piped in for -k, -K or -J, as Ansible allows. A pipe that stays silent is not waited for."""
    line = b""
    with suppress(OSError):
        while not os.isatty(0) and not line.endswith(b"\n") and select.select([0], [], [], _PIPE_SECONDS)[0]:
            if not (byte := os.read(0, 1)):
                break
            line += byte
    return line.decode(errors="surrogateescape")
