"""Who waits for what, and which dialogs are open. Pure: no threads, clock or I/O.

Tell it what happened, then call `advance`. That looks at every waiting request afresh, replies to those
that can be served, and opens, changes or closes dialogs to fit the rest. Equal questions share a dialog.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from msgspec import Struct, structs

from ..commands import Answer, Decline, UsePrevious
from ..events import Event, QuestionAsked, QuestionClosed
from ..questions import Passage, Question, QuestionKind, Verdict
from . import wording
from .jump_hosts import JumpHosts, Replies
from .keyring import Keyring
from .messages import Approach, Ask, Follow, Grant, IsQuestionOpen, LockStep, PromptReply, PromptRequest, Ticket
from .passwords import PASSWORD_KINDS, Choice, Passwords, Pool, Secret


class SendReply(Struct, frozen=True):
    ticket: Ticket
    reply: PromptReply


class HostWaits(Struct, frozen=True):
    host: str
    waiting: bool


Effect = Event | SendReply | HostWaits


class _Waiter(Struct):
    ticket: Ticket
    ask: Ask
    fetching_lock: bool = False  # it has no request open, and will ask again
    kept_waiting: bool = False  # it has been in a dialog


class _Dialog(Struct):
    shown: QuestionAsked
    waiters: list[_Waiter]


class _Granted(Struct, frozen=True):
    """A granted answer whose verdict is still to come."""

    ask: Ask
    pool: Pool | None = None
    secret: Secret | None = None


class PromptState:
    def __init__(self, keyring: Keyring, *, can_ask: bool, no_prompt: bool = False, drop_in: bool = False) -> None:
        self.passwords = Passwords()
        self.keyring = keyring
        self.host_keys: set[Hashable] = set()
        self._can_ask = can_ask and not no_prompt
        self._no_prompt = no_prompt
        self._drop_in = drop_in
        self._closed = False
        self._waiters: dict[Ticket, _Waiter] = {}
        self._followers: dict[Ticket, Follow] = {}
        self._jump_hosts = JumpHosts()
        self._granted: dict[Ticket, _Granted] = {}
        self._dialogs: dict[Hashable, _Dialog] = {}
        self._last_id = 0
        self._wrong: set[Hashable] = set()  # the vault ids and host prompts whose last answer was wrong
        self._waiting_hosts: set[str] = set()
        self._effects: list[Effect] = []

    def submit(self, worker: int, request: PromptRequest) -> None:
        ticket = (worker, request.ticket)
        if isinstance(request, Approach):
            self._send(self._jump_hosts.approach(ticket, request))
        elif isinstance(request, IsQuestionOpen):
            self._send([(ticket, bool(self._waiting_hosts))])
        else:
            self._submit_question(ticket, request)

    def _submit_question(self, ticket: Ticket, ask: Ask) -> None:
        if ask.preset is not None and ask.preset not in self.passwords.typed:
            self._effects.append(SendReply(ticket, Grant(ask.preset, untyped=True)))
            return
        waiter = self._waiters.setdefault(ticket, _Waiter(ticket, ask))
        waiter.ask = ask
        waiter.fetching_lock = False

    def follow(self, worker: int, follow: Follow) -> None:
        self._followers[worker, follow.ticket] = follow

    def leave(self, ticket: Ticket, passage: Passage) -> None:
        self._send(self._jump_hosts.leave(ticket, passage))

    def close_ticket(self, ticket: Ticket, verdict: Verdict, *, with_code: bool = False) -> None:
        self._waiters.pop(ticket, None)
        self._followers.pop(ticket, None)
        granted = self._granted.pop(ticket, None)
        if granted is None:
            return
        if granted.pool and granted.secret:
            granted.secret.trials.discard(ticket)
            self.passwords.record_verdict(granted.ask, granted.pool, granted.secret, verdict, with_code=with_code)
        elif verdict is Verdict.REJECTED:
            self._wrong.add(granted.ask.question)

    def forget_worker(self, worker: int) -> None:
        for ticket in [*self._waiters, *self._followers, *self._granted]:
            if ticket[0] == worker:
                self.close_ticket(ticket, Verdict.UNTRIED)
        for ticket in reversed(self._jump_hosts.tickets()):
            if ticket[0] == worker:
                self.leave(ticket, Passage.FAILED)

    def handle(self, command: Answer | Decline | UsePrevious, *, expired: bool = False) -> None:
        """A command that comes too late, or does not fit its question, is dropped."""
        key = next((key for key, dialog in self._dialogs.items() if dialog.shown.id == command.id), None)
        if key is None:
            return
        shown = self._dialogs[key].shown
        waiters = [waiter for waiter in self._dialogs[key].waiters if waiter.ticket in self._waiters]
        if isinstance(command, UsePrevious):
            if isinstance(key, Pool) and key.held_back:
                key.release_held_back()
                self._close(key, "answered")
        elif isinstance(command, Decline) or (shown.question.kind is QuestionKind.HOST_KEY and command.value != "yes"):
            self._close(key, "declined")
            for waiter in waiters:
                refusal = wording.declined(waiter.ask.question)
                self._jump_hosts.note_declined(waiter.ask.host, refusal)
                self._reply(waiter, refusal)
        else:
            self._close(key, "expired" if expired else "answered")
            self._take_answer(key, shown, waiters, command)

    def close(self) -> None:
        self._closed = True
        for ticket in self._jump_hosts.tickets():
            self.leave(ticket, Passage.FAILED)

    def advance(self) -> list[Effect]:
        groups: dict[Hashable, list[_Waiter]] = {}
        nominated: set[Secret] = set()
        for waiter in sorted(self._waiters.values(), key=self._priority):
            if (key := self._serve(waiter, nominated)) is not None:
                groups.setdefault(key, []).append(waiter)
        for key in [key for key in self._dialogs if key not in groups]:
            self._close(key, "withdrawn")
        for key, waiters in groups.items():
            self._show(key, waiters)
        waiting = set(self._hosts(waiter for waiter in self._waiters.values() if waiter.kept_waiting))
        changes: list[Effect] = [HostWaits(host, host in waiting) for host in sorted(waiting ^ self._waiting_hosts)]
        self._waiting_hosts = waiting
        # Replies go last, so that nothing a host does with an answer is seen before its dialog closes.
        effects = self._effects + changes
        self._effects = []
        return sorted(effects, key=lambda effect: isinstance(effect, SendReply))

    def _hosts(self, waiters: Iterable[_Waiter]) -> tuple[str, ...]:
        hosts = dict.fromkeys(waiter.ask.host for waiter in waiters if waiter.ask.host)
        hosts |= dict.fromkeys(self._jump_hosts.behind(hosts))
        behind = [follow.host for follow in self._followers.values() if follow.leader in hosts]
        return tuple(hosts | dict.fromkeys(behind))

    def _priority(self, waiter: _Waiter) -> tuple[bool, bool]:
        """Whoever is already fetching the lock goes first, then the host that the dialog named."""
        named = _host_will_judge(waiter.ask.question) and self.passwords.pool(waiter.ask).front == waiter.ask.question
        return not (waiter.fetching_lock or waiter.ask.took_lock), not named

    def _serve(self, waiter: _Waiter, nominated: set[Secret]) -> Hashable | None:
        """Reply if that is possible. Return the key of the dialog that the waiter needs, if it needs one."""
        ask = waiter.ask
        question = ask.question
        choice = self.passwords.choose(ask) if _host_will_judge(question) else None
        if waiter.fetching_lock:
            if choice:
                nominated.add(choice.secret)
        elif self._closed:
            self._reply(waiter, wording.ended(question))
        elif choice:
            self._grant_password(waiter, choice, nominated)
        elif ask.took_lock:
            self._reply(waiter, LockStep.DROP)
        elif (grant := self._remembered(ask)) is not None:
            self._reply(waiter, grant)
        elif self._can_ask and not (self._drop_in and _is_ours_alone(ask)):
            return self._key(waiter)
        else:
            key = self._key(waiter)
            pool = key if isinstance(key, Pool) else None
            rejected = self._rejected(key, ask)
            refusal = wording.unaskable(
                question, pool, forbidden=self._no_prompt, rejected=rejected, drop_in=self._can_ask
            )
            self._reply(waiter, refusal)
        return None

    def _grant_password(self, waiter: _Waiter, choice: Choice, nominated: set[Secret]) -> None:
        ask = waiter.ask
        secret = choice.secret
        if choice.trial:
            if secret.trials - {(waiter.ticket[0], ticket) for ticket in ask.trials}:
                return
            # The lock's holder need not be the nominee, who could never get the lock while the holder waited.
            if not (ask.took_lock or ask.trials):
                if secret not in nominated:
                    nominated.add(secret)
                    self._reply(waiter, LockStep.TAKE)
                return
            secret.trials.add(waiter.ticket)
        self._granted[waiter.ticket] = _Granted(ask, self.passwords.pool(ask), secret)
        self._reply(waiter, Grant(secret.value, trial=choice.trial))

    def _remembered(self, ask: Ask) -> Grant | None:
        question = ask.question
        if question.kind is QuestionKind.HOST_KEY and _host_key(question) in self.host_keys:
            return Grant("yes", secret=False)
        if question.kind is QuestionKind.VAULT:
            password = self.keyring.find(question.subject, ask.envelope)
            return Grant(password) if password else None
        return None

    def _key(self, waiter: _Waiter) -> Hashable:
        question = waiter.ask.question
        if _host_will_judge(question):
            return self.passwords.pool(waiter.ask)
        if question.kind is QuestionKind.HOST_KEY:
            return _host_key(question)
        if question.kind is QuestionKind.VAULT:
            return question.kind, question.subject
        return waiter.ticket

    def _rejected(self, key: Hashable, ask: Ask) -> bool:
        if isinstance(key, Pool):
            return key.rejected
        if ask.question.kind is QuestionKind.VAULT:
            return key in self._wrong or (ask.envelope is not None and self.keyring.in_doubt(ask.question.subject))
        return ask.question in self._wrong

    def _show(self, key: Hashable, waiters: list[_Waiter]) -> None:
        dialog = self._dialogs.get(key)
        if dialog is None:
            self._last_id += 1
        question = waiters[0].ask.question
        shown = QuestionAsked(
            id=dialog.shown.id if dialog else self._last_id,
            question=question,
            title=wording.title(question),
            hosts=self._hosts(waiters),
            rejected=self._rejected(key, waiters[0].ask),
            at=0.0,
        )
        if isinstance(key, Pool):
            shown = self._for_pool(shown, key, waiters, dialog)
        if dialog is None or dialog.shown != shown:
            self._effects.append(shown)
        self._dialogs[key] = _Dialog(shown, waiters)
        for waiter in waiters:
            waiter.kept_waiting = question.seconds is None

    def _for_pool(
        self, shown: QuestionAsked, pool: Pool, waiters: list[_Waiter], dialog: _Dialog | None
    ) -> QuestionAsked:
        question = shown.question
        # The host that just rejected an answer is about to ask again: the dialog stays about that host.
        expected = pool.rejected and (dialog is None or _arrivals_only(dialog, waiters))
        if pool.front and expected:
            question = pool.front
        pool.front = question
        return structs.replace(
            shown,
            question=question,
            title=wording.title(question),
            caution=wording.caution(question, pool),
            shareable=question.kind is not QuestionKind.PASSPHRASE and (pool.side is None or len(waiters) > 1),
            offer_previous=pool.held_back is not None,
        )

    def _take_answer(self, key: Hashable, shown: QuestionAsked, waiters: list[_Waiter], answer: Answer) -> None:
        """Where the answer serves nobody, the waiters stay, and `advance` asks them again."""
        question = shown.question
        value = answer.value
        if isinstance(key, Pool):
            if value:  # a stray Enter must not cost an attempt
                self.passwords.answer(key, question, value, for_all=answer.for_all and shown.shareable)
        elif question.kind is QuestionKind.HOST_KEY:
            self.host_keys.add(key)
        elif question.kind is QuestionKind.VAULT:
            envelopes = {waiter.ask.envelope for waiter in waiters}
            if value.strip() and self.keyring.offer(question.subject, value.strip(), envelopes):
                self._wrong.discard(key)
            else:
                self._wrong.add(key)
        elif not question.choices or value in question.choices:
            self._wrong.discard(question)
            if question.kind is not QuestionKind.HOST_PROMPT:
                self.passwords.typed.add(value)
            grant = Grant(value, secret=question.hidden) if value else Grant(question.default or "", secret=False)
            for waiter in waiters:
                if question.kind is QuestionKind.HOST_PROMPT:
                    self._granted[waiter.ticket] = _Granted(waiter.ask)
                self._reply(waiter, grant)

    def _reply(self, waiter: _Waiter, reply: PromptReply) -> None:
        if isinstance(reply, LockStep):
            waiter.fetching_lock = True
        else:
            del self._waiters[waiter.ticket]
        self._effects.append(SendReply(waiter.ticket, reply))

    def _send(self, replies: Replies) -> None:
        self._effects += [SendReply(ticket, reply) for ticket, reply in replies]

    def _close(self, key: Hashable, how: str) -> None:
        self._effects.append(QuestionClosed(self._dialogs.pop(key).shown.id, how, at=0.0))
        if how in ("declined", "withdrawn"):
            self._wrong.discard(key)
            if isinstance(key, Pool):
                key.start_afresh()


def _is_ours_alone(ask: Ask) -> bool:
    """Ansible asks for secrets only up front, so a program that drives it would never answer later."""
    if ask.question.kind in (QuestionKind.VARIABLE, QuestionKind.PAUSE, QuestionKind.STEP):
        return False
    return ask.envelope is not None or bool(ask.question.host)


def _host_will_judge(question: Question) -> bool:
    """Whether a host will judge the answer. -k and -K are asked before there is any host."""
    return question.kind in PASSWORD_KINDS and bool(question.host)


def _host_key(question: Question) -> Hashable:
    return question.kind, question.subject, question.fingerprint or question.words


def _arrivals_only(dialog: _Dialog, waiters: list[_Waiter]) -> bool:
    return {waiter.ticket for waiter in dialog.waiters} <= {waiter.ticket for waiter in waiters}
