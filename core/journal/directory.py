"""The directory of journals: their names, what `callboard runs` lists, and which ones are pruned."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from ..errors import ExitCode
from ..events import RunFinished, RunStarted
from .reader import JournalError, read_ends

KEPT_RUNS = 200
KEPT_BYTES = 2**30
_SUFFIX = ".jsonl"


class RunRecord(Struct, frozen=True):
    id: str
    path: str
    start: RunStarted
    end: RunFinished | None
    running: bool


def state_directory() -> str:
    state = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(state):
        state = os.path.expanduser("~/.local/state")
    return os.path.join(state, "callboard")


def journal_directory() -> str:
    return os.path.join(state_directory(), "runs")


def run_id(path: str) -> str:
    return os.path.basename(path).removesuffix(_SUFFIX)


def new_journal_path(started: float) -> str:
    """Names sort by time: the last part is the fraction of the second, and then a random byte."""
    moment = time.strftime("%Y%m%d-%H%M%S", time.gmtime(started))
    fraction = int(started % 1 * 0x10000)
    return os.path.join(journal_directory(), f"{moment}-{fraction:04x}{os.urandom(1).hex()}{_SUFFIX}")


def list_runs() -> Iterator[RunRecord]:
    """Newest first. Files that are not journals of a version that we read are left out."""
    for path in _paths():
        with suppress(JournalError):
            yield record_of(path)


def record_of(path: str) -> RunRecord:
    start, end = read_ends(path)
    return RunRecord(run_id(path), path, start, end, running=end is None and is_being_written(path))


def previous_run(started: RunStarted) -> str | None:
    """The journal of the last run that was asked to do the same, and succeeded."""
    for run in list_runs():
        succeeded = run.end and run.end.exit_code == ExitCode.OK
        if succeeded and run.start.folder == started.folder and _intent(run.start) == _intent(started):
            return run.path
    return None


def _intent(run: RunStarted) -> object:
    playbooks = [os.path.normpath(os.path.join(run.folder, name)) for name in run.playbooks]
    return playbooks, run.inventory, run.limit, run.tags, run.skip_tags, run.start_at_task, run.check, run.forks


def find_run(name: str | None, directory: str) -> str:
    """The journal with that id, start or end of an id, or path. Without a name, the directory's last."""
    if name is None:
        for run in list_runs():
            if run.start.folder == directory:
                return run.path
        raise JournalError(
            f"No run in {directory} has a journal.", hint="`callboard runs` lists those of all directories."
        )
    if os.path.isfile(name):
        return name
    ids = {run_id(path): path for path in _paths()}
    found = [path for full_id, path in ids.items() if is_named(full_id, name)]
    if len(found) == 1:
        return found[0]
    problem = f"'{name}' fits {len(found)} runs." if found else f"There is no run '{name}'."
    raise JournalError(problem, hint="`callboard runs` lists them.")


def is_named(full_id: str, name: str) -> bool:
    return full_id.startswith(name) or full_id.endswith(name)


def prune() -> None:
    """Keep the newest KEPT_RUNS, as far as they fit in KEPT_BYTES, and any that are being written."""
    total = 0
    for number, path in enumerate(_paths(), 1):
        with suppress(OSError):
            total += os.path.getsize(path)
            if (number > KEPT_RUNS or total > KEPT_BYTES) and not is_being_written(path):
                os.unlink(path)


def _paths() -> list[str]:
    directory = journal_directory()
    try:
        names = os.listdir(directory)
    except OSError:
        return []
    return [f"{directory}/{name}" for name in sorted(names, reverse=True) if name.endswith(_SUFFIX)]


def is_being_written(path: str) -> bool:
    """A writer holds a lock on its journal, which the system frees however the writer ends."""
    try:
        with open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
