"""A worker process: it reads the parent's orders, and runs each task on a thread."""

from __future__ import annotations

import os
import pickle
import queue
import socket
import threading
from collections.abc import Iterator
from typing import Any

from ...plugin_loader import registry
from ...runtime import sharing
from ..protocol.final_queue import Sender, take_frames
from ..protocol.to_worker import Assignment, Cancel, EndPlay, Plugins, Reply, Reset
from .job_thread import JobRunner
from .services import WorkerServices

_CLOSING_SECONDS = 5


def serve(channel: socket.socket, lock_descriptor: int) -> None:
    orders = _read_orders(channel)
    if (setup := next(orders, None)) is None:
        return
    os.chdir(setup.folder)
    if os.environ != setup.environment:
        os.environ.clear()
        os.environ.update(setup.environment)
    worker = Worker(WorkerServices(setup, Sender(channel), lock_descriptor))
    try:
        for order in orders:
            worker.obey(order)
    finally:
        closing = threading.Thread(target=worker.close, daemon=True)
        closing.start()
        closing.join(_CLOSING_SECONDS)


def _read_orders(channel: socket.socket) -> Iterator[Any]:
    buffer = bytearray()
    try:
        while data := channel.recv(256 * 1024):
            buffer += data
            yield from map(pickle.loads, take_frames(buffer))
    except ConnectionError:
        return


class Worker:
    def __init__(self, services: WorkerServices) -> None:
        self._services = services
        self._running: dict[int, JobRunner] = {}
        self._idle: list[queue.SimpleQueue[JobRunner]] = []

    def obey(self, order: object) -> None:
        services = self._services
        match order:
            case Assignment():
                self._start(order)
            case Reply():
                services.mirror.apply(order.updates)
                services.deliver(order)
            case Cancel():
                if runner := self._running.get(order.job):
                    threading.Thread(target=runner.cancel, args=(order.reason,), daemon=True).start()
            case Reset():
                services.reset(order.host)
            case Plugins():
                _adopt(order)
            case EndPlay():
                sharing.forget_received()

    def close(self) -> None:
        for runner in list(self._running.values()):
            runner.cancellation.cancel("the run has ended")
        self._services.close()

    def _start(self, assignment: Assignment) -> None:
        services = self._services
        services.mirror.apply([assignment.update] if assignment.update else [])
        services.mirror.mark_fresh(assignment.host, assignment.version)
        services.loader.basedir = assignment.run.options.values["playbook_dir"]
        if assignment.reread:
            services.loader.forget()
        runner = self._running[assignment.job] = JobRunner(assignment, services)
        if self._idle:
            self._idle.pop().put(runner)
        else:
            threading.Thread(target=self._work, args=(runner,), name="task", daemon=True).start()

    def _work(self, runner: JobRunner) -> None:
        inbox: queue.SimpleQueue[JobRunner] = queue.SimpleQueue()
        while True:
            reusable = runner.run()
            del self._running[runner.job]
            if not reusable:
                return
            self._idle.append(inbox)
            runner = inbox.get()


def _adopt(plugins: Plugins) -> None:
    for folder in plugins.folders:
        registry.add_folder(folder, of_playbook=folder in plugins.playbook_folders)
    for kind, found in plugins.found.items():
        registry.loaders[kind].found.update(found)
