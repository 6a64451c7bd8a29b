"""The parent's end of one worker."""

from __future__ import annotations

import socket
import threading
from contextlib import suppress

from ..plugin_loader import PROXIED_KINDS, registry
from ..runtime import sharing
from ..variables.host_state import HostState, HostUpdate, blank_state, difference
from .protocol.final_queue import framed
from .protocol.to_worker import EndPlay, Plugins, Reply


class WorkerHandle:
    """No method waits for the worker. Hold `lock` from `update_for` until the update is sent."""

    def __init__(self, number: int, pid: int, channel: socket.socket, inject_facts: bool) -> None:
        self.number = number
        self.pid = pid
        self.channel = channel
        self.lock = threading.RLock()
        self.closed = threading.Event()
        self._blank = blank_state(inject_facts)
        self._known: set[int] = set()
        self._states: dict[str, HostState] = {}
        self._folder_count = -1
        self._writing = threading.Lock()
        self._backlog: list[bytes] | None = None

    def send(self, order: object) -> None:
        if isinstance(order, Reply) and not order.updates:
            self._write(sharing.dumps(order, set()))  # The results thread replies, and must not wait for `lock`.
            return
        with self.lock:
            self._write(sharing.dumps(order, self._known))

    def update_for(self, host: str, state: HostState) -> HostUpdate | None:
        old = self._states.get(host, self._blank)
        self._states[host] = state
        return None if old is state else difference(host, old, state)

    def share_plugins(self) -> None:
        """Pass on the folders to search, if there are new ones, and the look-ups made so far."""
        if (count := len(registry.folders) + len(registry.playbook_folders)) != self._folder_count:
            self._folder_count = count
            found = {kind: dict(registry.loaders[kind].found) for kind in PROXIED_KINDS}
            self.send(Plugins(list(registry.playbook_folders), list(registry.folders), found))

    def end_play(self) -> None:
        with self.lock:
            self.send(EndPlay())
            self._known.clear()

    def hang_up(self) -> None:
        with suppress(OSError):
            self.channel.shutdown(socket.SHUT_WR)

    def _write(self, message: bytes) -> None:
        frame = framed(message)
        with self._writing:
            if self._backlog is not None:
                self._backlog.append(frame)
                return
            try:
                sent = self.channel.send(frame, socket.MSG_DONTWAIT)
            except BlockingIOError:
                sent = 0
            except OSError:
                return  # It has died, which the results thread sees too.
            if sent < len(frame):
                self._backlog = [frame[sent:]]
                threading.Thread(target=self._write_backlog, name="backlog", daemon=True).start()

    def _write_backlog(self) -> None:
        while True:
            with self._writing:
                frames, self._backlog = self._backlog, [] if self._backlog else None
            if not frames:
                return
            with suppress(OSError):
                self.channel.sendall(b"".join(frames))
