"""The caller's end: starts the sidecar, and talks to one fork of it."""

from __future__ import annotations

import io
import os
import pickle
import select
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from ....core.errors import CallboardError, CancelledError, LimitError, UnansweredError, VaultError
from ....core.events import Level, Log
from ....core.loader import DataLoader
from ....core.plugin_loader import PluginRef, registry
from ....core.plugin_loader.search import search_path
from ....core.runtime import display, open_files, rehearsal, vault_reads
from ....core.runtime.channel import Channel, framed
from ....core.runtime.current import current
from ....core.templating import RenderedMapping, Templar
from ....core.templating.exports import export
from ..runtime import require_core
from .messages import ENDED_WELL, PLAIN, WITH_CORE, CallReply, CallRequest, MappingHandle, PluginSetup, Printed

if TYPE_CHECKING:
    from .references import References

Services = Mapping[str, Callable[..., Any]]


class _Sidecar:
    """One for each process that needs it. It exits when that process does, and its control socket closes."""

    def __init__(self) -> None:
        self.needs_core = False  # once a plugin has, every later fork gets it ready imported
        self._lock = threading.Lock()
        self._control: socket.socket | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._collection_paths: list[str] = []

    def fork(self, descriptors: list[int]) -> socket.socket:
        """Gives the control socket, which becomes readable only if the sidecar dies."""
        with self._lock:
            paths = list(search_path())
            running = self._process is not None and self._process.poll() is None
            if self._control is None or not running or paths != self._collection_paths:
                self._control = self._start(paths)
                self._collection_paths = paths
            socket.send_fds(self._control, [WITH_CORE if self.needs_core else PLAIN], descriptors)
            return self._control

    def _start(self, collection_paths: list[str]) -> socket.socket:
        ours, theirs = socket.socketpair()
        ours.settimeout(None)
        with theirs:
            arguments = [str(theirs.fileno()), str(open_files.users_limit or 0), *collection_paths]
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.server", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        return ours


_sidecar = _Sidecar()


def plugin_setup(ref: PluginRef, loader: DataLoader | None, *, needs_core: bool = True) -> PluginSetup:
    if needs_core:
        require_core(f"The {ref.kind} plugin '{ref.name}'")
        _sidecar.needs_core = True
    basedir = loader.basedir if loader else ""
    return PluginSetup(ref.kind, ref.name, tuple(registry.folders), basedir, display.verbosity, needs_core)


def task_process() -> PluginProcess:
    """The fork that all of this task's plugins share. Outside a task, it lasts as long as the thread."""
    rehearsal.refuse()  # a plugin may keep state from item to item
    process = current.plugin_process
    if not isinstance(process, PluginProcess) or not process.usable:
        current.end_task()
        process = current.plugin_process = PluginProcess()
    return process


class PluginProcess:
    """One fork. Calls nest: while the caller serves one of the fork's requests, it may call the fork again."""

    def __init__(self) -> None:
        self._playbooks = len(registry.playbook_folders)
        self._shared: list[tuple[RenderedMapping, Templar | None]] = []
        self._services: list[Services] = []  # of each call that is under way
        self._templar: Templar | None = None
        self._plugin = "plugin"
        self.at_end: dict[Hashable, Callable[[], None]] = {}  # what to do first if it is closed in good order
        ours, theirs = socket.socketpair()
        ours.settimeout(None)  # a filter may have set a default for all sockets
        self._channel = Channel(ours)
        # The sidecar kills the fork when this pipe closes, which covers our own death too.
        watched, self._lifeline = os.pipe()
        self._release = weakref.finalize(self, _release, ours, self._lifeline)
        try:
            self._hand_over(theirs.fileno(), watched)
        except BaseException:
            self._release()
            raise
        finally:
            theirs.close()
            os.close(watched)

    def _hand_over(self, *descriptors: int) -> None:
        """Waits for the sidecar's receipt, since macOS may drop a descriptor that is closed on its way."""
        link = self._channel.socket
        try:
            control = _sidecar.fork(list(descriptors))
            poller = select.poll()
            poller.register(link, select.POLLIN)
            poller.register(control, select.POLLIN)
            with current.cancellation.on_cancel(self._interrupt):
                received = link.fileno() in dict(poller.poll()) and link.recv(1)
        except OSError as error:
            raise CallboardError(f"Cannot start the process for Ansible's plugins: {error}") from error
        current.cancellation.check()
        if not received:
            raise CallboardError("The process for Ansible's plugins ended before it could run one.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def usable(self) -> bool:
        """A later playbook may bring collections that an idle fork cannot find."""
        return self._release.alive and (bool(self._services) or self._playbooks == len(registry.playbook_folders))

    @cached_property
    def references(self) -> References:
        from .references import References  # imports Jinja

        return References(self._apply)

    def close(self) -> None:
        with suppress(CancelledError):
            while self.at_end and self.usable and not self._services:
                self.at_end.popitem()[1]()
        if self._release.alive and not self._services:
            with suppress(OSError):
                os.write(self._lifeline, ENDED_WELL)  # what it left running may stay
        self._release()

    def call(
        self,
        function: str,
        setup: PluginSetup,
        *args: Any,
        loader: DataLoader | None = None,
        templar: Templar | None = None,
        services: Services | None = None,
    ) -> Any:
        """Call `module:function` of the sidecar package. It may call `services` back, on this thread."""
        offered = dict(services or {})
        if loader := templar.loader if templar else loader:
            offered["decrypt"] = loader.vault.decrypt
        outer = self._plugin, self._templar
        self._plugin, self._templar = f"{setup.kind} plugin '{setup.name}'", templar
        try:
            return self._exchange(CallRequest(function, args, setup), offered)
        finally:
            self._plugin, self._templar = outer

    def _apply(self, *args: Any) -> Any:
        return self._exchange(CallRequest("fork:apply", args), {})

    def _exchange(self, request: CallRequest, services: Services) -> Any:
        self._services.append(services)
        try:
            with current.cancellation.on_cancel(self._interrupt):
                self._send(request)
                while isinstance(message := self._receive(), CallRequest):
                    self._send(self._serve(message))
        except BaseException:
            self._release()  # it is left in the middle of a call
            raise
        finally:
            self._services.pop()
        if message.environment is not None and current.plugin_process is self:
            current.environment = message.environment
        if message.error:
            raise message.error
        return message.value

    def _interrupt(self) -> None:
        with suppress(OSError):
            self._channel.socket.shutdown(socket.SHUT_RDWR)

    def _serve(self, request: CallRequest) -> CallReply:
        try:
            return CallReply(self._service(request.function)(*request.args))
        except (VaultError, UnansweredError, LimitError):
            raise  # the plugin can do nothing about these, and our callers must see their type
        except CallboardError as error:
            return CallReply(error=error)

    def _service(self, name: str) -> Callable[..., Any]:
        match name:
            case "keys":
                return lambda number: list(self._shared[number][0])
            case "has":
                return lambda number, key: key in self._shared[number][0]
            case "item":
                return self._item
            case "apply":
                return partial(self.references.apply, export)
        for services in reversed(self._services):
            if name in services:
                return services[name]
        raise CallboardError(f"The {self._plugin} asked for '{name}', which it cannot have here.")

    def _item(self, number: int, key: Any) -> tuple[Any, ...]:
        """The value alone in a tuple, or an empty one if there is no such key."""
        mapping, templar = self._shared[number]
        if key not in mapping:
            return ()
        value = mapping[key]
        if templar and not isinstance(value, RenderedMapping):
            value = templar.render(value)
        return (value,)

    def _share(self, mapping: RenderedMapping) -> int:
        self._shared.append((mapping, self._templar))
        return len(self._shared) - 1

    def _send(self, message: CallRequest | CallReply) -> None:
        buffer = io.BytesIO()
        _Pickler(buffer, self._share).dump(message)
        with suppress(OSError):  # the next read says what became of the fork
            self._channel.socket.sendall(framed(buffer.getvalue()))

    def _receive(self) -> CallRequest | CallReply:
        while True:
            try:
                message: CallRequest | CallReply | Log | Printed = self._channel.receive()
            except EOFError:
                current.cancellation.check()
                raise CallboardError(f"The {self._plugin} crashed: its process died.") from None
            if not isinstance(message, Log | Printed):
                return message
            _show(message)


def _release(link: socket.socket, lifeline: int) -> None:
    os.close(lifeline)
    link.close()


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, share: Callable[[RenderedMapping], int]) -> None:
        super().__init__(file)
        self._share = share

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, RenderedMapping):
            return MappingHandle, (self._share(value),)
        if isinstance(value, Mapping):
            return dict, (list(value.items()),)
        if isinstance(value, list):
            return list, (tuple(value),)
        return NotImplemented


def _show(message: Log | Printed) -> None:
    match message:
        case Printed(text):
            if not current.no_log:
                display.info(text)
        case Log(level=Level.WARNING):
            display.warn(message.text)
        case Log(level=Level.DEPRECATION):
            display.deprecated(message.text)
        case _:
            display.sink(Log(message.level, message.text, current.host, vaulted=vault_reads.happened()))
