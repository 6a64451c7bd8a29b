"""Results for the screen: the newest from memory, and older ones from the journal."""

from __future__ import annotations

import threading
from array import array
from collections import OrderedDict
from collections.abc import Iterator

from ..events import Event, Outcome, Status
from .format import encode_line
from .reader import decode_event, read_placed_events
from .writer import JournalWriter

CACHE_BYTES = 16 * 2**20  # counted as JSON; failures have as much again, so that no flood of successes evicts them
_ENTRY_BYTES = 300


class ResultStore:
    """`journal` is the writer that sees each event just before `keep` does, or the path of one to replay."""

    def __init__(self, journal: JournalWriter | str | None = None) -> None:
        self._writer = journal if isinstance(journal, JournalWriter) else None
        self._path = journal.path if isinstance(journal, JournalWriter) else journal
        self._offsets = array("q")
        self._lengths = array("q")
        self._failures = _Cache()
        self._others = _Cache()
        self._latest: tuple[Event | None, int, int] = (None, 0, 0)
        self._lock = threading.Lock()

    def events(self) -> Iterator[Event]:
        """Replay the journal. Each result can be given to `keep` before the next event is taken."""
        if self._path:
            for event, offset, length in read_placed_events(self._path):
                self._latest = (event, offset, length)
                yield event

    def keep(self, outcome: Outcome) -> int:
        offset, length = self._place_of(outcome) or (0, 0)
        cache = self._failures if outcome.status in (Status.FAILED, Status.UNREACHABLE) else self._others
        size = (length or len(encode_line(outcome))) + _ENTRY_BYTES
        with self._lock:
            handle = len(self._offsets)
            self._offsets.append(offset)
            self._lengths.append(length)
            cache.add(handle, outcome, size)
        return handle

    def fetch(self, handle: int) -> Outcome | None:
        """None if it was not kept."""
        with self._lock:
            cached = self._failures.get(handle) or self._others.get(handle)
        return cached or self._read(self._offsets[handle], self._lengths[handle])

    def _place_of(self, outcome: Outcome) -> tuple[int, int] | None:
        if self._writer:
            return self._writer.place_of(outcome)
        latest, offset, length = self._latest
        return (offset, length) if latest is outcome else None

    def _read(self, offset: int, length: int) -> Outcome | None:
        if not self._path or not length:
            return None
        if self._writer:
            self._writer.flush()
        try:
            with open(self._path, "rb", buffering=0) as file:
                file.seek(offset)
                event = decode_event(file.read(length))
        except OSError:
            return None
        return event if isinstance(event, Outcome) else None


class _Cache:
    def __init__(self) -> None:
        self._entries: OrderedDict[int, tuple[Outcome, int]] = OrderedDict()
        self._size = 0

    def add(self, handle: int, outcome: Outcome, size: int) -> None:
        self._entries[handle] = (outcome, size)
        self._size += size
        while self._size > CACHE_BYTES and len(self._entries) > 1:
            _, (_, oldest_size) = self._entries.popitem(last=False)
            self._size -= oldest_size

    def get(self, handle: int) -> Outcome | None:
        entry = self._entries.get(handle)
        return entry[0] if entry else None
