"""What the parent tells a worker."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from ...agent.reports import AgentsMessage
from ...errors import CallboardError
from ...playbook.model import Task
from ...playbook.play_variables import PlayVariables
from ...plugin_loader import PluginRef
from ...prompts.messages import PromptReply
from ...settings import Settings
from ...values.layers import Layer
from ...variables.assembly import RunVariables
from ...variables.host_state import HostUpdate

# preview: in check mode and unseen, for --confirm. probe: only connect and become, for --ask-early.
# ad hoc: the operator's own, and no part of the play.
Mode = Literal["run", "preview", "probe", "ad hoc"]


class Setup(Struct, frozen=True):
    """A worker's first order. It comes again when another run takes the worker over, with its logins."""

    settings: Settings
    directory: str
    environment: dict[str, str]
    vault_secrets: list[tuple[str, bytes]]


class AddPlugins(Struct, frozen=True):
    playbook_directories: list[str]
    directories: list[str]
    found: dict[str, dict[tuple[str, tuple[str, ...]], PluginRef]]  # by kind, then by name and collections


class AddVaultNames(Struct, frozen=True):
    """It precedes the first order that could carry such a variable."""

    names: list[str]


class StartJob(Struct, frozen=True, kw_only=True):
    job: int
    host: str
    task: Task
    run: RunVariables
    play: PlayVariables
    version: int  # of the hosts' variables
    update: HostUpdate | None
    mode: Mode = "run"
    reread: bool = False  # files may have been edited


class HostStates(Struct, frozen=True):
    """With these updates, the hosts that were asked for are at `version`, but for those left out."""

    version: int
    updates: tuple[HostUpdate, ...]
    left_out: set[str]  # their variables are in a vault that is still locked


class InventoryLayers(Struct, frozen=True):
    layers: tuple[Layer, ...]


class InventoryEdited(Struct, frozen=True):
    changed: bool


ReplyValue = PromptReply | HostStates | InventoryLayers | InventoryEdited | CallboardError


class Reply(Struct, frozen=True):
    request: int
    value: ReplyValue


class Cancel(Struct, frozen=True):
    job: int
    reason: str


class Ping(Struct, frozen=True):
    """Asks for a sign of life."""


class Reset(Struct, frozen=True):
    host: str


class SetSshAgent(Struct, frozen=True):
    path: str


class EndPlay(Struct, frozen=True):
    """Both sides forget the shared objects sent so far."""


Order = (
    Setup
    | AddPlugins
    | AddVaultNames
    | StartJob
    | Reply
    | Cancel
    | Ping
    | Reset
    | SetSshAgent
    | EndPlay
    | AgentsMessage
)
