"""The run's workers, and which of them serves each host."""

from __future__ import annotations

import os
import signal
import time

from ..events import WorkerEnded, WorkerStarted
from ..loader import DataLoader
from ..settings import Settings
from .event_bus import EventBus
from .nursery import Nursery
from .protocol.final_queue import FinalQueue
from .protocol.to_worker import Setup
from .worker_handle import WorkerHandle

_CLOSING_SECONDS = 8


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class WorkerPool:
    """A host keeps its seat for the whole run. A seat gets a worker when one of its hosts first needs it."""

    def __init__(self, settings: Settings, loader: DataLoader, nursery: Nursery, announcer: EventBus) -> None:
        self.final_queue = FinalQueue()
        self.by_number: dict[int, WorkerHandle] = {}
        self._settings = settings
        self._loader = loader
        self._nursery = nursery
        self._announcer = announcer
        self._seat_count = 1
        self._seats: dict[str, int] = {}
        self._seated: dict[int, WorkerHandle] = {}

    @property
    def alive(self) -> list[WorkerHandle]:
        return list(self._seated.values())

    def make_room(self, hosts_in_flight: int) -> None:
        self._seat_count = max(self._seat_count, min(hosts_in_flight, self._settings.workers or _cores()))

    def start_first(self) -> None:
        self._seated[0] = self._start()

    def worker_for(self, host: str) -> WorkerHandle:
        seat = self._seats.setdefault(host, len(self._seats) % self._seat_count)
        if seat not in self._seated:
            self._seated[seat] = self._start()
        return self._seated[seat]

    def kill(self, worker: WorkerHandle) -> None:
        if worker in self.alive:  # Until it is buried, its pid cannot be another process's.
            os.kill(worker.pid, signal.SIGKILL)

    def bury(self, worker: WorkerHandle, *, expected: bool = False) -> str:
        """Clear up after a worker, and say how it ended."""
        self._seated = {seat: other for seat, other in self._seated.items() if other is not worker}
        reason = self._nursery.reap(worker.pid)
        if worker.closed.wait(_CLOSING_SECONDS):
            worker.channel.close()
        self._announcer.emit(WorkerEnded(worker.number, "" if expected else reason))
        return reason

    def close(self) -> None:
        workers = self.alive
        for worker in workers:
            worker.hang_up()
        deadline = time.monotonic() + _CLOSING_SECONDS
        for worker in workers:
            worker.closed.wait(max(0, deadline - time.monotonic()))
            self.bury(worker, expected=True)
        self.final_queue.close()

    def _start(self) -> WorkerHandle:
        pid, channel = self._nursery.fork_worker()
        number = len(self.by_number) + 1
        worker = self.by_number[number] = WorkerHandle(number, pid, channel, self._settings.inject_facts_as_vars)
        self._announcer.emit(WorkerStarted(number, pid))
        worker.send(Setup(self._settings, os.getcwd(), dict(os.environ), list(self._loader.vault.secrets)))
        self.final_queue.add(number, channel)
        return worker
