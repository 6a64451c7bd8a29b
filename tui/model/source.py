"""Finds a task's own lines in its file, and the place that an error names."""

from __future__ import annotations

import re

from ...core.errors import CallboardError
from ...core.events import TaskInfo
from ...core.values import masking
from ...core.values.decoding import decode_text
from ...core.vault import is_encrypted

_LARGEST_FILE = 8 * 1024 * 1024
_MOST_LINES = 400
_ORIGIN = re.compile(r"^Origin: (/.+?)(?::(\d+))?(?::\d+)?$", re.MULTILINE)


def task_lines(task: TaskInfo) -> list[tuple[int, str]]:
    """Numbered lines, as the file has them now. Raises CallboardError with the reason if there are none."""
    if not task.path or not task.line:
        raise CallboardError("This task is not written in any file.")
    try:
        with open(task.path, "rb") as file:
            data = file.read(_LARGEST_FILE)
    except OSError as error:
        raise CallboardError(f"Cannot read {task.path}: {error.strerror}.") from None
    if is_encrypted(data):
        raise CallboardError(f"{task.path} is encrypted.")
    text = masking.mask(decode_text(data, task.path), sensitive=True)
    lines = text.replace("\r\n", "\n").split("\n")[task.line - 1 :][:_MOST_LINES]
    if not lines:
        raise CallboardError(f"{task.path} no longer has a line {task.line}.")
    # The first key may be on the line after its dash; then its siblings are no deeper than it is.
    depth = _indent(lines[0])
    if lines[0].lstrip().startswith("-"):
        depth += 1
    end = 1
    while end < len(lines) and (_indent(lines[end]) >= depth or not _is_code(lines[end])):
        end += 1
    while end > 1 and not _is_code(lines[end - 1]):
        end -= 1
    return list(enumerate(lines[:end], task.line))


def place_of_error(error: str) -> tuple[str, int] | None:
    """The file and line that an error names last, which is its innermost cause."""
    places = _ORIGIN.findall(error)
    if not places:
        return None
    path, line = places[-1]
    return path, int(line or 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")
