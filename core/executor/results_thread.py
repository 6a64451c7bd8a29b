"""The FinalQueue's only reader. It never waits for a person, a widget, an import or a write to a worker."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from ..events import Event, LockChanged, Log, Output, PluginLoaded
from ..plugin_loader import PROXIED_KINDS, PROXIED_METHODS, registry
from ..prompts import PromptBroker
from ..prompts.messages import PromptReply
from ..runtime import display, vault_reads
from ..values import masking
from .hostvars_manager import HostVarsManager
from .job_queue import JobQueue
from .protocol.final_queue import Closed, Received, Unreadable
from .protocol.report import JobReport
from .protocol.to_parent import (
    AgentsSend,
    CallbackSend,
    DisplaySend,
    HostVarsSend,
    JobResult,
    OutputPiece,
    PluginLoaderSend,
    PongSend,
    PromptSend,
    ResetSend,
    SecretSend,
    TimeoutSend,
    VaultNamesSend,
)
from .protocol.to_worker import Reply
from .worker_handle import WorkerHandle
from .worker_pool import WorkerPool


class ResultsThread(threading.Thread):
    """`post` hands work to the run's thread, and all `on_` functions but `on_crash` are called there."""

    def __init__(
        self,
        *,
        pool: WorkerPool,
        jobs: JobQueue,
        broker: PromptBroker,
        hostvars: HostVarsManager,
        emit: Callable[[Event], None],
        post: Callable[[Callable[[], None]], None],
        on_result: Callable[[int, JobReport], None],
        on_timeout: Callable[[TimeoutSend], None],
        on_worker_lost: Callable[[WorkerHandle], None],
        on_crash: Callable[[BaseException], None],
    ) -> None:
        super().__init__(name="results", daemon=True)
        self._pool = pool
        self._jobs = jobs
        self._broker = broker
        self._hostvars = hostvars
        self._emit = emit
        self._post = post
        self._on_result = on_result
        self._on_timeout = on_timeout
        self._on_worker_lost = on_worker_lost
        self._on_crash = on_crash
        # By job and stream. Live output is masked here, since only the parent knows every secret.
        self._maskers: defaultdict[int, defaultdict[str, masking.StreamMasker]] = defaultdict(
            lambda: defaultdict(masking.StreamMasker)
        )

    def run(self) -> None:
        for number, message in self._pool.final_queue:
            worker = self._pool.by_number[number]
            if not isinstance(message, Closed):
                worker.heard = time.monotonic()
            try:
                self.handle(worker, message)
            except Exception as error:  # Without this thread the run would hang.
                self._on_crash(error)

    def handle(self, worker: WorkerHandle, message: Received) -> None:
        match message:
            case JobResult(job, report):
                for stream, masker in self._maskers.pop(job, {}).items():
                    self._show_output(job, stream, masker.flush(), vaulted=report.vaulted)
                self._post(partial(self._on_result, job, report))
            case CallbackSend(event):
                self._emit(event)
                if isinstance(event, LockChanged):
                    self._post(partial(self._jobs.set_waiting, event.host, "lock", event.state == "waiting"))
            case DisplaySend(OutputPiece(job, stream, text, vaulted)):
                self._show_output(job, stream, self._maskers[job][stream].feed(text), vaulted=vaulted)
            case DisplaySend(Log() as log):
                self._emit(log)
            case PromptSend(request, payload):
                self._broker.receive(worker.number, payload, partial(_reply, worker, request))
            case PluginLoaderSend():
                self._replay_lookup(worker, message)
            case HostVarsSend():
                self._hostvars.receive(worker, message)
            case SecretSend(sensitive=True):
                masking.add_sensitive(message.value)
            case SecretSend():
                masking.add_secret(message.value)
            case VaultNamesSend(names):
                vault_reads.add_names(names)
            case ResetSend(host):
                self._post(partial(self._pool.reset_connection, host, done_by=worker))
            case AgentsSend():
                self._post(partial(self._pool.pass_on, message.message, worker))
            case TimeoutSend():
                self._post(partial(self._on_timeout, message))
            case PongSend():
                pass
            case Closed():
                worker.closed.set()
                self._broker.forget_worker(worker.number)
                self._post(partial(self._on_worker_lost, worker))
            case Unreadable(error):
                display.warn(f"Worker {worker.number} sent a message that cannot be read: {error!r}")
                # It may have been a result. Ending the worker fails its jobs, where waiting would hang.
                worker.channel.hang_up()
            case _:
                display.warn(f"Worker {worker.number} sent a message of an unknown kind, {type(message).__name__}.")

    def _show_output(self, number: int, stream: str, text: str, *, vaulted: bool) -> None:
        job = self._jobs.running.get(number)
        if job and text:
            self._emit(Output(job.host, job.task.number, stream, text, vaulted=vaulted))

    def _replay_lookup(self, worker: WorkerHandle, message: PluginLoaderSend) -> None:
        if message.loader_name not in PROXIED_KINDS or message.method not in PROXIED_METHODS:
            call = f"{message.loader_name}.{message.method}"
            display.warn(f"Worker {worker.number} asked for the plugin loader call {call!r}, which was refused.")
            return
        registry.loaders[message.loader_name].replay(message.name, message.collections, message.ref)
        if message.method == "get":
            self._emit(PluginLoaded(message.loader_name, message.ref.name, message.ref.path, worker.number))


def _reply(worker: WorkerHandle, request: int | None, value: PromptReply) -> None:
    if request is not None:
        worker.send(Reply(request, value))
