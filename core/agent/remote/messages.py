"""What the controller sends to an agent, for both ends. A host never imports this, since `typing` is slow to load."""

from __future__ import annotations

from typing import Any, Literal, Mapping, TypedDict

Role = Literal["login", "become", "forking"]


class AgentConfig(TypedDict):
    role: Role
    interpreter: str  # the path that it was started by
    heartbeat: float  # seconds between signs of life, or 0 for none
    remote_tmp: str
    reads_profile: bool  # whether a shell's profile may have shaped its environment


class RequestHeader(TypedDict):
    """The JSON at the start of a CALL frame."""

    function: str  # "module:name"
    args: Mapping[str, Any]
    warm: str | None  # runs in the forking agent itself, before it forks for `function`
    even_if_stale: bool
    handed_over: bool  # the payload and the upload are only the paths of files that hold them


class TunnelArgs(TypedDict):
    argv: list[str]
    terminal: bool  # a controlling terminal beside its pipes, for requiretty and for doas
    login_shell: bool  # `argv` is one command line, for the user's shell
