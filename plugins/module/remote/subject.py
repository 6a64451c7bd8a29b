"""The path that a `file` task is about."""

from __future__ import annotations

import os

from .attributes import Diff, kind_of, note
from .task import Failure, Result, Task

LINK_STATES = ("link", "hard")


class Subject:
    """What is at the path (`found`), what should be (`state`), and what the task will report."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.follow: bool = task.args["follow"]
        self.path = _named_path(task)
        self.state: str = task.args["state"] or _implied_state(task, self.path)
        self._check_options()
        if self.state in ("file", "directory"):
            self.path = self.followed()
        self.found = kind_of(self.path)
        self.changed = False
        self.fields: Result = {}
        self.diff: Diff = {"before": {"path": self.path}, "after": {"path": self.path}}
        if self.found != self.state:
            note(self.diff, "state", self.found, self.state)

    def followed(self) -> str:
        """The path, or where it leads if it is a link that the task follows."""
        if self.follow and os.path.islink(self.path):
            return os.path.realpath(self.path)
        return self.path

    def begin_change(self) -> bool:
        """Record that there is something to do, and say whether to do it: check mode only reports."""
        self.changed = True
        return not self.task.check

    def _check_options(self) -> None:
        for option, states in (("recurse", ("directory",)), ("src", LINK_STATES)):
            if self.task.args[option] and self.state not in states:
                message = f"The {option} option requires state to be {' or '.join(states)}, and it is {self.state}."
                raise Failure(message, path=self.path)


def _named_path(task: Task) -> str:
    """A directory stands for the file of the source's name in it, unless it is itself to be removed or replaced."""
    path: str = task.path("path")
    name = task.args["_original_basename"] or os.path.basename(task.path("src") or "")
    if name and task.args["state"] not in ("link", "absent") and os.path.isdir(path):
        return os.path.join(path, name)
    return path


def _implied_state(task: Task, path: str) -> str:
    if os.path.lexists(path):
        return kind_of(path)
    return "directory" if task.args["recurse"] else "file"
