"""The lines of a journal: a header, and then one event on each."""

from __future__ import annotations

import operator
from functools import reduce
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from msgspec import Struct

from ..events import Event

VERSION = 1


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


def event_types(base: type[Event] = Event) -> list[type[Event]]:
    """The events that are really sent: those that no other extends."""
    leaves = []
    for kind in base.__subclasses__():
        leaves += event_types(kind) or [kind]
    return leaves


if TYPE_CHECKING:
    AnyEvent = Event
else:
    AnyEvent = reduce(operator.or_, event_types())  # the union by which msgspec decodes them
