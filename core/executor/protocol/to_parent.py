"""What workers say on the FinalQueue."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ...events import Event, Log
    from ...plugin_api.action import AddHost, JoinGroup
    from ...plugin_loader import PluginRef
    from .report import TaskReport

# Equality and repr are left out: they are slow to generate at start-up, and a repr could show a secret.


@dataclass(frozen=True, eq=False, repr=False)
class TaskResult:
    """How a job ended. Each job has exactly one."""

    job: int
    report: TaskReport


@dataclass(frozen=True, eq=False, repr=False)
class CallbackSend:
    """An event for the front ends: a loop item, a retry, the lock."""

    event: Event


@dataclass(frozen=True, eq=False, repr=False)
class DisplaySend:
    """A warning or a -v line, or else a piece of a job's live output."""

    log: Log | None = None
    job: int = 0
    stream: str = ""
    text: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class PromptSend:
    """A question for the broker, or a verdict on an answer."""

    request: int | None  # None if it wants no reply
    payload: Any


@dataclass(frozen=True, eq=False, repr=False)
class PluginLoaderSend:
    """A look-up that a worker has made, and its outcome."""

    loader_name: str
    method: str
    name: str
    collections: tuple[str, ...]
    ref: PluginRef


@dataclass(frozen=True, eq=False, repr=False)
class HostVarsSend:
    """Asks for one host's variables, for those of all hosts, or for a change to the inventory."""

    request: int
    asker: str
    host: str | None = None
    change: AddHost | JoinGroup | None = None


@dataclass(frozen=True, eq=False, repr=False)
class SecretSend:
    """A value that the parent must mask from now on."""

    vaulted: bool
    value: str


@dataclass(frozen=True, eq=False, repr=False)
class ResetSend:
    """The other workers must drop their links to this host too."""

    host: str
