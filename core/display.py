"""Warnings and -v lines, from any process. The run points `sink` at its events, a worker at the FinalQueue."""

from __future__ import annotations

import sys
from collections.abc import Callable

from .current import current
from .events import Level, Log
from .source import Origin


def _to_stderr(log: Log) -> None:
    print(f"[{log.level.upper()}]: {log.text}", file=sys.stderr)


sink: Callable[[Log], None] = _to_stderr
verbosity = 0


def warn(text: str, origin: Origin | None = None) -> None:
    """Equal warnings are shown once in a run."""
    sink(Log(Level.WARNING, _placed(text, origin), current.host))


def deprecated(text: str, origin: Origin | None = None) -> None:
    sink(Log(Level.DEPRECATION, _placed(text, origin), current.host))


def info(text: str) -> None:
    sink(Log(Level.INFO, text, current.host))


def verbose(level: int, text: str) -> None:
    if verbosity >= level:
        sink(Log(Level.VERBOSE, text, current.host))


def _placed(text: str, origin: Origin | None) -> str:
    return f"{text}\nOrigin: {origin}" if origin else str(text)
