"""What a worker and its forks say to each other about connection and become plugins. Both ends import it."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from .messages import PluginSetup


class Definition(Struct, frozen=True):
    """One option in a plugin's documentation."""

    name: str
    variables: tuple[str, ...]
    ini: tuple[tuple[str, str], ...]
    env: tuple[str, ...]
    default: Any


class Description(Struct, frozen=True):
    options: list[Definition]
    helpers_options: list[Definition] = []  # of a connection's shell, and of the plugins for a device's system
    is_device: bool = False
    default_user: str | None = None
    extras_prefix: str = ""  # every variable that starts so is the plugin's
    needs_terminal: bool = False


class Login(Struct, frozen=True):
    """All that a connection plugin is given, but for the password, which the fork asks for."""

    fields: dict[str, Any]  # of the play context
    variables: dict[str, Any]
    sends_password: bool  # at once, and not only after the host has refused a login without one


class Escalation(Struct, frozen=True):
    """All that a become plugin is given."""

    setup: PluginSetup
    options: dict[str, Any]
    variables: dict[str, Any]
    executable: str


class Outcome(Struct):
    """Of a command behind become."""

    rc: int = 1
    stdout: bytes = b""
    stderr: bytes = b""
    prompted: bool = False
    lacks_password: bool = False


class DeviceTask(Struct, frozen=True):
    number: int
    login: Login
    sends_become_password: bool
    silence_timeout: int
