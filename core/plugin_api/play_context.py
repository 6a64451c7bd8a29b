"""How one task reaches one host: the connection, the user and become."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

PYTHONS = (*(f"python3.{minor}" for minor in range(14, 7, -1)), "/usr/bin/python3", "python3")


class PlayContext(Struct, frozen=True, kw_only=True):
    host: str  # the inventory host that is connected to
    connection: str = "local"
    address: str = ""
    port: int | None = None
    remote_user: str | None = None
    options: Mapping[str, Any] = {}  # the connection plugin's
    become: bool = False
    become_method: str = "sudo"
    become_user: str = "root"
    become_options: Mapping[str, Any] = {}  # the become plugin's
    secrets: Mapping[str, str] = {}  # the options of either that are passwords
    escalates: bool = False  # become is on, and for another user than the one who logs in
    executable: str = "/bin/sh"
    remote_tmp: str = "~/.ansible/tmp"
    python: str = ""  # empty for discovery
    pythons: tuple[str, ...] = PYTHONS  # what discovery tries
    python_places: tuple[str, ...] = ()  # where the task's own PATH looks for `python`, if that is a bare name
    silence_timeout: int = 60
    lock_descriptor: int = -1

    @property
    def shell(self) -> str:
        """What starts the agent, for which it must be a POSIX shell."""
        return "/bin/sh" if self.executable.endswith(("csh", "fish")) else self.executable

    def __repr__(self) -> str:
        become = f", become_user={self.become_user!r}" if self.become else ""
        return f"PlayContext(host={self.host!r}, connection={self.connection!r}, user={self.remote_user!r}{become})"
