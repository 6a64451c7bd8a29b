"""Any value as JSON data, for events."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, time
from typing import Any

_READY = frozenset({str, int, float, bool, type(None)})


def to_plain(value: Any) -> Any:
    if type(value) in _READY:
        return value
    if isinstance(value, Mapping):
        return {key if type(key) is str else _key(key): to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [to_plain(item) for item in value]
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    for kind in (int, float):
        if isinstance(value, kind):
            return kind(value)
    return str(value)


def _key(key: Any) -> str:
    if key is None or isinstance(key, bool):
        return {None: "null", True: "true", False: "false"}[key]
    return str(to_plain(key))
