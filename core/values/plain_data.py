"""Any value as JSON data, for events."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, time
from typing import Any

_READY = frozenset({str, float, bool, type(None)})
_LONGEST_INTEGER_BITS = 14_000  # Python refuses to write a longer one in decimal


def to_plain(value: Any) -> Any:
    if type(value) in _READY:
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, int):
        return int(value) if value.bit_length() < _LONGEST_INTEGER_BITS else hex(value)
    if isinstance(value, (dict, Mapping)):  # dict first: the abstract check is slow
        return {str(key) if isinstance(key, str) else _key(key): to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [to_plain(item) for item in value]
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return float(value) if isinstance(value, float) else str(value)


def _key(key: Any) -> str:
    if key is None or isinstance(key, bool):
        return {None: "null", True: "true", False: "false"}[key]
    return str(to_plain(key))
