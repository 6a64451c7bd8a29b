"""Takes the known secrets out of an event. Every field is searched, unless it is listed here as safe."""

from __future__ import annotations

from enum import Enum
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from .values import masking

# These name things, or are words of our own. Readers match them across events, so a mask would break the board.
SAFE_FIELDS = frozenset(
    {"host", "hosts", "later_hosts", "groups", "recap", "playbooks", "folder", "path", "action", "role", "job_id"}
    | {"strategy", "stream", "how", "decision", "state", "kind"}
    | {"method", "fingerprint", "choices", "printed"}
)

Record = TypeVar("Record", bound=Struct)


def masked(record: Record, *, sensitive: bool = False) -> Record:
    """The same object comes back if it holds no secret."""
    if not masking.has_secrets(sensitive=sensitive):
        return record
    changes = {}
    for name in record.__struct_fields__:
        if name not in SAFE_FIELDS:
            value = getattr(record, name)
            safe_value = _masked_field(value, sensitive)
            if safe_value is not value:
                changes[name] = safe_value
    return replace(record, **changes) if changes else record


def _masked_field(value: Any, sensitive: bool) -> Any:
    if not value or isinstance(value, int | float | Enum):  # a count or an id must keep its type
        return value
    if isinstance(value, Struct):
        return masked(value, sensitive=sensitive)
    if isinstance(value, tuple) and isinstance(value[0], Struct):
        return tuple(masked(part, sensitive=sensitive) for part in value)
    return masking.mask(value, sensitive=sensitive)
