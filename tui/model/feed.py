"""Carries events from the run's threads to the board, without waiting and without piling up output."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Sequence

from msgspec import Struct

from ...core.events import Event, Log, Outcome, Output
from ...core.journal import ResultStore
from ...core.journal.format import AnyEvent
from .changes import ChangeLog
from .digest import Digest, digest
from .hiding import for_screen
from .tails import Tail

LONGEST_LOG_ENTRY = 8_000
LOG_ENTRIES = 10_000


class Burst(Struct, tag_field="event", tag=True):
    """The output of one host's task since the screen last looked."""

    at: float
    host: str
    task_id: int
    tail: Tail


class Rerun(Struct, tag_field="event", tag=True):
    """The events that follow are those of a new run on these hosts."""

    at: float
    hosts: tuple[str, ...]


class Beside(Struct, tag_field="event", tag=True):
    """News of the operator's own command, which has a board to itself. A RunStarted begins a new one."""

    at: float
    messages: list[AnyEvent | Digest | Burst]


Message = Event | Digest | Burst | Rerun | Beside


class Feed:
    """A run's listener. Results go to the store and leave a digest; output that is not yet taken is merged."""

    def __init__(self, store: ResultStore) -> None:
        self.changes = ChangeLog()
        self._store = store
        self._lock = threading.Lock()
        self._messages: list[Message] = []
        self._logs: deque[Log] = deque(maxlen=LOG_ENTRIES)
        self._bursts: dict[str, Burst] = {}

    def __call__(self, event: Event) -> None:
        handle = self._store.keep(event) if isinstance(event, Outcome) else 0
        event = for_screen(event)
        self.changes(event)
        message = digest(event, handle) if isinstance(event, Outcome) else event
        with self._lock:
            if isinstance(event, Output):
                self._burst(event).tail.add(event.stream, event.text)
            elif isinstance(event, Log):
                self._logs.append(_shortened(event))
            else:
                if isinstance(message, Digest) and message.label is None:
                    self._bursts.pop(message.host, None)
                self._messages.append(message)

    def start_rerun(self, hosts: Sequence[str]) -> None:
        self.changes.start_rerun(hosts)
        with self._lock:
            self._messages.append(Rerun(0.0, tuple(hosts)))

    def take(self) -> list[Message]:
        with self._lock:
            messages, self._messages = self._messages, []
            messages.extend(self._logs)
            self._logs.clear()
            self._bursts.clear()
        return messages

    def _burst(self, output: Output) -> Burst:
        burst = self._bursts.get(output.host)
        if burst is None or burst.task_id != output.task_id:
            burst = self._bursts[output.host] = Burst(output.at, output.host, output.task_id, Tail())
            self._messages.append(burst)
        return burst


def _shortened(log: Log) -> Log:
    if len(log.text) <= LONGEST_LOG_ENTRY:
        return log
    return Log(log.level, f"{log.text[:LONGEST_LOG_ENTRY]} … (cut off)", log.host, at=log.at)
