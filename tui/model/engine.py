"""What the run says about itself: its workers, the connection lock and the plugins that were loaded."""

from __future__ import annotations

from msgspec import Struct

from ...core.events import LockChanged, PluginLoaded, WorkerEnded, WorkerStarted


class Worker(Struct):
    number: int
    pid: int
    ended: bool = False
    reason: str = ""


class Plugin(Struct):
    path: str
    loaders: set[int | None]  # workers; None is the parent


class Engine:
    def __init__(self) -> None:
        self.workers: list[Worker] = []
        self.lock_holder: LockChanged | None = None
        self.lock_queue: list[tuple[int, str]] = []
        self.times_locked = 0
        self.plugins: dict[tuple[str, str], Plugin] = {}
        self.revision = 0

    def apply(self, event: WorkerStarted | WorkerEnded | LockChanged | PluginLoaded) -> None:
        self.revision += 1
        match event:
            case WorkerStarted():
                self.workers.append(Worker(event.worker, event.pid))
            case WorkerEnded():
                self._worker_ended(event)
            case LockChanged():
                self._lock_changed(event)
            case PluginLoaded():
                plugin = self.plugins.setdefault((event.kind, event.name), Plugin(event.path, set()))
                plugin.loaders.add(event.worker)

    def _worker_ended(self, event: WorkerEnded) -> None:
        for worker in self.workers:
            if worker.number == event.worker and not worker.ended:
                worker.ended = True
                worker.reason = event.reason
                self.lock_queue = [waiter for waiter in self.lock_queue if waiter[0] != worker.pid]
                if self.lock_holder and self.lock_holder.pid == worker.pid:
                    self.lock_holder = None

    def _lock_changed(self, event: LockChanged) -> None:
        who = (event.pid, event.host)
        self.lock_queue = [waiter for waiter in self.lock_queue if waiter != who]
        if event.state == "waiting":
            self.lock_queue.append(who)
        elif event.state == "acquired":
            self.lock_holder = event
            self.times_locked += 1
        # Workers speak on separate channels, so a release may be heard after the next holder's acquisition.
        elif self.lock_holder and (self.lock_holder.pid, self.lock_holder.host) == who:
            self.lock_holder = None
