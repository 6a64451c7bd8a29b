"""Marks parsed data as the user's own, or as secret."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ..source import Origin, trusted
from ..values import masking
from . import limits

_SMALLEST_SECRET_NUMBER = 100_000  # masking ports and counts would blot out too much
_SHORTEST_PIECE = 8  # of the text between a value's templates; a shorter one is as a rule a separator or a word
_TEMPLATE = r"(?s)\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}"
# Under these keys, playbooks, roles' metadata and inventories define variables.
_HOLDERS = frozenset({"vars", "roles", "dependencies", "argument_specs", "hosts", "children"})


def hide_leaves(data: Any) -> None:
    """Have the values of decrypted data masked."""
    if isinstance(data, str) or (isinstance(data, int | float) and data >= _SMALLEST_SECRET_NUMBER):
        masking.add_sensitive(str(data))
        for piece in re.split(_TEMPLATE, str(data)):
            if len(piece.strip()) >= _SHORTEST_PIECE:
                masking.add_sensitive(piece)
    elif isinstance(data, dict):
        hide_leaves(list(data.values()))
    elif isinstance(data, list):
        for item in data:
            hide_leaves(item)


def variable_names(data: Any, *, at_top: bool = True, in_holder: bool = False) -> Iterator[object]:
    """The keys of a document that may become variables, whichever kind of file it is."""
    if isinstance(data, list):
        for item in data:
            yield from variable_names(item, at_top=at_top, in_holder=in_holder)
    elif isinstance(data, dict):
        for key, item in data.items():
            if at_top or in_holder:
                yield key
            yield from variable_names(item, at_top=False, in_holder=in_holder or key in _HOLDERS)


def trust_all(value: Any, origin: Origin, depth: int = 0) -> Any:
    """A copy in which every string is the user's own, and what JSON lacks is a list or text."""
    if isinstance(value, str):
        return trusted(value, origin)
    if isinstance(value, bytes):
        return trusted(value.decode(errors="surrogateescape"), origin)
    if isinstance(value, complex):
        return trusted(str(value), origin)
    if value is ...:
        return trusted("...", origin)
    if not isinstance(value, dict | list | tuple | set):
        return value
    if depth >= limits.MAX_DEPTH:
        raise limits.too_deep(origin)
    if isinstance(value, dict):
        mapping = {}
        for key, item in value.items():
            name = key if isinstance(key, tuple) else trust_all(key, origin)  # a list could not be a key
            mapping[name] = trust_all(item, origin, depth + 1)
        return mapping
    return [trust_all(item, origin, depth + 1) for item in value]
