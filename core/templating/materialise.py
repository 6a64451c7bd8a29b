"""Turn what a template made into plain data."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ..errors import LimitError, TemplateError
from ..source import SourceStr
from ..values.convert import type_name
from .lazy import LazyList, unread_records
from .values import OMIT, PLAIN_SCALARS, VIEWS, Marker, MarkerUsedError, VaultedText

DEPTH_LIMIT = 200
SIZE_LIMIT = 20_000_000
_LIST_LIKE = (tuple, set, frozenset, Iterator, *VIEWS)
_STORABLE = (bytes, datetime.date, datetime.time)
_HINTS = {
    "range": "Add `| list`.",
    "timedelta": "Use `.total_seconds()`.",
    "Undefined": "An inline `if` needs an `else`.",
}
_METHOD_HINT = "Call it, or write ['name'] for a key named like a method."


def _raise(marker: Marker) -> Any:
    raise MarkerUsedError(marker)


class Materialiser:
    """Makes values that can be stored: every item rendered, omitted items dropped, all sequences lists."""

    __slots__ = ("_done", "_on_marker", "_size")
    ready = PLAIN_SCALARS | {SourceStr, VaultedText}
    dropped = OMIT
    worth_remembering = 200

    def __init__(self, on_marker: Callable[[Marker], Any] | None = None) -> None:
        self._on_marker = on_marker or _raise
        self._size = 0
        # Large containers that were met before, so that a few lines that refer to each other cannot take hours.
        # By id: the container, which keeps the id in use, its result and its size.
        self._done: dict[int, tuple[Any, Any, int]] = {}

    def materialise(self, value: Any, depth: int = 0) -> Any:
        if type(value) in self.ready:
            return value
        if isinstance(value, dict | list):
            return self._container(value, depth)
        if isinstance(value, Marker):
            return self._on_marker(value)
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, Mapping):
            return self._container(value, depth)
        return value if value is OMIT else self._other(value, depth)

    def _other(self, value: Any, depth: int) -> Any:
        if isinstance(value, _STORABLE):
            return value
        if isinstance(value, _LIST_LIKE):
            return self._container(list(value), depth)
        if isinstance(value, Sequence) and not isinstance(value, range):
            return self._container(list(value), depth)
        if isinstance(value, int | float):
            return int(value) if isinstance(value, int) else float(value)
        kind = type_name(value)
        hint = _HINTS.get(kind, _METHOD_HINT if callable(value) else "")
        raise TemplateError(f"A variable cannot hold a value of type '{kind}'.", hint=hint)

    def _container(self, value: Any, depth: int) -> Any:
        if id(value) in self._done:
            _, result, size = self._done[id(value)]
            self._count(size)
            return result
        if depth > DEPTH_LIMIT:
            raise LimitError(
                f"Recursive loop detected in template: a value nests deeper than the limit of {DEPTH_LIMIT} levels."
            )
        before = self._size
        ready = self.ready
        contents = self._contents(value)
        if type(contents) is list and ready.issuperset(map(type, contents)):
            result = contents.copy()
        elif type(contents) is LazyList and (records := unread_records(contents)):
            result = [*map(dict.copy, records), *self._container(contents[len(records) :], depth)]
            self._count(sum(map(len, records)))
        elif isinstance(contents, list):
            result = []
            for item in contents:
                if type(item) not in ready:
                    item = self.materialise(item, depth + 1)
                    if item is self.dropped:
                        continue
                result.append(item)
        else:
            result = {}
            for key in contents:
                item = contents[key]
                if type(item) not in ready:
                    item = self.materialise(item, depth + 1)
                    if item is self.dropped:
                        continue
                result[key if type(key) in ready else self._key(key)] = item
        self._count(len(result))
        if self._size - before > self.worth_remembering:
            self._done[id(value)] = value, result, self._size - before
        return result

    def _contents(self, container: Any) -> Any:
        return container

    def _key(self, key: Any) -> Any:
        if isinstance(key, tuple) or key is OMIT:
            raise TemplateError(f"A variable cannot hold a key of type '{type_name(key)}'.")
        return self.materialise(key)

    def _count(self, more: int) -> None:
        self._size += more
        if self._size > SIZE_LIMIT:
            raise LimitError(f"A templated value has more items than the limit of {SIZE_LIMIT:,}.")


class Exporter(Materialiser):
    """Leaves none of our own types, and keeps all others as they are."""

    __slots__ = ()
    ready = PLAIN_SCALARS
    dropped = object()

    def _key(self, key: Any) -> Any:
        return self.materialise(key)

    def _other(self, value: Any, depth: int) -> Any:
        if type(value) is tuple:
            return tuple(self.materialise(item, depth + 1) for item in value)
        if isinstance(value, set):
            return {self.materialise(item) for item in value}
        if isinstance(value, (Iterator, *VIEWS)):
            return self._container(list(value), depth)
        return value


class _Printer(Materialiser):
    """For values that become part of a text, where any type will do."""

    __slots__ = ()

    def _key(self, key: Any) -> Any:
        return key

    def _other(self, value: Any, depth: int) -> Any:
        if isinstance(value, _LIST_LIKE):
            return self._container(list(value), depth)
        return value


def plain(value: Any) -> Any:
    """For a plugin: the value with everything in it rendered, in Python's own types. Raises MarkerUsedError."""
    return value if type(value) in PLAIN_SCALARS else Exporter().materialise(value)


def printable(value: Any, on_marker: Callable[[Marker], Any] | None) -> Any:
    return _Printer(on_marker).materialise(value)
