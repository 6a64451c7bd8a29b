"""What the jobs of one worker share: its link to the parent, its connections and its caches."""

from __future__ import annotations

import itertools
import os
import queue
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from ...errors import CallboardError
from ...events import LockChanged
from ...loader import DataLoader
from ...plugin_api.action import AddHost, JoinGroup
from ...plugin_loader import PluginRef, registry
from ...prompts.client import PromptClient
from ...prompts.connection_lock import ConnectionLock
from ...prompts.messages import PromptMessage, PromptReply, PromptRequest
from ...runtime import display, vault_reads
from ...runtime.cancellation import Cancellation
from ...runtime.channel import Channel
from ...runtime.current import current
from ...transport import ConnectionPool
from ...values import masking
from ...variables.assembly import Assembler
from ...vault import Vault
from ..protocol.to_parent import (
    AgentsSend,
    CallbackSend,
    DisplaySend,
    HostVarsRequest,
    HostVarsSend,
    Message,
    PluginLoaderSend,
    PromptSend,
    SecretSend,
    VaultNamesSend,
)
from ..protocol.to_worker import HostStates, InventoryEdited, Reply, ReplyValue, Setup
from .host_mirror import HostMirror
from .live_output import LiveOutput


class WorkerServices:
    def __init__(self, setup: Setup, channel: Channel, lock_descriptor: int) -> None:
        self.lock_descriptor = lock_descriptor
        self.prompts = PromptClient(self._ask, self._tell_broker, ConnectionLock(lock_descriptor, self._report_lock))
        self.set_up(setup)
        self.pool = ConnectionPool(self.settings, self.loader)
        self.live_output = LiveOutput(self.send)
        self._channel = channel
        self._request_numbers = itertools.count(1)
        self._awaited: dict[int, queue.SimpleQueue[ReplyValue | None]] = {}

        display.verbosity = self.settings.log_level
        display.sink = lambda log: self.send(DisplaySend(log))
        masking.listener = lambda sensitive, value: self.send(SecretSend(sensitive, str(value)))
        vault_reads.listener = lambda names: self.send(VaultNamesSend(names))
        self.pool.idle_agents.tell_other_workers = lambda message: self.send(AgentsSend(message))
        registry.observer = self._report_plugin

    def set_up(self, setup: Setup) -> None:
        """All that belongs to one run."""
        self.settings = registry.settings = setup.settings
        vault = Vault(self.settings, self.prompts.ask_vault)
        vault.secrets.extend(setup.vault_secrets)
        self.loader = DataLoader(self.settings, vault)
        self.assembler = Assembler(self.settings, self.loader)
        self.mirror = HostMirror(self.assembler, self._ask_hostvars_manager)

    def send(self, message: Message) -> None:
        with suppress(OSError):  # The parent is gone. The main thread sees that too, and ends the process.
            self._channel.send(message)

    def change_inventory(self, change: AddHost | JoinGroup) -> bool:
        if isinstance(change, AddHost) and vault_reads.happened():
            vault_reads.add_names(change.variables)
        return cast(InventoryEdited, self._ask_hostvars_manager(change)).changed

    def deliver(self, reply: Reply) -> None:
        if isinstance(reply.value, HostStates):
            self.mirror.apply(reply.value.updates)  # even if nobody waits: the parent counts them as sent
        if inbox := self._awaited.get(reply.request):
            inbox.put(reply.value)

    def _ask(self, payload: PromptRequest, cancellation: Cancellation) -> PromptReply:
        with cancellation.question_open():
            return cast(PromptReply, self._request(lambda number: PromptSend(number, payload), cancellation))

    def _tell_broker(self, payload: PromptMessage) -> None:
        self.send(PromptSend(None, payload))

    def _ask_hostvars_manager(self, wanted: HostVarsRequest) -> ReplyValue:
        return self._request(lambda number: HostVarsSend(number, current.host, wanted), current.cancellation)

    def _request(self, make_message: Callable[[int], Message], cancellation: Cancellation) -> ReplyValue:
        number = next(self._request_numbers)
        inbox = self._awaited[number] = queue.SimpleQueue()
        try:
            with cancellation.on_cancel(lambda: inbox.put(None)):
                self.send(make_message(number))
                reply = inbox.get()
        finally:
            del self._awaited[number]
        cancellation.check()
        assert reply is not None, "only a cancellation wakes the asker without a reply"
        if isinstance(reply, CallboardError):
            raise reply
        return reply

    def _report_plugin(self, method: str, name: str, collections: tuple[str, ...], ref: PluginRef) -> None:
        self.send(PluginLoaderSend(ref.kind, method, name, collections, ref))

    def _report_lock(self, state: str, host: str) -> None:
        self.send(CallbackSend(LockChanged(state, os.getpid(), host)))
