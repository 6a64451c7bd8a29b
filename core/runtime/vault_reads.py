"""Which work has read a vault value. What such work says is withheld from files, whatever became of the value.

A read is a decryption, or the look-up of a variable whose name is listed here. A name is listed, for all hosts and
for the rest of the run, if a vaulted file defines it or a task that read a vault value sets it. Names need no help
from the code that copies, merges and sends values, so a new route for a value cannot lose the mark.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ..source import Origin
from .current import Reads, current

names: set[str] = set()  # of variables; and the absolute paths of vaulted files, which no variable is named like
listener: Callable[[list[str]], None] | None = None  # hears the names that this process finds

_lock = threading.Lock()
_in_order: list[str] = []


class Unvaulted(dict[str, Any]):
    """Loop variables or a result known to hold no vault value, since `item` and `result` are used over and over."""


def note() -> None:
    current.reads.vault = True


def happened() -> bool:
    return current.reads.vault


def start_over(*, read: bool = False) -> None:
    """The run's thread turns to other work."""
    current.reads.vault = read


@contextmanager
def apart() -> Iterator[Reads]:
    """Reads in the block count for it alone, unless it raises: the error may quote what was read."""
    outer = current.reads
    inner = current.reads = Reads()
    try:
        yield inner
    except BaseException:
        outer.vault |= inner.vault
        raise
    finally:
        current.reads = outer


def add_names(found: Iterable[object], *, tell: bool = True) -> None:
    with _lock:
        new = list({str(name) for name in found} - names)
        names.update(new)
        _in_order.extend(new)
        if new and tell and listener:  # under the lock, so that no other job's result can overtake the news
            listener(new)


def names_from(position: int) -> list[str]:
    with _lock:
        return _in_order[position:]


def is_in_vaulted_file(origin: Origin | None) -> bool:
    return origin is not None and origin.path in names


def vouched(values: dict[str, Any]) -> dict[str, Any]:
    return Unvaulted(values) if names and not happened() else values


def forget() -> None:
    with _lock:
        names.clear()
        _in_order.clear()
    start_over()
