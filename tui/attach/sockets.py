"""Both processes: the private directory in which each run listens.

It is beside the journals, since a login's own runtime directory goes when that login does. A socket's path may have
only about a hundred bytes, so each is reached from within the directory. Call all of this before any thread starts.
"""

from __future__ import annotations

import os
import socket
import struct
from collections.abc import Iterator
from contextlib import chdir, closing, suppress
from typing import NamedTuple

import msgspec

from ...core.journal.directory import state_directory
from ...core.journal.format import encode_line
from .protocol import VERSION, Hello, RunStatus, Welcome

_STATUS_SECONDS = 5


class LiveRun(NamedTuple):
    socket_name: str
    status: RunStatus


class Listener:
    def __init__(self) -> None:
        """Raises OSError if there can be no such socket."""
        directory = _directory()
        for private in (os.path.dirname(directory), directory):
            os.makedirs(private, 0o700, exist_ok=True)
        if os.stat(directory).st_uid != os.geteuid():
            raise PermissionError(0, f"{directory} is another user's")
        os.chmod(directory, 0o700)
        self.id = os.urandom(4).hex()
        self.name = f"{socket.gethostname()}.{self.id}"  # a home directory may be shared with other machines
        self.socket = socket.socket(socket.AF_UNIX)
        self._path = os.path.join(directory, self.name)
        with chdir(directory):
            self.socket.bind(self.id)
            self.socket.listen()
            os.chmod(self.id, 0o600)
            os.rename(self.id, self.name)  # only now, or it could be cleared away as a dead run's

    def accept(self) -> socket.socket:
        while True:
            connection, _ = self.socket.accept()
            if _is_own_user(connection):
                return connection
            connection.close()

    def remove(self) -> None:
        with suppress(OSError):
            os.unlink(self._path)


def connect(name: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    try:
        with chdir(_directory()):
            connection.connect(name)
    except OSError:
        connection.close()
        raise
    return connection


def live_runs() -> list[LiveRun]:
    """Newest first. The sockets of runs that were killed are cleared away."""
    return sorted(_ask_each_run(), key=lambda run: -run.status.start.at)


def _ask_each_run() -> Iterator[LiveRun]:
    names = []
    with suppress(OSError):
        names = os.listdir(_directory())
    for name in names:
        if name.rpartition(".")[0] != socket.gethostname():
            continue
        with suppress(OSError, msgspec.DecodeError):
            try:
                yield LiveRun(name, _status(name))
            except ConnectionRefusedError:
                os.unlink(os.path.join(_directory(), name))


def _status(name: str) -> RunStatus:
    with closing(connect(name)) as connection, connection.makefile("rb") as lines:
        connection.settimeout(_STATUS_SECONDS)
        connection.sendall(encode_line(Hello(VERSION, watching=False)))
        return msgspec.json.decode(lines.readline(), type=Welcome).status


def _directory() -> str:
    return os.path.join(state_directory(), "sockets")


def _is_own_user(connection: socket.socket) -> bool:
    """The directory's mode keeps out all but root. Linux can tell root apart too."""
    if not hasattr(socket, "SCM_CREDENTIALS"):
        return True
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
    _, user, _ = struct.unpack("iII", credentials)
    return bool(user == os.geteuid())
