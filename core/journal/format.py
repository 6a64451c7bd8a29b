"""The lines of a journal: a header, and then one event on each."""

from __future__ import annotations

from functools import cache
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Struct

from ..events import Event
from ..questions import Question
from ..values.masking import mask

VERSION = 1

# The fields that may hold a template's result. Host names and paths identify things, and stay as they are.
_TEXT_FIELDS = frozenset(
    {"result", "error", "text", "label", "name", "arguments", "delegate", "handler", "reason", "custom_stats"}
    | {"pending_handlers", "title", "caution", "words", "default", "note", "diffs"}
)
_NESTED_FIELDS = frozenset({"task", "tasks", "question", "previews"})

Record = TypeVar("Record", bound=Struct)


class Header(Struct, frozen=True):
    journal: int  # the format's version
    at: Annotated[float, msgspec.Meta(ge=0, le=2**36)] = 0.0
    playbooks: tuple[str, ...] = ()
    folder: str = ""


_encoder = msgspec.json.Encoder(enc_hook=str)


def encode_line(record: Struct) -> bytes:
    try:
        return _encoder.encode(record) + b"\n"
    except (UnicodeEncodeError, TypeError):
        return _encoder.encode(_encodable(record)) + b"\n"


def _encodable(value: Any) -> Any:
    """JSON has no place for bytes that were not UTF-8, nor for keys that are not text."""
    if isinstance(value, Struct):
        return msgspec.structs.replace(value, **_encodable(msgspec.structs.asdict(value)))
    if isinstance(value, dict):
        return {_encodable(str(key)): _encodable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encodable(item) for item in value]
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return value


def without_secrets(record: Record) -> Record:
    """The event with decrypted vault values masked too. The live screen may show those; a file may not."""
    changes: dict[str, Any] = {}
    text_fields, nested_fields = _fields_to_mask(type(record))
    for name in text_fields:
        if (value := getattr(record, name)) and (masked := mask(value, vaulted=True)) is not value:
            changes[name] = masked
    for name in nested_fields:
        value = getattr(record, name)
        changes[name] = tuple(map(without_secrets, value)) if isinstance(value, tuple) else without_secrets(value)
    if isinstance(record, Question) and record.hidden:
        changes["default"] = None
    return msgspec.structs.replace(record, **changes) if changes else record


@cache
def _fields_to_mask(kind: type[Struct]) -> tuple[frozenset[str], frozenset[str]]:
    return _TEXT_FIELDS.intersection(kind.__struct_fields__), _NESTED_FIELDS.intersection(kind.__struct_fields__)


def event_types(base: type[Event] = Event) -> list[type[Event]]:
    """The events that are really sent: those that no other extends."""
    return [leaf for kind in base.__subclasses__() for leaf in event_types(kind) or [kind]]
