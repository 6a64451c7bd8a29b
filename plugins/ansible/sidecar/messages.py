"""What a caller and its fork of the sidecar say to each other."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from ....core.errors import CallboardError


class CallRequest(Struct, frozen=True):
    """Asks the other end to call a function. While the fork works on one, it may send its own."""

    function: str
    args: tuple[Any, ...]


class CallReply(Struct, frozen=True):
    value: Any = None
    error: CallboardError | None = None


class PluginSetup(Struct, frozen=True):
    """The first message: the plugin that this fork is for, and where plugins are found."""

    kind: str
    name: str
    folders: tuple[str, ...]
    basedir: str
    verbosity: int


class MappingHandle(Struct, frozen=True):
    """Stands for a mapping that is too large to send, such as `hostvars`. The fork asks for it piece by piece."""

    number: int


class GroupRecord(Struct, frozen=True):
    variables: dict[str, Any]
    hosts: list[str]
    children: list[str]
    priority: int


class Snapshot(Struct, frozen=True):
    """An inventory, as names and variables."""

    hosts: dict[str, dict[str, Any]]
    groups: dict[str, GroupRecord]
