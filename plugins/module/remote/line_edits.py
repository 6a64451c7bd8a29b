"""What lineinfile makes of a file's lines. They are bytes, so that a file in any encoding is kept as it is."""

from __future__ import annotations

import re

from .task import Failure, Task

_ENDINGS = b"\r\n"


class LineEdit:
    """Raises re.error or IndexError for a bad pattern, or a bad reference to one of its groups."""

    def __init__(self, task: Task) -> None:
        args = task.args
        self._task = task
        self._line = _bytes(args["line"] or "")
        self._first: bool = args["firstmatch"]
        self._backrefs: bool = args["backrefs"]
        self._after: str | None = args["insertafter"]
        self._before: str | None = args["insertbefore"]
        self._search: re.Pattern[bytes] | None = None
        if args["regexp"] is not None:
            self._search = re.compile(_bytes(args["regexp"]))
        elif args["search_string"] is not None:
            self._search = re.compile(re.escape(_bytes(args["search_string"])))

    def remove_from(self, lines: list[bytes]) -> list[bytes]:
        unwanted = set(_matching(self._search, lines) if self._search else self._copies(lines))
        return [line for index, line in enumerate(lines) if index not in unwanted]

    def put_in(self, lines: list[bytes]) -> list[bytes]:
        """The line takes the place of a match, or else of a copy of itself. Failing both, it is added."""
        marker = self._marker()
        matches = _matching(self._search, lines)
        if matches:
            index = self._choose(matches)
            return _replaced(lines, index, self._text_for(lines[index]))

        copies = set(self._copies(lines))
        anchors = [index for index in _matching(marker, lines) if index not in copies]
        anchor = self._choose(anchors) if anchors else None
        if self._first and anchor is not None:  # with firstmatch, a copy further down does not count
            copies = {index for index in copies if index < anchor}
        if copies:
            return _replaced(lines, max(copies), self._line)
        if self._backrefs:  # there are no groups to fill the line from
            return lines
        return self._added(lines, anchor)

    def _marker(self) -> re.Pattern[bytes] | None:
        """The pattern beside which a new line goes."""
        if self._after not in (None, "BOF", "EOF"):
            return re.compile(_bytes(self._after or ""))
        if self._before not in (None, "BOF"):
            return re.compile(_bytes(self._before or ""))
        return None

    def _choose(self, indexes: list[int]) -> int:
        return indexes[0] if self._first else indexes[-1]

    def _copies(self, lines: list[bytes]) -> list[int]:
        return [index for index, line in enumerate(lines) if line.rstrip(_ENDINGS) == self._line]

    def _text_for(self, old: bytes) -> bytes:
        match = self._search.search(old) if self._search else None
        if self._backrefs and match:
            return match.expand(self._line)
        return self._line

    def _added(self, lines: list[bytes], anchor: int | None) -> list[bytes]:
        new = self._line + b"\n"
        if "BOF" in (self._after, self._before):
            return [new, *lines]
        if anchor is not None and self._before:
            return [*lines[:anchor], new, *lines[anchor:]]
        if anchor is not None and self._after:
            head, tail = lines[: anchor + 1], lines[anchor + 1 :]
            if self._copies(tail[:1]):
                return lines
            if _is_unfinished(head[-1]):
                warning = "The file's last line has no newline so, as in Ansible, the new line is joined to it."
                self._task.warnings.append(warning)
            return [*head, new, *tail]
        if lines and _is_unfinished(lines[-1]):
            return [*lines[:-1], lines[-1] + b"\n", new]
        return [*lines, new]


def check_options(task: Task) -> None:
    args = task.args
    given = {option for option in ("line", "regexp", "search_string") if args[option] is not None}
    if args["state"] == "absent":
        if not given:
            raise Failure("Nothing says which lines to remove: give 'regexp', 'search_string' or 'line'.")
    elif "line" not in given:
        raise Failure("Nothing says what to put in the file: line is required, unless the state is absent.")
    elif args["backrefs"] and "regexp" not in given:
        raise Failure("'backrefs' fills the line from a pattern's groups, so regexp is required.")


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _matching(pattern: re.Pattern[bytes] | None, lines: list[bytes]) -> list[int]:
    if pattern is None:
        return []
    return [index for index, line in enumerate(lines) if pattern.search(line)]


def _is_unfinished(line: bytes) -> bool:
    return line[-1] not in _ENDINGS


def _replaced(lines: list[bytes], index: int, text: bytes) -> list[bytes]:
    if not text.endswith(b"\n"):
        text += b"\n"
    return [*lines[:index], text, *lines[index + 1 :]]
