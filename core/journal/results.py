"""Results for the screen: the newest from memory, and older ones from the journal."""

from __future__ import annotations

import threading
from array import array
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterator

from ..events import Event, Outcome, Status
from .format import encode_line
from .reader import decode_event, read_placed_events
from .writer import NOWHERE, JournalWriter, Place

CACHE_BYTES = 16 * 2**20  # counted as JSON, for each kind of result, so that no flood of one evicts another
_ENTRY_BYTES = 300


class ResultStore:
    """`journal` is the writer that sees each event just before `keep` does, or the path of one to replay."""

    def __init__(self, journal: JournalWriter | str | None = None) -> None:
        self._paths: list[tuple[int, str | None]] = []  # each with the first handle that is in it
        self._offsets = array("q")
        self._lengths = array("q")
        self._caches: defaultdict[str, _Cache] = defaultdict(_Cache)
        self._unmasked = _Cache()
        self._latest: tuple[Event | None, Place] = (None, NOWHERE)
        self._lock = threading.Lock()
        self.go_on_in(journal)

    def go_on_in(self, journal: JournalWriter | str | None) -> None:
        """For a rerun. The results kept so far stay."""
        self._writer = journal if isinstance(journal, JournalWriter) else None
        self._path = journal.path if isinstance(journal, JournalWriter) else journal
        self._paths.append((len(self._offsets), self._path))

    def events(self, may_grow: Callable[[], bool] = lambda: False) -> Iterator[Event]:
        """Replay the journal. Each result can be given to `keep` before the next event is taken."""
        if self._path:
            for event, offset, length in read_placed_events(self._path, (), may_grow):
                self._latest = (event, Place(offset, length, whole=True))
                yield event

    def keep(self, outcome: Outcome) -> int:
        place = self._place_of(outcome)
        size = place.length if place.whole else len(encode_line(outcome))
        with self._lock:
            handle = len(self._offsets)
            self._offsets.append(place.offset)
            self._lengths.append(place.length)
            self._caches[_kind(outcome, place)].add(handle, outcome, size)
        return handle

    def fetch(self, handle: int) -> Outcome | None:
        """None if it was not kept."""
        with self._lock:
            for cache in self._caches.values():
                if cached := cache.get(handle):
                    return cached
        path = next(path for first, path in reversed(self._paths) if first <= handle)
        return self._read(path, self._offsets[handle], self._lengths[handle])

    def keep_unmasked(self, outcome: Outcome) -> None:
        size = len(encode_line(outcome))
        with self._lock:
            self._unmasked.add(_identity(outcome), outcome, size)

    def unmasked(self, outcome: Outcome) -> Outcome | None:
        """The result with the typed answers in it. None if it had none, or was not kept."""
        with self._lock:
            return self._unmasked.get(_identity(outcome))

    def _place_of(self, outcome: Outcome) -> Place:
        if self._writer:
            return self._writer.place_of(outcome)
        latest, place = self._latest
        return place if latest is outcome else NOWHERE

    def _read(self, path: str | None, offset: int, length: int) -> Outcome | None:
        if not path or not length:
            return None
        if self._writer:
            self._writer.flush()
        try:
            with open(path, "rb", buffering=0) as file:
                file.seek(offset)
                event = decode_event(file.read(length))
        except OSError:
            return None
        return event if isinstance(event, Outcome) else None


def _kind(outcome: Outcome, place: Place) -> str:
    if outcome.status in (Status.FAILED, Status.UNREACHABLE):
        return "failure"
    if place.whole:
        return "in the journal"
    # This copy is the only one. A password that a playbook shows once must still be there at the end.
    return "message" if outcome.always_show else "other"


def _identity(outcome: Outcome) -> Hashable:
    return type(outcome), outcome.host, outcome.task_id, outcome.at


class _Cache:
    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[Outcome, int]] = OrderedDict()
        self._size = 0

    def add(self, key: Hashable, outcome: Outcome, size: int) -> None:
        size += _ENTRY_BYTES
        self._entries[key] = (outcome, size)
        self._size += size
        while self._size > CACHE_BYTES and len(self._entries) > 1:
            _, (_, oldest_size) = self._entries.popitem(last=False)
            self._size -= oldest_size

    def get(self, key: Hashable) -> Outcome | None:
        entry = self._entries.get(key)
        return entry[0] if entry else None
