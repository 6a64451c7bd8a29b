"""The FinalQueue's only reader. It never waits for a person, a widget, an import or a write to a worker."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ..events import LockChanged, Output, PluginLoaded
from ..plugin_loader import PROXIED_KINDS, PROXIED_METHODS, registry
from ..runtime import display
from ..values import masking
from .protocol.final_queue import Closed, Unreadable
from .protocol.to_parent import (
    CallbackSend,
    DisplaySend,
    HostVarsSend,
    PluginLoaderSend,
    PromptSend,
    ResetSend,
    SecretSend,
    TaskResult,
)
from .protocol.to_worker import Reply, Reset
from .worker_handle import WorkerHandle

if TYPE_CHECKING:
    from .task_queue_manager import TaskQueueManager


class ResultsThread:
    def __init__(self, manager: TaskQueueManager) -> None:
        self._manager = manager
        self._emit = manager.announcer.emit
        self._maskers: dict[int, dict[str, masking.StreamMasker]] = {}

    def run(self) -> None:
        pool = self._manager.pool
        for number, message in pool.final_queue:
            try:
                self.handle(pool.by_number[number], message)
            except Exception as error:  # Without this thread the run would hang.
                self._manager.steering.crash(error)

    def handle(self, worker: WorkerHandle, message: object) -> None:
        manager = self._manager
        match message:
            case TaskResult():
                for stream, masker in self._maskers.pop(message.job, {}).items():
                    self._output(message.job, stream, masker.flush())
                manager.post(partial(manager.on_result, message.job, message.report))
            case CallbackSend():
                self._emit(message.event)
                if isinstance(message.event, LockChanged):
                    manager.post(partial(manager.on_lock, message.event.host, message.event.state == "waiting"))
            case DisplaySend(log=None):
                # Masked here, since only the parent knows every secret.
                maskers = self._maskers.setdefault(message.job, {})
                masker = maskers.get(message.stream) or maskers.setdefault(message.stream, masking.StreamMasker())
                self._output(message.job, message.stream, masker.feed(message.text))
            case DisplaySend() if message.log:
                self._emit(message.log)
            case PromptSend():
                manager.broker.receive(worker.number, message.payload, partial(_reply, worker, message.request))
            case PluginLoaderSend():
                self._replay(worker, message)
            case HostVarsSend():
                manager.hostvars_manager.receive(worker, message)
            case SecretSend():
                (masking.add_vaulted if message.vaulted else masking.add_secret)(message.value)
            case ResetSend():
                manager.post(partial(_reset_others, manager, worker, message.host))
            case Closed():
                worker.closed.set()
                manager.broker.forget_worker(worker.number)
                manager.post(partial(manager.on_worker_lost, worker))
            case Unreadable():
                display.warn(f"Worker {worker.number} sent a message that cannot be read: {message.error!r}")
                # It may have been a result. Ending the worker fails its tasks, where waiting would hang.
                worker.hang_up()
            case _:
                display.warn(f"Worker {worker.number} sent a message of an unknown kind, {type(message).__name__}.")

    def _output(self, number: int, stream: str, text: str) -> None:
        if text and (job := self._manager.running.get(number)):
            self._emit(Output(job.host, job.task.number, stream, text))

    def _replay(self, worker: WorkerHandle, message: PluginLoaderSend) -> None:
        if message.loader_name not in PROXIED_KINDS or message.method not in PROXIED_METHODS:
            call = f"{message.loader_name}.{message.method}"
            display.warn(f"Worker {worker.number} asked for the plugin loader call {call!r}, which was refused.")
            return
        registry.loaders[message.loader_name].replay(message.name, message.collections, message.ref)
        if message.method == "get":
            self._emit(PluginLoaded(message.loader_name, message.ref.name, message.ref.path, worker.number))


def _reply(worker: WorkerHandle, request: int | None, value: object) -> None:
    if request is not None:
        worker.send(Reply(request, value))


def _reset_others(manager: TaskQueueManager, asker: WorkerHandle, host: str) -> None:
    for worker in manager.pool.alive:
        if worker is not asker:
            worker.send(Reset(host))
