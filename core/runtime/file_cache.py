"""Keeps, from run to run, what a slow parser made of a file. Without the cache a run is only slower."""

from __future__ import annotations

import os
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

T = TypeVar("T")

_SMALLEST_CACHED = 2048  # bytes; a smaller file is parsed as fast as its entry is read

_Version = tuple[str, int, int, int]  # path, size, mtime and ctime: installers may set any mtime


def parse_cached(path: str, parse: Callable[[bytes], T], shape: type[T], section: str) -> T:
    """`parse` of the file's content. Raises OSError if the file cannot be read.

    `section` names the parser. Give it a new number when the parser would make something else of the same file.
    """
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        version = (os.path.abspath(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        entry = _entry_path(section, version[0])
        if entry is None or status.st_size < _SMALLEST_CACHED:
            return parse(file.read())
        with suppress(OSError, ValueError, RecursionError, msgspec.MsgspecError):
            return _read_entry(entry, version, shape)
        value = parse(file.read())
    with suppress(OSError, ValueError, RecursionError, msgspec.MsgspecError):
        _write_entry(entry, version, value)
    return value


def _entry_path(section: str, path: str) -> str | None:
    """Two files that share an entry only displace each other, since it holds the whole path."""
    root = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(root):
        root = os.path.expanduser("~/.cache")
    if not os.path.isabs(root):
        return None
    return os.path.join(root, "callboard", section, f"{zlib.crc32(os.fsencode(path)):08x}.json")


def _read_entry(entry: str, version: _Version, shape: type[T]) -> T:
    with open(entry, "rb") as file:
        stored, value = msgspec.json.decode(file.read(), type=tuple[_Version, msgspec.Raw])
    if stored != version:
        raise ValueError("The entry is for another version of the file.")
    return msgspec.json.decode(value, type=shape)


def _write_entry(entry: str, version: _Version, value: object) -> None:
    data = msgspec.json.encode((version, value))
    os.makedirs(os.path.dirname(entry), 0o700, exist_ok=True)
    draft = f"{entry}.{os.getpid()}.{threading.get_ident()}"
    try:
        with open(draft, "xb") as file:
            file.write(data)
        os.replace(draft, entry)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
