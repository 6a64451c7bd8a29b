"""Serves one play's view of the hosts' variables to the workers."""

from __future__ import annotations

import threading
from collections.abc import Iterable

from ..errors import CallboardError
from ..plugin_api.action import AddHost, JoinGroup
from ..runtime.cancellation import Cancellation
from ..runtime.current import current
from ..variables.manager import VariableManager
from .protocol.to_parent import FetchHost, FetchHosts, FetchInventory, HostVarsSend
from .protocol.to_worker import HostStates, InventoryEdited, InventoryLayers, Reply
from .worker_handle import WorkerHandle


class HostVarsManager:
    """Each request has a thread of its own, since one may have to wait for a vault password."""

    def __init__(self, variables: VariableManager) -> None:
        self._variables = variables
        self._serving = False

    def start(self) -> None:
        self._serving = True

    def shut_down(self) -> None:
        self._serving = False

    def receive(self, worker: WorkerHandle, message: HostVarsSend) -> None:
        threading.Thread(target=self._serve, args=(worker, message), name="hostvars", daemon=True).start()

    def _serve(self, worker: WorkerHandle, message: HostVarsSend) -> None:
        current.bind(message.asker, Cancellation())
        try:
            self._answer(worker, message)
        except CallboardError as error:
            worker.send(Reply(message.request, error))
        except Exception as error:  # The asker must get an answer, whatever happens.
            worker.send(Reply(message.request, CallboardError(f"Cannot read the hosts' variables: {error!r}")))

    def _answer(self, worker: WorkerHandle, message: HostVarsSend) -> None:
        if not self._serving:
            raise CallboardError("The play has ended, and its variables are no longer served.")
        match message.wanted:
            case AddHost(name, groups, variables):
                changed = self._variables.add_host(name, groups, variables)
                worker.send(Reply(message.request, InventoryEdited(changed)))
            case JoinGroup(group, parents):
                changed = self._variables.join_group(message.asker, group, parents)
                worker.send(Reply(message.request, InventoryEdited(changed)))
            case FetchHost(host):
                self._variables.state(host)  # It may wait for a vault password here, where it holds no lock.
                self._send_states(worker, message.request, [host])
            case FetchHosts(hosts):
                everyone = self._variables.run_variables.host_names.values
                self._send_states(worker, message.request, everyone if hosts is None else hosts)
            case FetchInventory(host, roots):
                worker.send(Reply(message.request, InventoryLayers(self._variables.inventory_layers(host, roots))))

    def _send_states(self, worker: WorkerHandle, request: int, hosts: Iterable[str]) -> None:
        updates = []
        left_out = set()
        with current.without_waiting(), worker.lock:
            version = self._variables.version
            for host in hosts:
                try:
                    state = self._variables.state(host)
                except CallboardError:
                    left_out.add(host)
                    continue
                if update := worker.update_for(host, state):
                    updates.append(update)
            worker.send(Reply(request, HostStates(version, tuple(updates), left_out)))
