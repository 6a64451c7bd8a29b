"""A worker process: it reads the parent's orders, and runs each job on a thread."""

from __future__ import annotations

import os
import queue
import socket
import threading
from contextlib import suppress

from ...agent.reports import AgentsReport, EndIdleAgents
from ...plugin_loader import registry
from ...runtime import open_files, sharing, vault_reads
from ...runtime.channel import Channel
from ..protocol.to_parent import PongSend
from ..protocol.to_worker import (
    AddPlugins,
    AddVaultNames,
    Cancel,
    EndPlay,
    Order,
    Ping,
    Reply,
    Reset,
    SetSshAgent,
    Setup,
    StartJob,
)
from .job_thread import JobThread
from .services import WorkerServices

_CLOSING_SECONDS = 5


def serve(connection: socket.socket, lock_descriptor: int) -> None:
    """Until the parent hangs up."""
    channel = Channel(connection)
    with suppress(EOFError):
        setup: Setup = channel.receive()
        _take_over_surroundings(setup)
        open_files.raise_limit()
        worker = Worker(WorkerServices(setup, channel, lock_descriptor))
        try:
            while True:
                worker.obey(channel.receive())
        finally:
            closing = threading.Thread(target=worker.close, daemon=True)
            closing.start()
            closing.join(_CLOSING_SECONDS)


def _take_over_surroundings(setup: Setup) -> None:
    """The parent's may have changed since the nursery was forked."""
    os.chdir(setup.directory)
    if os.environ != setup.environment:
        os.environ.clear()
        os.environ.update(setup.environment)


class Worker:
    def __init__(self, services: WorkerServices) -> None:
        self._services = services
        self._running: dict[int, JobThread] = {}
        self._idle_threads: list[queue.SimpleQueue[JobThread]] = []  # the inbox of each

    def obey(self, order: Order) -> None:
        match order:
            case StartJob():
                self._start(order)
            case Reply():
                self._services.deliver(order)
            case Cancel():
                if thread := self._running.get(order.job):
                    threading.Thread(target=thread.cancel, args=(order.reason,), daemon=True).start()
            case Ping():
                self._services.send(PongSend())
            case Reset():
                self._services.pool.reset(order.host)
            case SetSshAgent():
                os.environ["SSH_AUTH_SOCK"] = order.path
            case AgentsReport() | EndIdleAgents():
                self._services.pool.idle_agents.receive(order)
            case AddPlugins():
                _add_plugins(order)
            case AddVaultNames():
                vault_reads.add_names(order.names, tell=False)
            case Setup():
                self._services.set_up(order)
            case EndPlay():
                sharing.forget_received()
                self._services.pool.end_play()

    def close(self) -> None:
        for thread in list(self._running.values()):
            thread.job.cancellation.cancel("the run has ended")
        self._services.pool.close()

    def _start(self, order: StartJob) -> None:
        services = self._services
        if order.update:
            services.mirror.apply([order.update])
        services.mirror.mark_fresh(order.host, order.version)
        services.loader.basedir = order.run.options.values["playbook_dir"]
        if order.reread:
            services.loader.forget()
        thread = self._running[order.job] = JobThread(order, services)
        if self._idle_threads:
            self._idle_threads.pop().put(thread)
        else:
            threading.Thread(target=self._work, args=(thread,), name="job", daemon=True).start()

    def _work(self, thread: JobThread) -> None:
        inbox: queue.SimpleQueue[JobThread] = queue.SimpleQueue()
        while True:
            reusable = thread.run()
            del self._running[thread.job.number]
            if not reusable:
                return
            self._idle_threads.append(inbox)
            thread = inbox.get()


def _add_plugins(order: AddPlugins) -> None:
    for directory in order.directories:
        registry.add_folder(directory, of_playbook=directory in order.playbook_directories)
    for kind, found in order.found.items():
        registry.loaders[kind].found.update(found)
