"""What can be asked of the operator, and how a connection gets and proves a secret."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from enum import StrEnum
from typing import Protocol

from msgspec import Struct


class QuestionKind(StrEnum):
    BECOME = "become"
    SSH_PASSWORD = "ssh_password"
    PASSPHRASE = "passphrase"
    HOST_PROMPT = "host_prompt"  # one-time codes and whatever else we cannot classify; never reused
    HOST_KEY = "host_key"
    VAULT = "vault"
    VARIABLE = "variable"  # vars_prompt
    PAUSE = "pause"
    STEP = "step"


class Question(Struct, frozen=True, omit_defaults=True):
    """Holds no secret, so it can be shown and journalled."""

    kind: QuestionKind
    host: str = ""  # the inventory host that waits; empty when the whole run does
    user: str = ""  # whose password it is
    subject: str = ""  # the address that asks (maybe a jump host), a key file, a vault id or a variable's name
    method: str = ""  # sudo, su, doas; for a host key, its type; "PIN" for the passphrase of a FIDO token
    words: str = ""  # the host's or the playbook's own prompt; untrusted
    fingerprint: str = ""
    hidden: bool = True  # what is typed is not echoed
    confirm: bool = False  # it is typed twice
    default: str | None = None
    seconds: float | None = None  # a countdown, after which the question answers itself
    choices: tuple[str, ...] = ()  # the only answers, for --step: yes, no, continue
    vaulted: bool = False  # its words or its default may hold a vault value


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    UNCLEAR = "unclear"  # the other side took a trial and hung up, as some servers do at a wrong one
    UNTRIED = "untried"  # it was never judged: the other side had given up, or the link broke


class Passage(StrEnum):
    """How a login that led the way fared at a jump host."""

    CLEAR = "clear"  # nothing will keep the next one waiting there
    WITH_CODE = "with_code"  # it passed, but each login must answer for itself
    FAILED = "failed"


class Attempt(Protocol):
    """One try of one answer. While an unproven secret is out, the connection lock is held."""

    @property
    def value(self) -> str: ...

    @property
    def trial(self) -> bool:
        """Whether other hosts wait for the verdict."""

    def report(self, verdict: Verdict) -> None:
        """Say how it went, and free the lock. Only the first call counts."""


class Credentials(Protocol):
    """One connection's source of answers. Any thread may call it, one at a time."""

    @property
    def host(self) -> str:
        """The host whose task waits: under `delegate_to`, not the one that asks."""

    def behind(self, host: str) -> AbstractContextManager[None]:
        """Meanwhile, this task waits for a connection that `host` is making, and so for the same questions."""

    def approach(self, jump_host: str) -> Callable[[Passage], None] | None:
        """Block while another login leads the way through it. If this one is to lead, it must call what is returned.

        Raises `UnansweredError` if the operator declines the leader's question.
        """

    def is_question_open(self) -> bool:
        """Whether anything in the run waits for the operator. It may be called during `obtain`."""

    def connection_lock(self) -> AbstractContextManager[None]:
        """Meanwhile, hold the lock, for a connection plugin that asks for it."""

    def obtain(self, question: Question, preset: str | None = None) -> Attempt:
        """Block until there is an answer to try. `preset` is the value of an `ansible_*_password` variable.

        Raises `UnansweredError` if the operator declines, nobody can be asked or the preset was rejected
        and nobody can be asked, and `CancelledError` if the task is cancelled meanwhile.
        """
