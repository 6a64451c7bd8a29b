"""The caller's end: starts the sidecar, and talks to one fork of it."""

from __future__ import annotations

import io
import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Self

from ....core.errors import CallboardError, UnansweredError, VaultError
from ....core.events import Log
from ....core.loader import DataLoader
from ....core.plugin_loader import PluginRef, registry
from ....core.plugin_loader.search import search_path
from ....core.runtime import display
from ....core.runtime.current import current
from ....core.templating import RenderedMapping, Templar
from ..runtime import require_core
from .messages import Handle, Opening, Reply, Request


class _Sidecar:
    """One for each process that needs it. It exits when that process does, and its control socket closes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._control: socket.socket | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._collection_paths: list[str] = []

    def fork(self, descriptors: list[int]) -> None:
        with self._lock:
            paths = list(search_path())
            if (
                not self._control
                or not self._process
                or self._process.poll() is not None
                or paths != self._collection_paths
            ):
                self._control, self._collection_paths = self._start(paths), paths
            socket.send_fds(self._control, [b"f"], descriptors)

    def _start(self, collection_paths: list[str]) -> socket.socket:
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.server", str(theirs.fileno()), *collection_paths],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        return ours


_sidecar = _Sidecar()


class Session:
    """One plugin in one fork. `services` are the functions that it may call back, on the caller's thread."""

    def __init__(self, ref: PluginRef, loader: DataLoader, templar: Templar | None = None) -> None:
        require_core(f"The {ref.kind} plugin '{ref.name}'")
        self._ref = ref
        self._templar = templar
        self._shared: list[RenderedMapping] = []
        self._busy = False
        self.services: dict[str, Callable[..., Any]] = {
            "log": _log,
            "decrypt": loader.vault.decrypt,
            "keys": lambda number: list(self._shared[number]),
            "has": lambda number, key: key in self._shared[number],
            "item": self._item,
        }
        self._socket, theirs = socket.socketpair()
        # The sidecar kills the fork when this pipe closes, which covers our own death too.
        watched, self._lifeline = os.pipe()
        try:
            _sidecar.fork([theirs.fileno(), watched])
        except OSError as error:
            os.close(self._lifeline)
            raise CallboardError(f"Cannot start the process for Ansible's plugins: {error}") from error
        finally:
            theirs.close()
            os.close(watched)
        self._link = Connection(os.dup(self._socket.fileno()))
        self._opening: Opening | None = Opening(
            ref.kind, ref.name, tuple(registry.folders), loader.basedir, display.verbosity
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if not self._busy:
            # It ended well: what it left running may stay, and the next fork can have the plugin ready.
            with suppress(OSError):
                os.write(self._lifeline, f"{self._ref.kind} {self._ref.name}".encode())
        os.close(self._lifeline)
        self._link.close()
        self._socket.close()

    def call(self, function: str, *args: Any) -> Any:
        """Call `module:function` of the sidecar package, with the plugin's Opening and then these arguments."""
        self._busy = True
        with current.cancellation.on_cancel(self._interrupt):
            if self._opening:
                self._send(self._opening)
                self._opening = None
            self._send(Request(function, args))
            while isinstance(message := self._receive(), Request):
                self._send(self._serve(message))
        self._busy = False
        if message.error:
            raise message.error
        return message.value

    def _interrupt(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _serve(self, request: Request) -> Reply:
        try:
            return Reply(self.services[request.function](*request.args))
        except (VaultError, UnansweredError):
            raise  # the plugin can do nothing about these, and our callers must see their type
        except CallboardError as error:
            return Reply(error=error)

    def _item(self, number: int, key: Any) -> tuple[Any, ...]:
        mapping = self._shared[number]
        if key not in mapping:
            return ()
        value = mapping[key]
        return (value if isinstance(value, RenderedMapping) or not self._templar else self._templar.render(value),)

    def _send(self, message: Opening | Request | Reply) -> None:
        buffer = io.BytesIO()
        _Pickler(buffer, self._shared).dump(message)
        with suppress(OSError):  # the next read says what became of the fork
            self._link.send_bytes(buffer.getbuffer())

    def _receive(self) -> Request | Reply:
        try:
            message: Request | Reply = self._link.recv()
        except (EOFError, OSError):
            current.cancellation.check()
            raise CallboardError(f"The {self._ref.kind} plugin '{self._ref.name}' crashed: its process died.") from None
        return message


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, shared: list[RenderedMapping]) -> None:
        super().__init__(file)
        self._shared = shared

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, RenderedMapping):
            self._shared.append(value)
            return Handle, (len(self._shared) - 1,)
        if isinstance(value, Mapping):
            return dict, (list(value.items()),)
        if isinstance(value, list):
            return list, (tuple(value),)
        return NotImplemented


def _log(log: Log) -> None:
    display.sink(Log(log.level, log.text, current.host))
