"""A play's `vars_files`. Every task sees them as they are on disk when it starts."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import ParseError
from ..loader import DataLoader
from ..loader.search import search_directories
from ..runtime import vault_reads
from ..source import origin_of
from ..values.layers import Layer
from ..values.names import warn_if_reserved

# Some file systems keep times to two seconds, so a file newer than that can change again and keep its stamp.
_SETTLING_SECONDS = 2


class VarsFiles:
    """Thread-safe without a lock: at worst, two threads read the same file."""

    def __init__(self, loader: DataLoader) -> None:
        self._loader = loader
        self._settled: dict[str, tuple[tuple[int, ...], Layer]] = {}

    def first_found(self, names: Sequence[str]) -> Layer | None:
        basedir = self._loader.basedir
        for name in names:
            for directory in search_directories([basedir], basedir, "vars"):
                path = os.path.normpath(os.path.join(directory, os.path.expanduser(name)))
                try:
                    status = os.stat(path)
                except (OSError, ValueError):
                    continue
                return self._read(name, path, status)
        return None

    def _read(self, name: str, path: str, status: os.stat_result) -> Layer:
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        known = self._settled.get(path)
        if known and known[0] == stamp:
            return known[1]
        settled = abs(time.time() - status.st_ctime) > _SETTLING_SECONDS
        with vault_reads.apart():  # a task reads the file only by using one of its variables
            data, _ = self._loader.load_current(path)
        layer = Layer(f"vars_files {name}", _variables(data, path))
        if settled:
            self._settled[path] = stamp, layer
        return layer


def _variables(data: Any, path: str) -> Mapping[str, Any]:
    if isinstance(data, list) and all(isinstance(part, dict) for part in data):
        data = {name: value for part in data for name, value in part.items()}
    if data is not None and not isinstance(data, dict):
        raise ParseError(f"A vars file must contain a dictionary of variables: {path}", origin_of(data))
    warn_if_reserved(data or {})
    return data or {}
