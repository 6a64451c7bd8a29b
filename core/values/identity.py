"""Tells values apart by what they hold. A `repr` cannot: it hides a vault value, and may cut a long one."""

from __future__ import annotations

from collections.abc import Hashable, Mapping


def identity_of(value: object) -> Hashable:
    """A key that is equal for equal data. The order of a mapping's keys does not count, and `1` is not `True`."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Mapping):
        return "mapping", frozenset((identity_of(key), identity_of(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return "list", tuple(identity_of(item) for item in value)
    if isinstance(value, set | frozenset):
        return "set", frozenset(identity_of(item) for item in value)
    if isinstance(value, Hashable):
        return type(value), value
    return "object", id(value)
