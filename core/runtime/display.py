"""Warnings and -v lines, from any process. The run points `sink` at its events, a worker at the FinalQueue."""

from __future__ import annotations

import sys
from collections.abc import Callable

from ..events import Level, Log
from ..source import Origin
from . import vault_reads
from .current import current


def _to_stderr(log: Log) -> None:
    print(f"[{log.level.upper()}]: {log.text}", file=sys.stderr)


sink: Callable[[Log], None] = _to_stderr
verbosity = 0


def warn(text: str, origin: Origin | None = None) -> None:
    """Equal warnings are shown once in a run."""
    _notice(Level.WARNING, text, origin)


def deprecated(text: str, origin: Origin | None = None) -> None:
    _notice(Level.DEPRECATION, text, origin)


def info(text: str) -> None:
    sink(Log(Level.INFO, text, current.host, vaulted=vault_reads.happened()))


def verbose(level: int, text: str) -> None:
    if verbosity >= level:
        sink(Log(Level.VERBOSE, text, current.host, vaulted=vault_reads.happened()))


def _notice(level: Level, text: str, origin: Origin | None) -> None:
    if current.notices is not None:
        current.notices.setdefault(level, []).append(str(text))
    if current.no_log:
        text = f"A task gave a {level}, which no_log hides."
    vaulted = vault_reads.happened() or vault_reads.is_in_vaulted_file(origin)
    sink(Log(level, f"{text}\nOrigin: {origin}" if origin else str(text), current.host, vaulted=vaulted))
