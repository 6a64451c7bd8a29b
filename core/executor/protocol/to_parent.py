"""What workers say on the FinalQueue."""

from __future__ import annotations

from dataclasses import dataclass

from msgspec import Struct

from ...agent.reports import AgentsMessage
from ...events import Event, Log
from ...plugin_api.action import AddHost, JoinGroup
from ...plugin_loader import PluginRef
from ...prompts.messages import PromptMessage
from .report import JobReport

# Equality and repr are left out: they are slow to generate at start-up, and a repr could show a secret.


@dataclass(frozen=True, eq=False, repr=False)
class JobResult:
    """How a job ended. Each job has exactly one."""

    job: int
    report: JobReport


@dataclass(frozen=True, eq=False, repr=False)
class CallbackSend:
    """An event for the front ends: a loop item, a retry, the lock."""

    event: Event


class OutputPiece(Struct, frozen=True):
    job: int
    stream: str
    text: str
    vaulted: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class DisplaySend:
    """A warning, a -v line, or a piece of a job's live output."""

    content: Log | OutputPiece


@dataclass(frozen=True, eq=False, repr=False)
class PromptSend:
    """A question for the broker, or a verdict on an answer."""

    request: int | None  # None if it wants no reply
    payload: PromptMessage


@dataclass(frozen=True, eq=False, repr=False)
class PluginLoaderSend:
    """A look-up that a worker has made, and its outcome."""

    loader_name: str
    method: str
    name: str
    collections: tuple[str, ...]
    ref: PluginRef


class FetchHosts(Struct, frozen=True):
    """It never waits for a vault password, but leaves such a host out."""

    hosts: tuple[str, ...] | None  # None for all


class FetchHost(Struct, frozen=True):
    host: str


class FetchInventory(Struct, frozen=True):
    """A host's inventory variables, with the `group_vars` and `host_vars` of other directories than the playbook's."""

    host: str
    roots: tuple[str, ...]


HostVarsRequest = FetchHosts | FetchHost | FetchInventory | AddHost | JoinGroup


@dataclass(frozen=True, eq=False, repr=False)
class HostVarsSend:
    """Asks for hosts' variables, or for a change to the inventory."""

    request: int
    asker: str
    wanted: HostVarsRequest


@dataclass(frozen=True, eq=False, repr=False)
class SecretSend:
    """A value that the parent must mask from now on."""

    sensitive: bool
    value: str


@dataclass(frozen=True, eq=False, repr=False)
class VaultNamesSend:
    """Variables that may hold a vault value from now on."""

    names: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class ResetSend:
    """The other workers must drop their links to this host too."""

    host: str


@dataclass(frozen=True, eq=False, repr=False)
class AgentsSend:
    """For the other workers, about idle become agents."""

    message: AgentsMessage


@dataclass(frozen=True, eq=False, repr=False)
class TimeoutSend:
    """A job's time starts anew: before each item, with the report for if it runs out, and before each action."""

    job: int
    seconds: float  # 0 for no limit
    thread: int  # as the kernel knows it
    report: JobReport | None
    acting: bool


@dataclass(frozen=True, eq=False, repr=False)
class PongSend:
    """The answer to a Ping."""


Message = (
    AgentsSend
    | JobResult
    | CallbackSend
    | DisplaySend
    | PromptSend
    | PluginLoaderSend
    | HostVarsSend
    | SecretSend
    | VaultNamesSend
    | ResetSend
    | TimeoutSend
    | PongSend
)
