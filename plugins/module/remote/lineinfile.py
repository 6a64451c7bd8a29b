"""lineinfile: reads the file, has its lines edited, and reports by comparing the two versions."""

from __future__ import annotations

import os
import re

from . import writing
from .attributes import Attributes, Diff
from .line_edits import LineEdit, check_options
from .task import Failure, Result, Task


def run(task: Task) -> Result:
    path = task.path("path")
    for option in ("regexp", "search_string"):
        if task.args[option] == "":
            task.warnings.append(f"'{option}' is empty, so every line matches it. Is a variable in it empty?")
    if os.path.isdir(path):
        raise Failure(f"{path} is a directory, and lineinfile edits files.", rc=256)
    check_options(task)
    if os.path.exists(path):
        return _update(task, path, _read(path), is_new=False)
    if task.args["state"] == "absent":
        return {"changed": False, "msg": "file not present"}
    if task.args["create"]:
        return _update(task, path, [], is_new=True)
    raise Failure(f"Destination {path} does not exist ! Set create: true to start it with this line.", rc=257)


def _update(task: Task, path: str, before: list[bytes], *, is_new: bool) -> Result:
    after = _edited(task, before)
    changes = _changes(before, after)
    content_diff = _content_diff(task, path, before, after)
    result: Result = {"backup": "", "diff": content_diff}
    if task.args["state"] == "absent":
        result["found"] = len(before) - len(after)

    attributes = Attributes.of(task)
    attribute_diff = _headers(f"{path} (file attributes)")
    attributes_changed = False
    if changes and not task.check:
        if task.args["backup"] and not is_new:
            result["backup"] = writing.back_up(task, path)
        attributes_changed = _write(task, path, after, attributes, attribute_diff)
    if not (is_new and task.check):
        attributes_changed |= attributes.apply(path, attribute_diff)
        result["diff"] = [content_diff, attribute_diff]
    if attributes_changed:
        changes.append("owner, group or mode changed")
    return dict(result, changed=bool(changes), msg=" and ".join(changes))


def _edited(task: Task, lines: list[bytes]) -> list[bytes]:
    try:
        edit = LineEdit(task)
        if task.args["state"] == "absent":
            return edit.remove_from(lines)
        return edit.put_in(lines)
    except (re.error, IndexError) as error:
        raise Failure(f"A regular expression, or a reference to one of its groups, is not valid: {error}") from error


def _changes(before: list[bytes], after: list[bytes]) -> list[str]:
    """Playbooks match on these phrases."""
    if len(after) > len(before):
        return ["line added"]
    if len(after) < len(before):
        return [f"{len(before) - len(after)} line(s) removed"]
    if after != before:
        return ["line replaced"]
    return []


def _read(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        return file.readlines()


def _write(task: Task, path: str, lines: list[bytes], attributes: Attributes, diff: Diff) -> bool:
    directory = os.path.dirname(path)
    if directory and not os.path.exists(directory):
        try:
            os.makedirs(directory, exist_ok=True)
        except OSError as error:
            raise Failure(f"Could not create the directory {directory}: {error.strerror}") from error
    if task.args["validate"]:
        with writing.private_copy(task, lines, "candidate") as candidate:
            status, _, errors = writing.validate(task, candidate)
            if status != 0:
                raise Failure(f"failed to validate: the command ended with status {status}. {errors}")
            lines = _read(candidate)  # a validator may also tidy the file
    if os.path.islink(path):  # the content goes through the link, but the attributes do not
        writing.replace(task, os.path.realpath(path), lines, Attributes(task, owners=False))
        return False
    return writing.replace(task, path, lines, attributes, diff=diff)


def _content_diff(task: Task, path: str, before: list[bytes], after: list[bytes]) -> Diff:
    diff = dict(_headers(f"{path} (content)"), before="", after="")
    if task.wants_diff:
        diff["before"] = b"".join(before).decode(errors="backslashreplace")
        diff["after"] = b"".join(after).decode(errors="backslashreplace")
    return diff


def _headers(title: str) -> Diff:
    return {"before_header": title, "after_header": title}
