"""lineinfile. Lines are bytes, so that a file in any encoding is kept as it is."""

from __future__ import annotations

import os
import re

from . import writing
from .attributes import Attributes, Diff
from .task import Failure, Result, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_ENDINGS = b"\r\n"


def run(task: Task) -> Result:
    args, path = task.args, task.path("path")
    present = args["state"] == "present"
    _check_arguments(task, path, present)
    exists = os.path.exists(path)
    if not exists and not present:
        return {"changed": False, "msg": "file not present"}
    if not exists and not args["create"]:
        raise Failure(f"Destination {path} does not exist !", rc=257)
    before = _read(path) if exists else []
    after = list(before)
    result: Result = {"backup": ""}
    try:
        if present:
            message = _put_line(task, after)
        else:
            is_unwanted = _matcher(args) or (lambda line: line.rstrip(_ENDINGS) == _bytes(args["line"]))
            after = [line for line in before if not is_unwanted(line)]
            result["found"] = len(before) - len(after)
            message = f"{result['found']} line(s) removed" if result["found"] else ""
    except (re.error, IndexError) as error:
        raise Failure(f"A regular expression, or a reference to one of its groups, is not valid: {error}") from error

    attributes = Attributes.of(task)
    attribute_diff: Diff = {}
    altered = False
    if message and not task.check:
        if args["backup"] and exists:
            result["backup"] = writing.back_up(path)
        altered = _write(task, path, after, attributes, attribute_diff)
    diff = _content_diff(task, path, before, after)
    if task.check and not exists:
        return dict(result, changed=bool(message), msg=message, diff=diff)
    if attributes.apply(path, attribute_diff) or altered:
        message += " and " * bool(message) + "ownership, perms or SE linux context changed"
    attribute_diff.update(before_header=f"{path} (file attributes)", after_header=f"{path} (file attributes)")
    return dict(result, changed=bool(message), msg=message, diff=[diff, attribute_diff])


def _check_arguments(task: Task, path: str, present: bool) -> None:
    args = task.args
    if args["regexp"] == "":
        task.warnings.append("The regular expression is an empty string, which will match every line in the file.")
    elif args["search_string"] == "":
        task.warnings.append("The search string is an empty string, which will match every line in the file.")
    if os.path.isdir(path):
        raise Failure(f"Path {path} is a directory !", rc=256)
    if present and args["backrefs"] and args["regexp"] is None:
        raise Failure("regexp is required with backrefs=true")
    if present and args["line"] is None:
        raise Failure("line is required with state=present")
    if args["regexp"] is None and args["search_string"] is None and args["line"] is None:
        raise Failure("one of line, search_string, or regexp is required with state=absent")


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _read(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        return file.readlines()


def _matcher(args: dict[str, Any]) -> Callable[[bytes], Any] | None:
    if args["regexp"] is not None:
        return re.compile(_bytes(args["regexp"])).search
    if args["search_string"] is not None:
        text = _bytes(args["search_string"])
        return lambda line: text in line
    return None


def _put_line(task: Task, lines: list[bytes]) -> str:
    """Edit the lines, and say what was done. Nothing done is an empty message."""
    args = task.args
    line = _bytes(args["line"])
    after, before = args["insertafter"], args["insertbefore"]
    pattern = after if after not in (None, "BOF", "EOF") else before if before not in (None, "BOF") else None
    is_anchor = None if pattern is None else re.compile(_bytes(pattern)).search

    matcher = _matcher(args)
    index = _find(lines, matcher, args["firstmatch"]) if matcher else None
    if index is not None and args["backrefs"]:
        assert matcher
        line = matcher(lines[index]).expand(line)
    anchor = None
    if index is None:
        index, anchor = _find_line_or_anchor(lines, line, is_anchor, args["firstmatch"])
    if index is not None:
        line = line if line.endswith(b"\n") else line + b"\n"
        if lines[index] == line:
            return ""
        lines[index] = line
        return "line replaced"
    if args["backrefs"]:
        return ""

    if "BOF" in (after, before):
        position = 0
    elif anchor is None or not (after or before):
        position = len(lines)
        if lines and lines[-1][-1] not in _ENDINGS:
            lines[-1] += b"\n"
    elif after:
        position = anchor + 1
        if position < len(lines) and lines[position].rstrip(_ENDINGS) == line:
            return ""
        if lines[anchor][-1] not in _ENDINGS:
            task.warnings.append("The file's last line has no newline so, as in Ansible, the new line is joined to it.")
    else:
        position = anchor
    lines.insert(position, line + b"\n")
    return "line added"


def _find(lines: list[bytes], test: Callable[[bytes], Any], first: bool) -> int | None:
    order = range(len(lines)) if first else reversed(range(len(lines)))
    return next((index for index in order if test(lines[index])), None)


def _find_line_or_anchor(
    lines: list[bytes], line: bytes, is_anchor: Callable[[bytes], Any] | None, first: bool
) -> tuple[int | None, int | None]:
    """With `firstmatch` the search ends at the anchor, so a copy of the line further down is not seen."""
    index = anchor = None
    for number, candidate in enumerate(lines):
        if candidate.rstrip(_ENDINGS) == line:
            index = number
        elif is_anchor and is_anchor(candidate):
            anchor = number
            if first:
                break
    return index, anchor


def _write(task: Task, path: str, lines: list[bytes], attributes: Attributes, diff: Diff) -> bool:
    folder = os.path.dirname(path)
    if folder and not os.path.exists(folder):
        try:
            os.makedirs(folder, exist_ok=True)
        except OSError as error:
            raise Failure(f"Error creating {folder} ({error})") from error
    if task.args["validate"]:
        with writing.private_copy(task, lines, "candidate") as candidate:
            status, _, errors = writing.validate(task, candidate)
            if status != 0:
                raise Failure(f"failed to validate: rc:{status} error:{errors}")
            lines = _read(candidate)  # a validator may also tidy the file
    if os.path.islink(path):  # the content goes through the link, but the attributes do not
        writing.replace(task, os.path.realpath(path), lines, Attributes(task, owners=False))
        return False
    return writing.replace(task, path, lines, attributes, diff=diff)


def _content_diff(task: Task, path: str, before: list[bytes], after: list[bytes]) -> Diff:
    diff = {"before": "", "after": "", "before_header": f"{path} (content)", "after_header": f"{path} (content)"}
    if task.wants_diff:
        diff["before"] = b"".join(before).decode(errors="backslashreplace")
        diff["after"] = b"".join(after).decode(errors="backslashreplace")
    return diff
