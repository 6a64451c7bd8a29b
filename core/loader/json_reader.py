"""JSON documents. Most are also YAML, but `1e3`, tabs and escaped surrogate pairs mean something else there."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from ..source import Origin, SourceDict, SourceList, trusted
from ..vault import VaultValue
from . import limits

_PLACED_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[{\n]')


def read_json(text: str, path: str, *, trust: bool, with_lines: bool = True) -> Any:
    """Raises ValueError if the text is not JSON."""
    try:
        document = json.loads(text, object_pairs_hook=tuple)
    except RecursionError:
        raise limits.too_deep(Origin(path)) from None
    places = _places(text, path) if with_lines else repeat(Origin(path))
    return _mark(document, places, trust, depth=0)


def _places(text: str, path: str) -> Iterator[Origin]:
    """Where each string, list and object starts, in the order in which `_mark` meets them."""
    line, line_start = 1, 0
    for token in _PLACED_TOKEN.finditer(text):
        if token[0] == "\n":
            line, line_start = line + 1, token.end()
        else:
            yield Origin(path, line, token.start() - line_start + 1)


def _mark(value: Any, places: Iterator[Origin], trust: bool, depth: int) -> Any:
    if isinstance(value, str):
        origin = next(places)
        return trusted(value, origin) if trust else value
    if not isinstance(value, list | tuple):
        return value
    origin = next(places)
    if depth >= limits.MAX_DEPTH:
        raise limits.too_deep(origin)
    if isinstance(value, list):
        items = SourceList([_mark(item, places, trust, depth + 1) for item in value])
        items.origin = origin
        return items
    mapping = SourceDict()
    mapping.origin = origin
    for key, item in value:
        name = _mark(key, places, trust, depth)
        mapping[name] = _mark(item, places, trust, depth + 1)
    # These are the forms in which `ansible-inventory` writes !unsafe and !vault values.
    if isinstance(text := mapping.get("__ansible_unsafe"), str):
        return str(text)
    if isinstance(text := mapping.get("__ansible_vault"), str):
        return VaultValue(text.encode(errors="replace"), origin)
    return mapping
