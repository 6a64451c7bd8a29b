"""Hands the terminal to another program for a while."""

from __future__ import annotations

import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from textual.app import App, SuspendNotSupported

from ...core.values.text import clean

_SSH_FAILURE = 255


def run_on_terminal(app: App[Any], command: Sequence[str], notice: str = "") -> str:
    """Blocks until it ends. Returns what went wrong, if it could not start."""
    # A Ctrl-C at its prompt reaches us too, and must not stop the run. SIG_IGN would be inherited.
    handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        with app.suspend():
            return _run(command, notice)
    except SuspendNotSupported:
        return "That needs a terminal."
    finally:
        signal.signal(signal.SIGINT, handler)


def _run(command: Sequence[str], notice: str) -> str:
    if notice:
        print(clean(notice), flush=True)
    try:
        status = subprocess.call(command)
    except OSError as error:
        return f"Cannot start {command[0]}: {error.strerror}."
    if status == _SSH_FAILURE:  # the screen would cover its reason
        with suppress(EOFError):
            input("Enter goes back to callboard. ")
    return ""
