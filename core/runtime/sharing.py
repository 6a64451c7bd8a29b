"""Objects that cross to a worker once, and afterwards by number, so that a task message stays small."""

from __future__ import annotations

import itertools
import pickle
import threading
from typing import Any, ClassVar

_numbers = itertools.count(1)
_sending = threading.local()
_received: dict[int, Shared] = {}


class Shared:
    """Must not change once sent, and must not refer to itself."""

    parent_only: ClassVar[tuple[str, ...]] = ()

    def __init__(self) -> None:
        self.id = next(_numbers)

    def __reduce__(self) -> tuple[Any, ...]:
        known: set[int] = _sending.known
        if self.id in known:
            return _recall, (self.id,)
        known.add(self.id)
        return _define, (type(self), {k: v for k, v in vars(self).items() if k not in self.parent_only})


def dumps(message: object, known: set[int]) -> bytes:
    """Pickle for the one reader that has been sent `known`. It must read messages in the order made."""
    _sending.known = known
    return pickle.dumps(message, pickle.HIGHEST_PROTOCOL)


def forget_received() -> None:
    _received.clear()


def _define(kind: type[Shared], fields: dict[str, Any]) -> Shared:
    shared = kind.__new__(kind)
    vars(shared).update(fields)
    _received[shared.id] = shared
    return shared


def _recall(number: int) -> Shared:
    return _received[number]
