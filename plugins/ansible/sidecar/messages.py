"""What a caller and its fork of the sidecar say to each other."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from ....core.errors import CallboardError

# What goes with a new fork's descriptors, and what ends its lifeline.
PLAIN = b"p"
WITH_CORE = b"c"
ENDED_WELL = b"w"


class PluginSetup(Struct, frozen=True):
    """The plugin that a call is for, and where plugins are found."""

    kind: str
    name: str
    folders: tuple[str, ...]
    basedir: str
    verbosity: int
    needs_core: bool


class CallRequest(Struct, frozen=True):
    """Asks the other end to call a function. While an end works on one, it may send its own."""

    function: str
    args: tuple[Any, ...]
    setup: PluginSetup | None = None  # comes before the arguments


class CallReply(Struct, frozen=True):
    value: Any = None
    error: CallboardError | None = None
    environment: dict[str, str] | None = None  # the fork's, if it has changed


class Printed(Struct, frozen=True):
    """Like a `Log`, it gets no reply."""

    text: str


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
