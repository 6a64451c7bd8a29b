"""Which password goes to which host. Pure: no threads, no I/O.

An *account* is a kind of password and its user. A *place* is one account on one host. Places that share answers
form a *pool*, which has one dialog. All places of an account start in one pool, and the rules are:

- A place keeps the password that it accepted, or that was typed for it alone.
- A password that nobody has accepted goes out as a trial, to one place. If that rejects it, it is spent.
- A place that rejects a proven password leaves for a side pool, with the others that rejected the same one.
  The password is then held back from the places that remain, until the operator releases it.
- In a side pool every host has a failed attempt behind it, so each new place is a trial there.
- No place is sent a value that it has rejected.
- A password variable that holds a typed value follows the same rules, in a pool of its own.
- When a password and a one-time code fail together, the host does not say which was wrong. A proven password
  is then given one more try, and any other is asked for again, but may be typed again.
- A trial at which the host hangs up without a verdict counts likewise.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from ..questions import Question, QuestionKind, Verdict
from .messages import Ask, Ticket

PASSWORD_KINDS = frozenset({QuestionKind.BECOME, QuestionKind.SSH_PASSWORD, QuestionKind.PASSPHRASE})
_PRESET = object()  # the side pool of the places that rejected their password variable


class Account(NamedTuple):
    kind: QuestionKind
    method: str  # of become, or "PIN"
    owner: str  # a user, or a key file


class Secret:
    def __init__(self, value: str, *, shared: bool) -> None:
        self.value = value
        self.shared = shared
        self.accepted_by = ""  # the first host that did
        self.rejected_by = ""  # the last host that did
        self.held_back = False
        self.trials: set[Ticket] = set()

    @property
    def proven(self) -> bool:
        return bool(self.accepted_by)

    @property
    def spent(self) -> bool:
        return bool(self.rejected_by) and not self.proven


class Choice(NamedTuple):
    secret: Secret
    trial: bool


class Place:
    def __init__(self) -> None:
        self.secret: Secret | None = None
        self.rejected: set[str] = set()
        self.side: Hashable = None
        self.code_blamed = False


class Pool:
    def __init__(self, side: Hashable, secrets: list[Secret]) -> None:
        self.side = side
        self.secrets = secrets  # those for every host; the last that is not spent counts
        self.front: Question | None = None  # whom the dialog names, and who tries its answer first
        self.failures = 0  # since the last success
        self.repeated = False  # the last answer had been rejected before, and was not sent

    @property
    def secret(self) -> Secret | None:
        return next((secret for secret in reversed(self.secrets) if not secret.spent), None)

    @property
    def held_back(self) -> Secret | None:
        secret = self.secret
        return secret if secret and secret.held_back else None

    @property
    def rejected(self) -> bool:
        """Whether its dialog follows a wrong answer."""
        if self.repeated or (self.secrets and self.secrets[-1].spent):
            return True
        return self.side is not None and self.held_back is None

    def release_held_back(self) -> None:
        if secret := self.held_back:
            secret.held_back = False
        self.repeated = False

    def start_afresh(self) -> None:
        """The next dialog is about another host, and not about the last wrong answer."""
        self.secrets = [secret for secret in self.secrets if not secret.spent]
        self.front = None
        self.repeated = False


class Passwords:
    def __init__(self) -> None:
        self._given: dict[QuestionKind, Secret] = {}  # -k, -K and their files: for every account of the kind
        self.typed: set[str] = set()  # for `vars_prompt` and `pause`
        self._places: dict[tuple[Account, str, str], Place] = {}
        self._pools: dict[tuple[Account, Hashable], Pool] = {}
        # What an address accepted, for the next host behind the same jump host. None once it has also
        # rejected a proven password: it then stands for several machines, on different ports.
        self._by_address: dict[tuple[Account, str], Secret | None] = {}

    def give(self, kind: QuestionKind, value: str) -> None:
        self._given[kind] = Secret(value, shared=True)

    def given(self, kind: QuestionKind) -> str | None:
        return self._given[kind].value if kind in self._given else None

    def pool(self, ask: Ask) -> Pool:
        side = self._place(ask.question).side
        if side is None and ask.after_preset:
            side = _PRESET
        key = (_account(ask.question), ask.preset if side is None else side)
        if key not in self._pools:
            given = Secret(ask.preset, shared=True) if ask.preset else self._given.get(ask.question.kind)
            self._pools[key] = Pool(side, [given] if given and side is None else [])
        return self._pools[key]

    def choose(self, ask: Ask) -> Choice | None:
        """The password for this place, or None if the operator must be asked."""
        question = ask.question
        place = self._place(question)
        pool = self.pool(ask)
        if place.secret:
            return Choice(place.secret, trial=not place.secret.proven)
        known = self._by_address.get((_account(question), question.subject))
        if known and pool.side is None and not ask.preset and known.value not in place.rejected:
            return Choice(known, trial=False)
        secret = pool.secret
        if secret is None or secret.held_back or secret.value in place.rejected:
            return None
        return Choice(secret, trial=not secret.proven or pool.side is not None)

    def answer(self, pool: Pool, question: Question, value: str, *, for_all: bool) -> None:
        place = self._place(question)
        pool.repeated = value in place.rejected
        if pool.repeated:
            return
        if for_all:
            pool.secrets.append(Secret(value, shared=True))
        else:
            place.secret = Secret(value, shared=False)
            pool.start_afresh()

    def record_verdict(self, ask: Ask, pool: Pool, secret: Secret, verdict: Verdict, *, with_code: bool) -> None:
        question = ask.question
        place = self._place(question)
        host = question.host or ask.host or question.subject
        address = (_account(question), question.subject)
        if verdict is Verdict.UNCLEAR:
            verdict = Verdict.REJECTED
            with_code = True
        if verdict is Verdict.ACCEPTED:
            secret.accepted_by = secret.accepted_by or host
            place.secret = secret
            place.code_blamed = False
            pool.failures = 0
            if secret.shared and question.kind is QuestionKind.SSH_PASSWORD and question.subject:
                self._by_address.setdefault(address, secret)
        elif verdict is Verdict.REJECTED and with_code and secret.proven and not place.code_blamed:
            place.code_blamed = True
        elif verdict is Verdict.REJECTED:
            secret.rejected_by = host
            if not with_code:
                place.rejected.add(secret.value)
            place.secret = None
            if secret.proven:
                secret.held_back = True
                self._by_address[address] = None
            if secret.proven or not secret.shared:
                place.side = secret
            else:
                pool.failures += 1
                pool.front = question

    def proven_only(self) -> Passwords:
        """A fresh start for another run, which keeps what hosts have accepted. This one may be going on."""
        kept = Passwords()
        kept._given = {kind: secret for kind, secret in list(self._given.items()) if secret.proven}
        kept.typed = set(self.typed)
        kept._by_address = dict(self._by_address)
        for key, place in list(self._places.items()):
            if place.secret and place.secret.proven:
                kept._places[key] = Place()
                kept._places[key].secret = place.secret
        for (account, side), pool in list(self._pools.items()):
            secret = pool.secret
            if secret and secret.proven and side in (None, _PRESET):
                secret.held_back = bool(secret.rejected_by)
                kept._pools[account, side] = Pool(side, [secret])
        return kept

    def _place(self, question: Question) -> Place:
        # A key file is one place, whichever host it is used for.
        host = "" if question.kind is QuestionKind.PASSPHRASE else question.host
        key = (_account(question), host, question.subject)
        if key not in self._places:
            self._places[key] = Place()
        return self._places[key]


def _account(question: Question) -> Account:
    if question.kind is QuestionKind.PASSPHRASE:
        return Account(question.kind, question.method, question.subject)
    method = question.method if question.kind is QuestionKind.BECOME else ""
    return Account(question.kind, method, question.user)
