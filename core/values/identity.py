"""Tells values apart by what they hold. A `repr` cannot: it hides a vault value, and may cut a long one."""

from __future__ import annotations

from collections.abc import Hashable, Mapping


def identity_of(value: object, *, ordered: bool = False) -> Hashable:
    """A key that is equal for equal data. `1` is not `True`, and the order of a mapping's keys counts if `ordered`."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Mapping):
        pairs = ((identity_of(key), identity_of(item, ordered=ordered)) for key, item in value.items())
        return "mapping", tuple(pairs) if ordered else frozenset(pairs)
    if isinstance(value, list | tuple):
        return "list", tuple(identity_of(item, ordered=ordered) for item in value)
    if isinstance(value, set | frozenset):
        return "set", frozenset(identity_of(item) for item in value)
    if isinstance(value, Hashable):
        return type(value), value
    return "object", id(value)
