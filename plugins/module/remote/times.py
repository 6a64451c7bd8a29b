"""The access and modification times that the `file` module is asked for."""

from __future__ import annotations

import os
import time

from . import clock
from .attributes import Diff, note
from .task import Failure, Task

_OPTIONS = {"atime": "access_time", "mtime": "modification_time"}


class Times:
    def __init__(self, task: Task, default: str) -> None:
        """`default` is "now" or "preserve", for a time that the task leaves out."""
        self._check = task.check
        self._fixed: dict[str, float] = {}
        self._current: list[str] = []  # those that follow the clock
        for key, option in _OPTIONS.items():
            text = default if task.args[option] is None else task.args[option]
            if text == "now":
                self._current.append(key)
            elif text != "preserve":
                self._fixed[key] = _parse(task, option)

    def apply(self, path: str, diff: Diff | None = None) -> bool:
        """Set them, through a link, and say whether they differed."""
        wanted = {**self._fixed, **dict.fromkeys(self._current, time.time())}
        if not wanted:
            return False
        try:
            status = os.stat(path)
            found = {"atime": status.st_atime, "mtime": status.st_mtime}
            differing = [key for key in wanted if wanted[key] != found[key]]
            if differing and not self._check:
                self._write(path, {**found, **wanted})
        except OSError as error:
            raise Failure(f"Could not set the times of {path}: {error.strerror}", path=path) from error
        for key in differing:
            note(diff, key, found[key], wanted[key])
        return bool(differing)

    def _write(self, path: str, times: dict[str, float]) -> None:
        if len(self._current) == len(times):
            os.utime(path)  # this needs only write access, whereas explicit times need the owner
        else:
            os.utime(path, (times["atime"], times["mtime"]))


def _parse(task: Task, option: str) -> float:
    text, form = task.args[option], task.args[option + "_format"]
    try:
        return clock.timestamp(task, time.strptime(text, form))
    except (ValueError, OverflowError) as error:
        raise Failure(f"'{option}' must be now, preserve or a time in the format {form}: {error}") from error
