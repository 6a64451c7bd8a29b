"""Bounds on YAML and JSON documents, far above real use."""

from __future__ import annotations

from ..errors import LimitError
from ..source import Origin

MAX_DEPTH = 128  # what walks the data later is recursive, and Python's stack holds 1,000 frames
MAX_ALIASED_VALUES = 1_000_000
CHARACTERS_PER_VALUE = 100  # long text counts as several values


def too_deep(origin: Origin | None) -> LimitError:
    return LimitError(f"The data is nested deeper than the limit of {MAX_DEPTH} levels.", origin)


def too_many_aliases(origin: Origin) -> LimitError:
    return LimitError(f"YAML aliases expand this file by more than the limit of {MAX_ALIASED_VALUES:,} values.", origin)
