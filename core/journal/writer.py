"""Writes a run's journal as it goes. No fault of the disk ever reaches the run."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from ..events import (
    ChangeProposed,
    Event,
    HostFinished,
    HostHeld,
    Level,
    Log,
    Outcome,
    Output,
    Retrying,
    RunFinished,
    RunStarted,
)
from ..runtime.batching import Batcher
from ..withholding import for_storage
from .directory import new_journal_path, prune, run_id
from .format import VERSION, Header, encode_line

OUTPUT_HEAD = 64 * 1024  # characters of live output, for each host and task
OUTPUT_TAIL = 8 * 1024
MAX_JOURNAL_BYTES = 2**29  # beyond this, a journal takes no more live output, and no more results


class Place(NamedTuple):
    offset: int
    length: int
    whole: bool  # nothing in the line is masked or withheld


NOWHERE = Place(0, 0, whole=False)


class JournalWriter:
    """A listener. `warn` is called at most once, if the journal is lost, from any thread; it must not block."""

    def __init__(self, playbooks: Sequence[str], directory: str, warn: Callable[[str], None]) -> None:
        started = time.time()
        self.path = new_journal_path(started)
        self.id = run_id(self.path)
        self.lost = False
        self._warn = warn
        self._descriptor: int | None = None
        self._lines: Batcher[bytes] = Batcher(self._write, "journal")
        self._size = 0
        self._full = False
        self._keeps_diffs = False  # files hold secrets that we cannot know
        self._closed = False
        self._outputs: dict[str, _LiveOutput] = {}
        self._latest: tuple[Event | None, Place] = (None, NOWHERE)
        self._append(encode_line(Header(VERSION, started, tuple(playbooks), directory)))

    def __call__(self, event: Event) -> None:
        if self.lost or self._closed:
            return
        if isinstance(event, Output):
            if not event.vaulted:  # the task's result says that it is withheld
                self._on_output(event)
            return
        if isinstance(event, RunStarted):
            self._keeps_diffs = event.diff
        elif isinstance(event, ChangeProposed) and not self._keeps_diffs:
            event = replace(event, previews=tuple(replace(preview, diffs=()) for preview in event.previews))
        elif isinstance(event, HostFinished | HostHeld):
            self._end_output(event.host)
        elif isinstance(event, RunFinished):
            for host in list(self._outputs):
                self._end_output(host)
        self._record(event)
        if isinstance(event, RunFinished):
            self.close()

    def place_of(self, event: Event) -> Place:
        """The line of the event that was just written."""
        latest, place = self._latest
        return place if latest is event else NOWHERE

    def flush(self) -> None:
        self._lines.flush()

    def close(self) -> None:
        self._closed = True
        self._lines.close()
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            with suppress(OSError):
                os.close(descriptor)

    def _record(self, event: Event) -> None:
        if self._size > MAX_JOURNAL_BYTES and not self._full:
            self._full = True
            note = f"The journal reached its limit of {MAX_JOURNAL_BYTES >> 20} MiB. Later results are not kept."
            self._append(encode_line(Log(Level.WARNING, note)))
        stored = for_storage(event)
        if self._full and isinstance(stored, Outcome | Retrying):
            stored = replace(stored, result={"msg": "Not kept: the journal had reached its size limit."})
        line = encode_line(stored)
        self._latest = (event, Place(self._size, len(line), whole=stored is event))
        self._append(line)

    def _append(self, line: bytes) -> None:
        self._size += len(line)
        self._lines.add(line, len(line))

    def _on_output(self, event: Output) -> None:
        output = self._outputs.get(event.host)
        if output is None or output.task_id != event.task_id:
            self._end_output(event.host)
            output = self._outputs[event.host] = _LiveOutput(event.task_id)
        head = output.take(event)
        if head and not self._full:
            self._record(head)

    def _end_output(self, host: str) -> None:
        output = self._outputs.pop(host, None)
        tail = output.tail() if output else None
        if tail and not self._full:
            self._record(tail)

    def _write(self, lines: list[bytes]) -> None:
        if self.lost:
            return
        try:
            is_new = self._descriptor is None
            if self._descriptor is None:
                self._descriptor = _create(self.path)
            data = memoryview(b"".join(lines))
            while data:
                data = data[os.write(self._descriptor, data) :]
            if is_new:
                prune()
        except OSError as error:
            self.lost = True
            self._warn(f"The journal {self.path} cannot be written: {error.strerror}. The run goes on without it.")


def _create(path: str) -> int:
    directory = os.path.dirname(path)
    for private in (os.path.dirname(directory), directory):
        os.makedirs(private, 0o700, exist_ok=True)
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o600)
    with suppress(OSError):  # some network file systems have no locks
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    return descriptor


class _LiveOutput:
    """One task's output on one host: its head is written as it comes, and its tail when the task ends."""

    def __init__(self, task_id: int) -> None:
        self.task_id = task_id
        self._room = OUTPUT_HEAD
        self._beyond = 0
        self._tail: Output | None = None

    def take(self, event: Output) -> Output | None:
        """The part that belongs to the head."""
        head, rest = event.text[: self._room], event.text[self._room :]
        self._room -= len(head)
        if not rest:
            return event
        self._beyond += len(rest)
        earlier = self._tail.text if self._tail else ""
        self._tail = replace(event, text=(earlier + rest)[-OUTPUT_TAIL:])
        return replace(event, text=head) if head else None

    def tail(self) -> Output | None:
        if self._tail is None or len(self._tail.text) == self._beyond:
            return self._tail
        left_out = self._beyond - len(self._tail.text)
        note = f"\n[{left_out:,} characters are left out here: the journal's limit for live output]\n"
        return replace(self._tail, text=note + self._tail.text)
