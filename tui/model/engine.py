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
    kind: str
    name: str
    path: str
    loaders: set[int | None]  # workers; None is the parent


class Engine(Struct):
    workers: list[Worker] = []
    lock_holder: LockChanged | None = None
    lock_queue: list[tuple[int, str]] = []
    times_locked: int = 0
    plugins: dict[str, Plugin] = {}
    revision: int = 0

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
                plugin = Plugin(event.kind, event.name, event.path, set())
                self.plugins.setdefault(f"{event.kind} {event.name}", plugin).loaders.add(event.worker)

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
