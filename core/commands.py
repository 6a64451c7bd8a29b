"""Everything that a front end can tell a run, and what it can ask of one."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Struct

from .source import Origin


class Command(Struct, frozen=True, tag=True):
    pass


class Answer(Command, frozen=True):
    """`value` is "yes" for a host key, and one of `choices` where there are any. It cuts a countdown short."""

    id: int
    value: str
    for_all: bool = True  # for every host with that login, not just this one

    def __repr__(self) -> str:
        return f"Answer(id={self.id})"


class Decline(Command, frozen=True):
    id: int


class UsePrevious(Command, frozen=True):
    """Release a password that was held back after one host rejected it."""

    id: int


class SetPaused(Command, frozen=True):
    paused: bool


class SetForks(Command, frozen=True):
    forks: int


class SetHold(Command, frozen=True):
    hold: bool


class CancelTask(Command, frozen=True):
    """Fail the task that this host is running."""

    host: str


class DropHost(Command, frozen=True):
    """Cancel the host's task, and leave it out of the rest of the run, as unreachable."""

    host: str


class ResolveHold(Command, frozen=True):
    """A retry reads the task from its file again. If the YAML here is bad, HostHeld comes again with the error."""

    host: str
    decision: Literal["retry", "skip", "fail"]
    arguments: str | None = None  # YAML that replaces the task's arguments
    variables: str | None = None  # a YAML mapping, set for this host above every other source


class ResolveProposal(Command, frozen=True):
    id: int
    apply: bool
    hosts: tuple[str, ...] | None = None  # apply it on these alone
    and_the_rest: bool = False  # apply every later change too, unasked


class UseSshAgent(Command, frozen=True):
    """SSH_AUTH_SOCK has changed in this process. Tell the workers that have already started."""

    path: str


class Stop(Command, frozen=True):
    now: bool = False  # cancel the running tasks rather than wait for them


AnyCommand = (
    Answer
    | Decline
    | UsePrevious
    | SetPaused
    | SetForks
    | SetHold
    | CancelTask
    | DropHost
    | ResolveHold
    | ResolveProposal
    | UseSshAgent
    | Stop
)


class Definition(Struct, frozen=True):
    """One source's word on a variable."""

    source: str  # "role defaults", "group_vars web", "set_fact", ...
    origin: Origin | None
    value: Any  # as written, not rendered


class VariableReport(Struct, frozen=True):
    value: Any = None
    error: str = ""
    hidden: bool = False  # a secret was left out; ask again with reveal=True
    definitions: tuple[Definition, ...] = ()  # the winner first, then what it overrode
