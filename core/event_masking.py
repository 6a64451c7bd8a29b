"""Takes the known secrets out of an event. Every field is searched, unless it is listed here as safe."""

from __future__ import annotations

from enum import Enum
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from .questions import Question
from .values import masking

# These name things, or are words of our own. Readers match them across events, so a mask would break the board.
_SAFE_FIELDS = frozenset(
    {"host", "hosts", "groups", "recap", "playbooks", "folder", "path", "action", "role", "job_id"}
    | {"strategy", "stream", "how", "decision", "state", "kind"}
    | {"user", "subject", "method", "fingerprint", "choices"}
)

Record = TypeVar("Record", bound=Struct)


def masked(record: Record, *, vaulted: bool = False) -> Record:
    """The same object comes back if it holds no secret."""
    if not masking.has_secrets(vaulted=vaulted):
        return record
    changes = {}
    for name in record.__struct_fields__:
        if name not in _SAFE_FIELDS:
            value = getattr(record, name)
            safe_value = _masked_field(value, vaulted)
            if safe_value is not value:
                changes[name] = safe_value
    return replace(record, **changes) if changes else record


def for_storage(record: Record) -> Record:
    """With decrypted vault values masked too. The live screen may show those; a file may not."""
    question = getattr(record, "question", None)
    if isinstance(question, Question) and question.hidden:
        record = replace(record, question=replace(question, default=None))
    return masked(record, vaulted=True)


def _masked_field(value: Any, vaulted: bool) -> Any:
    if not value or isinstance(value, int | float | Enum):  # a count or an id must keep its type
        return value
    if isinstance(value, Struct):
        return masked(value, vaulted=vaulted)
    if isinstance(value, tuple) and isinstance(value[0], Struct):
        return tuple(masked(part, vaulted=vaulted) for part in value)
    return masking.mask(value, vaulted=vaulted)
