"""Serves one play's view of the hosts' variables to the workers."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from ..errors import CallboardError
from ..plugin_api.action import AddHost, JoinGroup
from ..runtime.current import current
from ..variables.manager import VariableManager
from .protocol.to_parent import HostVarsSend
from .protocol.to_worker import Reply

if TYPE_CHECKING:
    from .worker_handle import WorkerHandle


class HostVarsManager:
    """Each request has a thread of its own, since one may have to wait for a vault password."""

    def __init__(self, variables: VariableManager) -> None:
        self._variables = variables
        self.running = True

    def shut_down(self) -> None:
        self.running = False

    def receive(self, worker: WorkerHandle, request: HostVarsSend) -> None:
        threading.Thread(target=self._serve, args=(worker, request), name="hostvars", daemon=True).start()

    def _serve(self, worker: WorkerHandle, request: HostVarsSend) -> None:
        current.host = request.asker
        try:
            if not self.running:
                raise CallboardError("The play has ended, and its variables are no longer served.")
            if request.change is not None:
                worker.send(Reply(request.request, self._change_inventory(request.asker, request.change)))
            elif request.host is not None:
                self._variables.state(request.host)
                self._send_states(worker, request.request, [request.host])
            else:
                self._send_states(worker, request.request, list(self._variables.run_variables.host_names.values))
        except CallboardError as error:
            worker.send(Reply(request.request, error))
        except Exception as error:  # The asker must get an answer, whatever happens.
            worker.send(Reply(request.request, CallboardError(f"Cannot read the hosts' variables: {error!r}")))

    def _send_states(self, worker: WorkerHandle, request: int, hosts: Sequence[str]) -> None:
        """Replies with the version that is now whole, and the hosts that had to be left out of it."""
        with current.without_waiting(), worker.lock:
            version, updates, left_out = self._variables.version, [], set(hosts)
            for host in hosts:
                with suppress(CallboardError):
                    updates.append(worker.update_for(host, self._variables.state(host)))
                    left_out.remove(host)
            worker.send(Reply(request, (version, left_out), tuple(filter(None, updates))))

    def _change_inventory(self, host: str, change: AddHost | JoinGroup) -> bool:
        if isinstance(change, AddHost):
            self._variables.added_hosts.append(str(change.name))
            return self._variables.change_inventory(
                lambda inventory: inventory.add_host(change.name, change.groups, change.variables), [change.name]
            )
        return self._variables.join_group(host, change.group, change.parents)
