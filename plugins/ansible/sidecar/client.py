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
from typing import Any, Self

from ....core.errors import CallboardError, UnansweredError, VaultError
from ....core.events import Log
from ....core.loader import DataLoader
from ....core.plugin_loader import PluginRef, registry
from ....core.plugin_loader.search import search_path
from ....core.runtime import display
from ....core.runtime.channel import Channel, framed
from ....core.runtime.current import current
from ....core.templating import RenderedMapping, Templar
from ..runtime import require_core
from .messages import CallReply, CallRequest, MappingHandle, PluginSetup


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
            running = self._process is not None and self._process.poll() is None
            if self._control is None or not running or paths != self._collection_paths:
                self._control = self._start(paths)
                self._collection_paths = paths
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


class PluginProcess:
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
        ours, theirs = socket.socketpair()
        ours.settimeout(None)  # a filter may have set a default for all sockets
        self._channel = Channel(ours)
        # The sidecar kills the fork when this pipe closes, which covers our own death too.
        watched, self._lifeline = os.pipe()
        try:
            _sidecar.fork([theirs.fileno(), watched])
        except OSError as error:
            os.close(self._lifeline)
            self._channel.close()
            raise CallboardError(f"Cannot start the process for Ansible's plugins: {error}") from error
        finally:
            theirs.close()
            os.close(watched)
        self._setup: PluginSetup | None = PluginSetup(
            ref.kind, ref.name, folders=tuple(registry.folders), basedir=loader.basedir, verbosity=display.verbosity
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
        self._channel.close()

    def call(self, function: str, *args: Any) -> Any:
        """Call `module:function` of the sidecar package, with the plugin's PluginSetup and then these arguments."""
        self._busy = True
        with current.cancellation.on_cancel(self._interrupt):
            if self._setup:
                self._send(self._setup)
                self._setup = None
            self._send(CallRequest(function, args))
            while isinstance(message := self._receive(), CallRequest):
                self._send(self._serve(message))
        self._busy = False
        if message.error:
            raise message.error
        return message.value

    def _interrupt(self) -> None:
        with suppress(OSError):
            self._channel.socket.shutdown(socket.SHUT_RDWR)

    def _serve(self, request: CallRequest) -> CallReply:
        try:
            return CallReply(self.services[request.function](*request.args))
        except (VaultError, UnansweredError):
            raise  # the plugin can do nothing about these, and our callers must see their type
        except CallboardError as error:
            return CallReply(error=error)

    def _item(self, number: int, key: Any) -> tuple[Any, ...]:
        """The value alone in a tuple, or an empty one if there is no such key."""
        mapping = self._shared[number]
        if key not in mapping:
            return ()
        value = mapping[key]
        if self._templar and not isinstance(value, RenderedMapping):
            value = self._templar.render(value)
        return (value,)

    def _send(self, message: PluginSetup | CallRequest | CallReply) -> None:
        buffer = io.BytesIO()
        _Pickler(buffer, self._shared).dump(message)
        with suppress(OSError):  # the next read says what became of the fork
            self._channel.socket.sendall(framed(buffer.getvalue()))

    def _receive(self) -> CallRequest | CallReply:
        try:
            message: CallRequest | CallReply = self._channel.receive()
        except EOFError:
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
            return MappingHandle, (len(self._shared) - 1,)
        if isinstance(value, Mapping):
            return dict, (list(value.items()),)
        if isinstance(value, list):
            return list, (tuple(value),)
        return NotImplemented


def _log(log: Log) -> None:
    display.sink(Log(log.level, log.text, current.host))
