"""The directory of journals: their names, what `callboard runs` lists, and which ones are pruned."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct

from ..events import RunFinished
from .reader import JournalError, read_ends

KEPT_RUNS = 200
KEPT_BYTES = 2**30
_SUFFIX = ".jsonl"


class RunRecord(Struct, frozen=True):
    id: str
    path: str
    started: float
    playbooks: tuple[str, ...]
    folder: str
    end: RunFinished | None
    running: bool


def journal_directory() -> str:
    state = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(state):
        state = os.path.expanduser("~/.local/state")
    return os.path.join(state, "callboard", "runs")


def new_journal_path(started: float) -> str:
    """Names sort by time: the last part is the fraction of the second, and then a random byte."""
    moment = time.strftime("%Y%m%d-%H%M%S", time.gmtime(started))
    fraction = int(started % 1 * 0x10000)
    return os.path.join(journal_directory(), f"{moment}-{fraction:04x}{os.urandom(1).hex()}{_SUFFIX}")


def list_runs() -> Iterator[RunRecord]:
    """Newest first. Files that are not journals of a version that we read are left out."""
    for path in _paths():
        with suppress(JournalError):
            header, end = read_ends(path)
            name = os.path.basename(path).removesuffix(_SUFFIX)
            yield RunRecord(
                id=name,
                path=path,
                started=header.at,
                playbooks=header.playbooks,
                folder=header.folder,
                end=end,
                running=end is None and _is_open(path),
            )


def previous_run(playbooks: Sequence[str], directory: str) -> str | None:
    """The journal of the last run of these playbooks that was not cut short."""

    def full_paths(names: Sequence[str]) -> list[str]:
        return [os.path.normpath(os.path.join(directory, name)) for name in names]

    for run in list_runs():
        complete = run.end and run.end.recap is not None and not run.end.interrupted
        if complete and run.folder == directory and full_paths(run.playbooks) == full_paths(playbooks):
            return run.path
    return None


def find_run(name: str | None, directory: str) -> str:
    """The journal with that id, start or end of an id, or path. Without a name, the directory's last."""
    if name is None:
        for run in list_runs():
            if run.folder == directory:
                return run.path
        raise JournalError(
            f"No run in {directory} has a journal.", hint="`callboard runs` lists those of all directories."
        )
    if os.path.isfile(name):
        return name
    ids = {os.path.basename(path).removesuffix(_SUFFIX): path for path in _paths()}
    found = [path for run_id, path in ids.items() if run_id.startswith(name) or run_id.endswith(name)]
    if len(found) == 1:
        return found[0]
    problem = f"'{name}' fits {len(found)} runs." if found else f"There is no run '{name}'."
    raise JournalError(problem, hint="`callboard runs` lists them.")


def prune() -> None:
    """Keep the newest KEPT_RUNS, as far as they fit in KEPT_BYTES, and any that are being written."""
    total = 0
    for number, path in enumerate(_paths(), 1):
        with suppress(OSError):
            total += os.path.getsize(path)
            if (number > KEPT_RUNS or total > KEPT_BYTES) and not _is_open(path):
                os.unlink(path)


def _paths() -> list[str]:
    directory = journal_directory()
    try:
        names = os.listdir(directory)
    except OSError:
        return []
    return [f"{directory}/{name}" for name in sorted(names, reverse=True) if name.endswith(_SUFFIX)]


def _is_open(path: str) -> bool:
    """A writer holds a lock on its journal, which the system frees however the writer ends."""
    try:
        with open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
