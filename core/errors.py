"""Every error that a user may see, and the exit codes, which are ansible-playbook's."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from enum import IntEnum
from typing import Any

from .source import Origin

_VAULT_HEADER = "$ANSIBLE_VAULT"
_LONGEST_EXCERPT = 200
_LINES_BEFORE = 2
_SECRET_VALUE = (
    r"""(?i)((?:pass(?:word|wd|phrase)?|secret|token)["']?\s*(?::\s+|=))(?!["']?\{\{)"""
    r"""((?<==)(?:"[^"]*"|'[^']*'|\S+)|\S.*)"""
)


class ExitCode(IntEnum):
    OK = 0
    ERROR = 1
    HOST_FAILED = 2
    UNREACHABLE = 4
    BAD_OPTIONS = 5
    DETACHED = 98  # the run goes on, so a script must not take it for a success
    INTERRUPTED = 99
    CRASH = 250


class CallboardError(Exception):
    """A failure with a cause fit to show. Inside a task it fails the task; elsewhere it ends the run."""

    exit_code: int = ExitCode.ERROR

    def __init__(self, message: str, origin: Origin | None = None, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.origin = origin
        self.hint = hint

    def __str__(self) -> str:
        stop = "" if self.message.endswith((".", "?", "!", "\n")) else "."
        return f"{self.message}{stop} {self.hint}" if self.hint else self.message

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self.__dict__)

    def as_result(self) -> dict[str, Any]:
        """The result of the task that it ends."""
        return {"failed": True, "changed": False, "msg": f"Task failed: {self}"}

    def report(self) -> str:
        """The cause, the place, the line itself and the hint."""
        parts = [self.message, describe_place(self.origin) if self.origin else "", self.hint]
        return "\n".join(part for part in parts if part)


class ParseError(CallboardError):
    """A user's file is malformed, or names something that does not exist."""

    exit_code = 4


class OptionsError(CallboardError):
    exit_code = ExitCode.BAD_OPTIONS


class MissingFileError(CallboardError):
    pass


class LimitError(CallboardError):
    """A stated limit was passed. The message has the word "limit"."""


class TemplateError(CallboardError):
    pass


class UndefinedError(TemplateError):
    pass


class VaultError(CallboardError):
    pass


class UnansweredError(CallboardError):
    """A question was declined, or there is nobody to ask."""


class UnreachableError(CallboardError):
    """The host cannot be reached, or its link was lost."""

    def as_result(self) -> dict[str, Any]:
        return {"unreachable": True, "changed": False, "msg": f"Task failed: {self}"}


class CancelledError(BaseException):
    """The task was told to stop. Not an `Exception`, so that no plugin's catch-all swallows it."""


def _rebuild(kind: type[CallboardError], fields: dict[str, Any]) -> CallboardError:
    error = kind.__new__(kind)
    error.__dict__.update(fields)
    return error


def suggest(name: object, known: Iterable[str], likeness: float = 0.7) -> str:
    """A hint that names the nearest right spelling, or nothing."""
    import difflib

    words = [str(word) for word in known]
    nearest = difflib.get_close_matches(str(name), words, n=1, cutoff=likeness)
    # In a short name, two swapped letters are too much for difflib.
    nearest = nearest or [word for word in words if sorted(word) == sorted(str(name).lower())]
    return f"Did you mean '{nearest[0]}'?" if nearest else ""


def describe_place(origin: Origin) -> str:
    """`Origin: file:line:column`, then the line, after the two before it, with a mark under the column."""
    lines = _source_lines(origin)
    start = max(0, origin.column - _LONGEST_EXCERPT // 2) if len(lines.get(origin.line, "")) > _LONGEST_EXCERPT else 0
    parts = [f"Origin: {origin}"]
    parts += [f"{number:>4} | {line[start : start + _LONGEST_EXCERPT]}" for number, line in lines.items()]
    if lines and origin.column:
        parts.append(" " * (len(f"{origin.line:>4} | ") + origin.column - 1 - start) + "^")
    return "\n".join(parts)


def _without_secrets(line: str) -> str:
    """Blank what looks like a literal password. The length stays, so that the column mark is right."""
    return re.sub(_SECRET_VALUE, lambda match: match[1] + "*" * len(match[2]), line)


def _source_lines(origin: Origin) -> dict[int, str]:
    if not os.path.isfile(origin.path):  # reading a named pipe again would hang
        return {}
    lines = {}
    try:
        with open(origin.path, encoding="utf-8-sig", errors="replace") as file:
            for number, line in zip(range(1, origin.line + 1), file, strict=False):
                if "\0" in line or (number == 1 and line.startswith(_VAULT_HEADER)):
                    break
                if number >= origin.line - _LINES_BEFORE:
                    lines[number] = _without_secrets(line.rstrip("\r\n").replace("\t", " "))
    except OSError:
        pass
    return lines if origin.line in lines else {}
