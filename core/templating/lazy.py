"""Containers whose items are rendered when they are first read.

Each is a private copy, so a template may change it. They are real dicts and lists, because filters
test for that, and so every method that would read the raw storage is overridden.
"""

from __future__ import annotations

from collections.abc import Callable, ItemsView, Iterator, Mapping, ValuesView
from typing import Any, SupportsIndex

from ..source import SourceDict, SourceList
from .values import ABSENT, PLAIN_SCALARS, Marker, MarkerUsedError, RenderedMapping, state

RAW_CONTAINERS = (dict, list, SourceDict, SourceList)


class Pending:
    """A raw value and the function that renders it. Copies of a container share it, and so its result."""

    __slots__ = ("prepare", "raw", "value")

    def __init__(self, raw: Any, prepare: Callable[[Any], Any]) -> None:
        self.raw = raw
        self.prepare = prepare
        self.value = ABSENT


def resolve(item: Any) -> Any:
    if type(item) is not Pending:
        return item
    if item.value is ABSENT:
        item.value = item.prepare(item.raw)
    return item.value


def _read(item: Any) -> Any:
    if type(item) is Pending:
        item = resolve(item)
    if isinstance(item, Marker) and state.strict:
        raise MarkerUsedError(item)
    return item


def peek(mapping: dict[Any, Any], key: Any, default: Any) -> Any:
    """Like `get`, but a marker is returned whoever is running."""
    return resolve(dict.get(mapping, key, default))


def reach(container: Any, key: Any) -> Any:
    """An item on the way to one deeper inside, maybe still `Pending`. ABSENT if that takes more than a plain key.

    No container on the way is copied, so `results[item]` costs the same however many results there are.
    """
    if not (isinstance(key, str) or type(key) is int):
        return ABSENT
    if type(container) is Pending:
        if container.value is ABSENT and type(container.raw) in RAW_CONTAINERS:
            return _reach_into_raw(container, key)
        container = resolve(container)
    if type(container) is LazyDict:
        return dict.get(container, key, ABSENT)
    # Quicker than `isinstance`, which asks an abstract class.
    return container._unread(key) if RenderedMapping in type(container).__mro__ else ABSENT


def _reach_into_raw(pending: Pending, key: Any) -> Any:
    raw = pending.raw
    if isinstance(raw, dict):
        item = raw.get(key, ABSENT)
    else:
        item = raw[key] if type(key) is int and 0 <= key < len(raw) else ABSENT
    if item is ABSENT or type(item) in PLAIN_SCALARS:
        return item
    if not isinstance(pending.prepare, _PartlyRead):
        pending.prepare = _PartlyRead(pending.prepare)
    reached = pending.prepare.reached
    if key not in reached:
        reached[key] = Pending(item, pending.prepare.prepare)
    return reached[key]


class _PartlyRead:
    """Prepares a container with the very items that were reached before, which a template may have changed."""

    __slots__ = ("prepare", "reached")

    def __init__(self, prepare: Callable[[Any], Any]) -> None:
        self.prepare = prepare
        self.reached: dict[Any, Pending] = {}

    def __call__(self, raw: Any) -> Any:
        whole = self.prepare(raw)
        if isinstance(whole, LazyDict | LazyList):
            for key, item in self.reached.items():
                whole[key] = item
        return whole


def unread_records(items: LazyList) -> list[dict[Any, Any]]:
    """The flat dictionaries at its start that no template has touched, as in a list that `set_fact` has grown."""
    records = []
    for item in list.__iter__(items):
        if type(item) is not Pending or item.value is not ABSENT or type(raw := item.raw) is not dict:
            break
        if not PLAIN_SCALARS.issuperset(map(type, raw.values())):
            break
        records.append(raw)
    return records


def guarded(container: Any) -> Any:
    """A fresh list or dict, as a lazy one if it holds a marker, so that a filter cannot overlook that."""
    is_list = isinstance(container, list)
    for kind in set(map(type, container if is_list else container.values())):
        if kind is Pending or issubclass(kind, Marker):
            return LazyList(container) if is_list else LazyDict(container)
    return container


class LiteralList(list[Any]):
    """One written in a template. Ansible hands a function, macro or filter a copy of these, and not of any others.

    The lazy types derive from these only so that Python lets them decide a comparison with one.
    """

    __slots__ = ()


class LiteralDict(dict[Any, Any]):
    __slots__ = ()


def without_literals(value: Any) -> Any:
    kind = type(value)
    if kind is LiteralList:
        return guarded([without_literals(item) for item in value])
    if kind is LiteralDict:
        return guarded({key: without_literals(item) for key, item in value.items()})
    return tuple(map(without_literals, value)) if kind is tuple else value


class _Items(ItemsView[Any, Any]):
    def __reversed__(self) -> Iterator[Any]:
        yield from reversed([*self])


class _Values(ValuesView[Any]):
    def __reversed__(self) -> Iterator[Any]:
        yield from reversed([*self])


class LazyDict(LiteralDict):
    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        item = dict.__getitem__(self, key)
        return item if type(item) in PLAIN_SCALARS else _read(item)

    def __iter__(self) -> Iterator[Any]:
        # Overriding this makes `dict(self)` and `**self` go through __getitem__.
        return dict.__iter__(self)

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def items(self) -> Any:
        return _Items(self)

    def values(self) -> Any:
        return _Values(self)

    def pop(self, *args: Any) -> Any:
        return _read(dict.pop(self, *args))

    def popitem(self) -> tuple[Any, Any]:
        key, item = dict.popitem(self)
        return key, _read(item)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        return _read(dict.setdefault(self, key, default))

    def copy(self) -> LazyDict:
        return LazyDict(dict.items(self))

    def __or__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        return LazyDict([*dict.items(self), *dict.items(other)])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping) and len(self) == len(other) and dict(self) == dict(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return dict, (dict(self),)


class LazyList(LiteralList):
    __slots__ = ()

    def __getitem__(self, index: Any) -> Any:
        item = list.__getitem__(self, index)
        return LazyList(item) if type(index) is slice else _read(item)

    def __iter__(self) -> Iterator[Any]:
        return map(_read, list.__iter__(self))

    def __reversed__(self) -> Iterator[Any]:
        return map(_read, list.__reversed__(self))

    def __contains__(self, wanted: object) -> bool:
        return wanted in iter(self)

    def __add__(self, other: Any) -> Any:
        return LazyList(list.__add__(self, other)) if isinstance(other, list) else list(self) + other

    def __radd__(self, other: Any) -> Any:
        return LazyList(list.__add__(other, self)) if isinstance(other, list) else other + list(self)

    def __mul__(self, times: SupportsIndex) -> LazyList:
        return LazyList(list.__mul__(self, times))

    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list) and len(self) == len(other) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: Any) -> Any:
        return list(self) < other

    def __le__(self, other: Any) -> Any:
        return list(self) <= other

    def __gt__(self, other: Any) -> Any:
        return list(self) > other

    def __ge__(self, other: Any) -> Any:
        return list(self) >= other

    def copy(self) -> LazyList:
        return LazyList(list.copy(self))

    def count(self, wanted: Any) -> int:
        return list(self).count(wanted)

    def index(self, *args: Any) -> int:
        return list(self).index(*args)

    def pop(self, index: SupportsIndex = -1) -> Any:
        return _read(list.pop(self, index))

    def remove(self, wanted: Any) -> None:
        del self[self.index(wanted)]

    def sort(self, **options: Any) -> None:
        self[:] = sorted(self, **options)

    def __repr__(self) -> str:
        return repr(list(self))

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return list, (list(self),)


# Libraries such as jmespath tell types apart by their names.
LazyDict.__name__ = "dict"
LazyList.__name__ = "list"
