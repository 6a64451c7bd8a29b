"""What callback plugins need to know that events do not say. It is never stored, as it may hold secrets."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from ....core.events import Event, RunFinished
from ..sidecar.messages import Snapshot

Variables = dict[str, Any]


class Start(Struct, frozen=True):
    names: list[str]
    stdout: str | None
    enabled: tuple[str, ...]
    flags: dict[str, Any]  # by the names that ansible-playbook gives them
    argv: list[str]
    at: float
    owns_output: bool  # once the stdout plugin has loaded
    colour: bool
    width: int


class Loaded(Struct, frozen=True):
    names: list[str]
    has_stdout: bool
    may_steer: bool  # by setting variables, or by exiting


class Exit(Struct, frozen=True):
    """A plugin has ended the run. That is how one refuses a run without --limit, or on the wrong branch."""

    code: int
    reason: str


class RoleRecord(Struct, frozen=True):
    name: str
    full_name: str
    path: str


class TaskRecord(Struct, frozen=True):
    id: int
    name: str  # with its role's in front
    kind: str
    handler: bool
    path: str  # with the line
    resolved_action: str | None
    keywords: dict[str, Any]  # those that are set, as written
    written: dict[str, Any]
    role: RoleRecord | None


class PlayRecord(Struct, frozen=True):
    path: str  # with the line
    keywords: dict[str, Any]
    variables: Variables
    prompts: list[dict[str, Any]]
    files: list[str]  # all that the run has read
    inventory: Snapshot | None  # if it has changed
    is_awaited: bool  # the play waits for what the plugins set

    def variable_names(self) -> set[str]:
        names = set(self.variables)
        if self.inventory:
            names.update(*self.inventory.hosts.values(), *(group.variables for group in self.inventory.groups.values()))
        return names


class Delivery(Struct, frozen=True):
    event: Event
    play: PlayRecord | None = None  # with PlayStarted
    tasks: list[TaskRecord] = []  # with TaskStarted and HandlerNotified


class Settlement(Struct):
    """The variables that plugins have set."""

    hosts: dict[str, Variables] = {}
    groups: dict[str, Variables] = {}
    play: Variables = {}
    included: dict[str, Variables] = {}  # by host, as if by include_vars
    assigned: dict[str, Variables] = {}  # by host, as if by set_fact

    def names(self) -> list[str]:
        owners = (self.hosts, self.groups, {"": self.play}, self.included, self.assigned)
        return sorted({name for owner in owners for variables in owner.values() for name in variables})


def is_whole(end: RunFinished) -> bool:
    """Otherwise plugins get no statistics, as in Ansible: they would report a run that was cut short as a success."""
    return end.recap is not None and not (end.error or end.interrupted)
