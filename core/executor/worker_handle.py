"""The parent's end of one worker."""

from __future__ import annotations

import os
import threading

from ..agent.remote.frames import Outlet
from ..plugin_loader import PROXIED_KINDS, registry
from ..runtime import sharing, vault_reads
from ..runtime.channel import Channel, framed
from ..variables.host_state import HostState, HostUpdate, blank_state, difference
from .protocol.to_worker import AddPlugins, AddVaultNames, EndPlay, HostStates, InventoryLayers, Order, Reply, Setup


class WorkerHandle:
    """No method waits for the worker. Hold `lock` from `update_for` until the update is sent."""

    def __init__(self, number: int, pid: int, channel: Channel, inject_facts: bool) -> None:
        self.number = number
        self.pid = pid
        self.channel = channel
        self.heard = 0.0  # when it last said anything
        self.lock = threading.RLock()
        self.closed = threading.Event()  # set once the results thread has read the channel to its end
        self._outlet = Outlet(os.dup(channel.socket.fileno()))
        self._blank = blank_state(inject_facts)
        self._shared_ids: set[int] = set()  # of the shared objects that it has
        self._states: dict[str, HostState] = {}
        self._directory_count = -1
        self._vault_name_count = 0

    def send(self, order: Order) -> None:
        if isinstance(order, Reply) and not isinstance(order.value, HostStates | InventoryLayers):
            # It holds no shared object, and an answer to a question must not wait for `lock`.
            self._outlet.write(framed(sharing.dumps(order, set())))
            return
        with self.lock:
            if len(vault_reads.names) > self._vault_name_count and not isinstance(order, Setup):
                names = vault_reads.names_from(self._vault_name_count)
                self._vault_name_count += len(names)
                self._outlet.write(framed(sharing.dumps(AddVaultNames(names), set())))
            self._outlet.write(framed(sharing.dumps(order, self._shared_ids)))

    def update_for(self, host: str, state: HostState) -> HostUpdate | None:
        old = self._states.get(host, self._blank)
        if old is state:
            return None
        self._states[host] = state
        return difference(host, old, state)

    def share_plugins(self) -> None:
        """Pass on the directories to search, if there are new ones, and the look-ups made so far."""
        count = len(registry.folders) + len(registry.playbook_folders)
        if count == self._directory_count:
            return
        self._directory_count = count
        found = {kind: dict(registry.loaders[kind].found) for kind in PROXIED_KINDS}
        self.send(AddPlugins(list(registry.playbook_folders), list(registry.folders), found))

    def start_over(self, setup: Setup) -> None:
        """For another run."""
        self.end_play()
        self._states.clear()
        self._directory_count = -1
        self.send(setup)

    def end_play(self) -> None:
        with self.lock:
            self.send(EndPlay())
            self._shared_ids.clear()

    def close(self) -> None:
        self._outlet.close()
        self.channel.close()
