"""What the tasks of one worker share: its links to the parent, its connections and its caches."""

from __future__ import annotations

import itertools
import os
import queue
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...errors import CallboardError
from ...events import LockChanged
from ...loader import DataLoader
from ...plugin_api.action import AddHost, JoinGroup
from ...plugin_loader import PluginRef, registry
from ...prompts.connection_lock import ConnectionLock
from ...runtime import display
from ...runtime.cancellation import Cancellation
from ...runtime.current import current
from ...values import masking
from ...variables.assembly import Assembler
from ...vault import Vault
from ..protocol.final_queue import Sender
from ..protocol.to_parent import CallbackSend, DisplaySend, HostVarsSend, PluginLoaderSend, PromptSend, SecretSend
from ..protocol.to_worker import Reply, Setup
from .host_mirror import HostMirror
from .live_output import LiveOutput

if TYPE_CHECKING:
    from ...prompts.client import PromptClient
    from ...transport import ConnectionPool


class WorkerServices:
    def __init__(self, setup: Setup, sender: Sender, lock_descriptor: int) -> None:
        self.settings = setup.settings
        self.lock_descriptor = lock_descriptor
        self.send = sender.send
        vault = Vault(self.settings, lambda vault_id, envelope: self.prompts.ask_vault(vault_id, envelope))
        vault.secrets.extend(setup.vault_secrets)
        self.loader = DataLoader(self.settings, vault)
        self.assembler = Assembler(self.settings, self.loader)
        self.mirror = HostMirror(self.assembler, self._fetch_hosts)
        self.live_output = LiveOutput(self.send)
        self._numbers = itertools.count(1)
        self._awaited: dict[int, queue.SimpleQueue[Any]] = {}
        self._making = threading.Lock()
        self._pool: ConnectionPool | None = None
        self._prompts: PromptClient | None = None

        display.verbosity = self.settings.log_level
        display.sink = lambda log: self.send(DisplaySend(log))
        masking.listener = lambda vaulted, value: self.send(SecretSend(vaulted, str(value)))
        registry.settings = self.settings
        registry.observer = self._report_plugin

    @property
    def pool(self) -> ConnectionPool:
        """Made on first use, as are the prompts: a play that touches no host does not pay for their imports."""
        with self._making:
            if self._pool is None:
                from ...transport import ConnectionPool

                self._pool = ConnectionPool(self.settings, self.loader)
            return self._pool

    @property
    def prompts(self) -> PromptClient:
        with self._making:
            if self._prompts is None:
                from ...prompts.client import PromptClient

                self._prompts = PromptClient(
                    self._ask,
                    lambda payload: self.send(PromptSend(None, payload)),
                    ConnectionLock(self.lock_descriptor, self._report_lock),
                )
            return self._prompts

    def change_inventory(self, change: AddHost | JoinGroup) -> bool:
        return bool(self._ask_hostvars_manager(None, change))

    def deliver(self, reply: Reply) -> None:
        if inbox := self._awaited.get(reply.request):
            inbox.put(reply.value)

    def reset(self, host: str) -> None:
        if self._pool:
            self._pool.reset(host)

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def _ask(self, payload: Any, cancellation: Cancellation) -> Any:
        with cancellation.question_open():
            return self._request(lambda number: PromptSend(number, payload), cancellation)

    def _fetch_hosts(self, host: str | None) -> tuple[int, set[str]]:
        version, left_out = self._ask_hostvars_manager(host, None)
        return version, left_out

    def _ask_hostvars_manager(self, host: str | None, change: AddHost | JoinGroup | None) -> Any:
        reply = self._request(lambda number: HostVarsSend(number, current.host, host, change), current.cancellation)
        if isinstance(reply, CallboardError):
            raise reply
        return reply

    def _request(self, make: Callable[[int], object], cancellation: Cancellation) -> Any:
        number = next(self._numbers)
        inbox = self._awaited[number] = queue.SimpleQueue()
        try:
            with cancellation.on_cancel(lambda: inbox.put(None)):
                self.send(make(number))
                reply = inbox.get()
        finally:
            del self._awaited[number]
        cancellation.check()
        return reply

    def _report_plugin(self, method: str, name: str, collections: tuple[str, ...], ref: PluginRef) -> None:
        self.send(PluginLoaderSend(ref.kind, method, name, collections, ref))

    def _report_lock(self, state: str, host: str) -> None:
        self.send(CallbackSend(LockChanged(state, os.getpid(), host)))
