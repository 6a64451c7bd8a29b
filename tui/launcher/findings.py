"""What a survey finds, and the process that makes one while the launcher stays alive."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct


class TaskCount(Struct):
    """The tasks of a play that have the same tags."""

    tags: frozenset[str]
    tasks: int
    includes: int  # those of them that bring more when they run


class PlayOutline(Struct):
    patterns: list[str] | None  # None if only the run can tell
    counts: list[TaskCount]


class Findings(Struct):
    groups: dict[str, list[str]] | None = None
    plays: list[PlayOutline] | None = None
    unread: list[str] = []  # inventory scripts and plugins that were not run
    problems: list[str] = []


class Surveyor:
    """One survey at a time: a new wish ends the one before. `on_found` is called on another thread."""

    def __init__(self, on_found: Callable[[], None]) -> None:
        self._on_found = on_found
        self._found: dict[tuple[str, ...], Findings] = {}
        self._wish: tuple[str, ...] = ()
        self._process: subprocess.Popen[bytes] | None = None

    def findings(self, subject: str, flags: Sequence[str]) -> Findings | None:
        """None until they are there."""
        wish = (subject, *flags)
        if wish != self._wish:
            self.stop()
            self._wish = wish
            if wish not in self._found:
                self._start(wish)
        return self._found.get(wish)

    def stop(self) -> None:
        process, self._process = self._process, None
        if process and process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

    def _start(self, wish: tuple[str, ...]) -> None:
        # With -P, no file of the project is imported in a library's place. With no terminal, no script can ask.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.survey", *wish],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        threading.Thread(target=self._collect, args=[wish, self._process], daemon=True).start()

    def _collect(self, wish: tuple[str, ...], process: subprocess.Popen[bytes]) -> None:
        output, _ = process.communicate()
        if process.returncode == 0:
            self._found[wish] = msgspec.json.decode(output, type=Findings)
        elif process is self._process:
            self._found[wish] = Findings(problems=["It could not be read. A dry run will say why."])
        self._on_found()
