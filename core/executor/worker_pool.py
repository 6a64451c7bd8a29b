"""The run's workers, and which of them serves each host."""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Callable

from ..agent.reports import AgentsMessage, AgentsReport
from ..events import Event, WorkerEnded, WorkerStarted
from ..prompts.connection_lock import open_lock_file
from ..runtime.channel import Channel
from ..settings import Settings
from ..vault import Vault
from .nursery import Nursery
from .protocol.final_queue import FinalQueue
from .protocol.to_worker import Reset, SetSshAgent, Setup
from .worker_handle import WorkerHandle

_CLOSING_SECONDS = 8


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class WorkerPool:
    """A host keeps its slot for the whole run. A slot gets a worker when one of its hosts first needs it."""

    def __init__(self, settings: Settings, vault: Vault, nursery: Nursery, emit: Callable[[Event], None]) -> None:
        self.final_queue = FinalQueue()
        self.by_number: dict[int, WorkerHandle] = {}  # those that have ended too
        self._settings = settings
        self._vault = vault
        self._nursery = nursery
        self._lock_descriptor = open_lock_file()
        self._emit = emit
        self._size = 1
        self._agents_reports: dict[tuple[int, str], AgentsReport] = {}  # the latest, for workers that start later
        self._slot_of_host: dict[str, int] = {}
        self._worker_in_slot: dict[int, WorkerHandle] = {}

    @property
    def alive(self) -> list[WorkerHandle]:
        return list(self._worker_in_slot.values())

    def grow_for(self, hosts_in_flight: int) -> None:
        largest = self._settings.workers or _cores()
        self._size = max(self._size, min(hosts_in_flight, largest))

    def start_first(self) -> None:
        if 0 not in self._worker_in_slot:
            self._worker_in_slot[0] = self._start()

    def start_over(self, settings: Settings, vault: Vault, emit: Callable[[Event], None]) -> None:
        """For another run, which keeps the workers and so their logins. The old FinalQueue must have ended."""
        for worker in self.alive:
            if worker.closed.is_set():
                self.reap(worker)
        self._settings, self._vault, self._emit = settings, vault, emit
        self.final_queue = FinalQueue()
        for worker in self.alive:
            emit(WorkerStarted(worker.number, worker.pid))
            worker.start_over(self._setup())
            self.final_queue.add(worker.number, worker.channel)

    def worker_for(self, host: str) -> WorkerHandle:
        slot = self._slot_of_host.setdefault(host, len(self._slot_of_host) % self._size)
        if slot not in self._worker_in_slot:
            self._worker_in_slot[slot] = self._start()
        return self._worker_in_slot[slot]

    def reset_connection(self, host: str, done_by: WorkerHandle | None = None) -> None:
        for worker in self.alive:
            if worker is not done_by:
                worker.send(Reset(host))

    def use_ssh_agent(self, path: str) -> None:
        for worker in self.alive:
            worker.send(SetSshAgent(path))

    def pass_on(self, message: AgentsMessage, sender: WorkerHandle) -> None:
        if isinstance(message, AgentsReport):
            self._agents_reports[message.pid, message.machine] = message
        for worker in self.alive:
            if worker is not sender:
                worker.send(message)

    def kill(self, worker: WorkerHandle) -> None:
        if worker in self.alive:  # Until it is reaped, its pid cannot be another process's.
            os.kill(worker.pid, signal.SIGKILL)

    def reap(self, worker: WorkerHandle, *, expected: bool = False) -> str:
        """Clear up after a worker, and say how it ended."""
        self._worker_in_slot = {slot: other for slot, other in self._worker_in_slot.items() if other is not worker}
        reason = self._nursery.reap(worker.pid)
        for report in list(self._agents_reports.values()):
            if report.pid == worker.pid and not expected:
                self.pass_on(AgentsReport(report.pid, report.machine), worker)
        if worker.closed.wait(_CLOSING_SECONDS):
            worker.close()
        self._emit(WorkerEnded(worker.number, "" if expected else reason))
        return reason

    def close(self) -> None:
        workers = self.alive
        for worker in workers:
            worker.channel.hang_up()
        deadline = time.monotonic() + _CLOSING_SECONDS
        for worker in workers:
            worker.closed.wait(max(0, deadline - time.monotonic()))
            self.reap(worker, expected=True)
        self.final_queue.close()
        os.close(self._lock_descriptor)

    def _setup(self) -> Setup:
        return Setup(self._settings, os.getcwd(), dict(os.environ), list(self._vault.secrets))

    def _start(self) -> WorkerHandle:
        pid, connection = self._nursery.fork_worker(self._lock_descriptor)
        number = len(self.by_number) + 1
        worker = WorkerHandle(number, pid, Channel(connection), self._settings.inject_facts_as_vars)
        self.by_number[number] = worker
        self._emit(WorkerStarted(number, pid))
        worker.send(self._setup())
        for report in self._agents_reports.values():
            worker.send(report)
        self.final_queue.add(number, worker.channel)
        return worker
