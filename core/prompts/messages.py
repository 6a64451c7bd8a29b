"""What a client and the broker say to each other. A ticket names one request within its worker."""

from __future__ import annotations

from enum import Enum

from msgspec import Struct

from ..errors import UnansweredError
from ..questions import Passage, Question, Verdict


class NobodyToAskError(UnansweredError):
    """There is no terminal. Unlike a refusal or `--no-prompt`, this lets `vars_prompt` and `pause` go on."""


class Ask(Struct, frozen=True):
    ticket: int
    host: str  # the one that waits; under `delegate_to`, not the one in the question
    question: Question
    envelope: bytes | None = None  # what a vault password must open
    preset: str | None = None  # this host's password variable, which may hold what was typed for a `vars_prompt`
    after_preset: bool = False  # this host's password variable was rejected
    trials: tuple[int, ...] = ()  # the connection's unjudged trials, for which it holds the lock
    took_lock: bool = False  # it comes again, after `LockStep.TAKE`

    def __repr__(self) -> str:
        return f"Ask({self.ticket}, {self.question})"


class Follow(Struct, frozen=True):
    """Until its ticket is closed, `host` waits for a connection that `leader` is making."""

    ticket: int
    host: str
    leader: str


class Approach(Struct, frozen=True):
    """A login would go through a jump host. The reply says whether it leads."""

    ticket: int
    host: str
    jump_host: str


class Leave(Struct, frozen=True):
    """The end of an `Approach`, whether it led or still waited."""

    ticket: int
    passage: Passage


class IsQuestionOpen(Struct, frozen=True):
    ticket: int


class CloseTicket(Struct, frozen=True):
    """How a granted answer fared. For a request that still waits, it means that the asker has gone."""

    ticket: int
    verdict: Verdict
    with_code: bool = False  # a one-time code was judged with it, so either may have been the wrong one


class Grant(Struct, frozen=True):
    value: str
    secret: bool = True
    trial: bool = False  # the lock stays held until its ticket is closed
    untyped: bool = False  # it is the host's own password variable, whose verdict the broker need not hear

    def __repr__(self) -> str:
        return f"Grant(trial={self.trial})"


class Refusal(Struct, frozen=True):
    message: str
    hint: str = ""
    nobody: bool = False
    declined: bool = False

    def error(self) -> UnansweredError:
        error_type = NobodyToAskError if self.nobody else UnansweredError
        return error_type(self.message, hint=self.hint)


class LockStep(Enum):
    """An unproven secret is handed only to the holder of the lock. After either step, the client asks again."""

    TAKE = "take"
    DROP = "drop"


PromptRequest = Ask | Approach | IsQuestionOpen
PromptMessage = PromptRequest | Follow | Leave | CloseTicket  # all that a client says to the broker
PromptReply = Grant | Refusal | LockStep | bool  # all that the broker answers, and only to a request
Ticket = tuple[int, int]  # the worker, and its ticket
