"""file. A state's function gives the path its shape, and yields each path that is to get the attributes and times."""

from __future__ import annotations

import contextlib
import os

from . import directories, links
from .attributes import Attributes, Diff, describe
from .subject import Subject
from .task import Failure, Result, Task
from .times import Times

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Iterator


def run(task: Task) -> Result:
    subject = Subject(task)
    if subject.state == "absent":
        _remove(subject)
    else:
        _provide(subject)
    result = dict(subject.fields, changed=subject.changed)
    if task.wants_diff and _has_diff(subject):
        result["diff"] = subject.diff
    return result


def _has_diff(subject: Subject) -> bool:
    if subject.found != "absent":
        return True
    if subject.state == "touch":
        return not subject.task.check
    return subject.state != "absent"


def _provide(subject: Subject) -> None:
    task = subject.task
    attributes = Attributes.of(task)
    if task.check:
        attributes.warn_of_unknown_owners()
    times = Times(task, default="now" if subject.state == "touch" else "preserve")

    def apply_to(path: str, diff: Diff | None) -> None:
        subject.changed |= attributes.apply(path, diff)
        subject.changed |= times.apply(path, diff)

    for path in _SHAPES[subject.state](subject):
        try:
            apply_to(path, subject.diff)
        except Failure as failure:
            if subject.state == "touch" and subject.found == "absent":  # leave no file with the wrong owner or mode
                failure.result.update(describe(path))
                os.unlink(path)
            raise
    if task.args["recurse"] and subject.found == "directory":
        for path in directories.contents(subject.path, follow=subject.follow):
            task.call.check_cancelled()
            apply_to(path, None)


def _existing_file(subject: Subject) -> Iterator[str]:
    path, found = subject.path, subject.found
    subject.fields = {"path": path}
    if found == "absent":
        message = f"{path} is absent, so the task cannot continue. State touch would create it."
        raise Failure(message, path=path, state=found)
    if found in ("directory", "link"):
        raise Failure(f"{path} is a {found}, where state file expects a file.", path=path, state=found)
    yield path


def _touched_file(subject: Subject) -> Iterator[str]:
    path = subject.path
    subject.fields = {"dest": path}
    if subject.found != "absent":
        yield subject.followed()
    elif subject.begin_change():
        try:
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666))
        except OSError as error:
            raise Failure(f"Could not create {path}: {error.strerror}", path=path) from error
        yield path


def _directory(subject: Subject) -> Iterator[str]:
    path = subject.path
    subject.fields = {"path": path}
    if subject.found == "directory":
        yield path
    elif subject.found != "absent":
        raise Failure(f"Cannot make a directory at {path}, which already exists as a {subject.found}.", path=path)
    elif subject.task.check:
        subject.changed = True
    else:
        try:
            for made in directories.create(path):
                subject.changed = True
                yield made
        except OSError as error:
            raise Failure(f"Could not create the directory {error.filename}: {error.strerror}", path=path) from error


_SHAPES: dict[str, Callable[[Subject], Iterator[str]]] = {
    "file": _existing_file,
    "touch": _touched_file,
    "directory": _directory,
    "link": links.shape,
    "hard": links.shape,
}


def _remove(subject: Subject) -> None:
    subject.fields = {"path": subject.path, "state": "absent"}
    if subject.found == "directory":
        _remove_tree(subject)
    elif subject.found != "absent" and subject.begin_change():
        try:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(subject.path)
        except OSError as error:
            raise Failure(f"Could not remove {subject.path}: {error.strerror}", path=subject.path) from error


def _remove_tree(subject: Subject) -> None:
    import shutil

    if subject.task.wants_diff:
        listing: dict[str, list[str]] = {"directories": [], "files": []}
        for parent, subdirectories, files in os.walk(subject.path):
            listing["directories"] += [os.path.join(parent, name) for name in subdirectories]
            listing["files"] += [os.path.join(parent, name) for name in files]
        subject.diff["before"]["path_content"] = listing
    if subject.begin_change():
        try:
            shutil.rmtree(subject.path)
        except OSError as error:
            raise Failure(f"Could not remove the directory {subject.path}: {error}") from error
