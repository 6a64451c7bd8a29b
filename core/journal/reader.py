"""Reads a journal back, whether it is whole, cut off by a kill or still being written."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from ..errors import CallboardError
from ..events import Event, Level, Log, RunFinished, RunStarted
from .format import VERSION, AnyEvent, Header, event_types

_LONGEST_HEADER = 2**20
_TAIL_STEP = 2**14
_LONGEST_LAST_LINE = 2**26
_FOLLOW_SECONDS = 0.1
_DAMAGE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class JournalError(CallboardError):
    pass


class _Tagged(msgspec.Struct):
    event: str


def read_events(
    path: str, only: Sequence[type[Event]] = (), may_grow: Callable[[], bool] = lambda: False
) -> Iterator[Event]:
    """A cut-off last line and unknown kinds of event are left out. A damaged line becomes a warning.

    At the file's end it waits for more, for as long as `may_grow` is true.
    """
    return (event for event, _, _ in read_placed_events(path, only, may_grow))


def read_placed_events(
    path: str, only: Sequence[type[Event]], may_grow: Callable[[], bool]
) -> Iterator[tuple[Event, int, int]]:
    """Each event, with the offset and length of its line."""
    wanted = tuple(map(_line_start, only))
    try:
        with open(path, "rb") as file:
            at = _read_header(file, path).at
            offset = file.tell()
            for number, line in enumerate(_lines(file, may_grow), 2):
                if not wanted or line.startswith(wanted):
                    if event := decode_event(line):
                        at = event.at
                        yield event, offset, len(line)
                    elif line.endswith(b"\n") and not wanted and not _is_from_later_release(line):
                        warning = Log(Level.WARNING, f"Line {number} of {path} is damaged, and is left out.", at=at)
                        yield warning, 0, 0
                offset += len(line)
    except OSError as error:
        raise JournalError(f"The journal {path} cannot be read: {error.strerror}.") from None


def read_ends(path: str) -> tuple[RunStarted, RunFinished | None]:
    """The first and last events, at a cost that does not grow with the file."""
    try:
        with open(path, "rb") as file:
            header = _read_header(file, path)
            first = decode_event(file.readline(_LONGEST_HEADER))
            last = decode_event(_last_line(file))
    except OSError as error:
        raise JournalError(f"The journal {path} cannot be read: {error.strerror}.") from None
    start = first if isinstance(first, RunStarted) else RunStarted(header.playbooks, header.folder, forks=0)
    return replace(start, at=header.at), last if isinstance(last, RunFinished) else None


def decode_event(line: bytes) -> Event | None:
    try:
        return _decoder().decode(line)
    except _DAMAGE:
        return None


@cache
def _decoder() -> msgspec.json.Decoder[Event]:
    return msgspec.json.Decoder(AnyEvent)


def _lines(file: BinaryIO, may_grow: Callable[[], bool]) -> Iterator[bytes]:
    is_last_look = False
    while True:
        for line in file:
            if not (line.endswith(b"\n") or is_last_look):
                file.seek(-len(line), os.SEEK_CUR)
                break
            yield line
        if is_last_look:
            return
        is_last_look = not may_grow()
        if not is_last_look:
            time.sleep(_FOLLOW_SECONDS)


def _line_start(kind: type[Event]) -> bytes:
    return f'{{"event":"{kind.__struct_config__.tag}"'.encode()


def _is_from_later_release(line: bytes) -> bool:
    try:
        tag = msgspec.json.decode(line, type=_Tagged).event
    except _DAMAGE:
        return False
    return all(kind.__struct_config__.tag != tag for kind in event_types())


def _read_header(file: BinaryIO, path: str) -> Header:
    try:
        header = msgspec.json.decode(file.readline(_LONGEST_HEADER), type=Header)
    except _DAMAGE:
        raise JournalError(f"{path} is not a callboard journal.") from None
    if header.journal > VERSION:
        raise JournalError(
            f"{path} is a version {header.journal} journal, and this callboard reads up to version {VERSION}.",
            hint="Upgrade callboard to open it.",
        )
    return header


def _last_line(file: BinaryIO) -> bytes:
    size = file.seek(0, os.SEEK_END)
    span = _TAIL_STEP
    while span <= _LONGEST_LAST_LINE:
        file.seek(max(0, size - span))
        _, found, line = file.read(span).rstrip(b"\n").rpartition(b"\n")
        if found or span >= size:
            return line
        span *= 4
    return b""
