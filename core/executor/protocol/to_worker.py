"""What the parent tells a worker."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from ...playbook.model import Task
    from ...playbook.play_variables import PlayVariables
    from ...plugin_loader import PluginRef
    from ...settings import Settings
    from ...variables.assembly import RunVariables
    from ...variables.host_state import HostUpdate

# preview: in check mode and unseen, for --confirm. probe: only connect and become, for --ask-early.
Mode = Literal["run", "preview", "probe"]


class Setup(Struct, frozen=True):
    settings: Settings
    folder: str
    environment: dict[str, str]
    vault_secrets: list[tuple[str, bytes]]


class Plugins(Struct, frozen=True):
    playbook_folders: list[str]
    folders: list[str]
    found: dict[str, dict[tuple[str, tuple[str, ...]], PluginRef]]


class Assignment(Struct, frozen=True):
    job: int
    host: str
    task: Task
    run: RunVariables
    play: PlayVariables
    version: int
    update: HostUpdate | None
    mode: Mode = "run"
    reread: bool = False  # files may have been edited


class Reply(Struct, frozen=True):
    request: int
    value: Any = None
    updates: tuple[HostUpdate, ...] = ()


class Cancel(Struct, frozen=True):
    job: int
    reason: str


class Reset(Struct, frozen=True):
    host: str


class EndPlay(Struct, frozen=True):
    """Both sides forget the shared objects sent so far."""
