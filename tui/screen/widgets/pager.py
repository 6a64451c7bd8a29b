"""Shows a document: wraps it, follows its end while it grows, and searches it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import islice

from .lines import Line, Span, cut, plain, wrap
from .painter import Painter
from .rows import Scroller

_MARKS_IN_A_LINE = 100


class Pager(Scroller):
    def __init__(self, painter: Painter, *, id: str | None = None, background: str = "background") -> None:
        super().__init__(painter, id=id)
        self._background = background
        self._subject: object = None
        self._revision: object = None
        self._document: Sequence[Line] = ()
        self._rows: list[Line] = []
        self._first_rows: list[int] = []  # of each line of the document
        self._wrapped_at: int | None = None
        self._follows = False
        self._is_new = True
        self._pattern: re.Pattern[str] | None = None
        self._matches: list[int] = []  # lines of the document
        self._match = 0

    @property
    def length(self) -> int:
        """In rows, once it has been wrapped."""
        return len(self._document if self._wrapped_at is None else self._rows)

    def show(
        self, subject: object, revision: object, write: Callable[[], Sequence[Line]], follow: bool = False
    ) -> None:
        """A new subject starts at the top, or at the end if it is followed. A new revision keeps its place."""
        if subject != self._subject or revision != self._revision:
            self._is_new |= subject != self._subject
            self._subject = subject
            self._revision = revision
            self._follows = follow
            self._document = write()
            self._wrapped_at = None
        self.sync()

    def sync(self) -> None:
        if not self.size.height:
            return
        if self._wrapped_at != self.row_width:
            top = 0 if self._is_new else self.scroll_offset.y
            at_end = self._is_new or top + self.size.height >= len(self._rows)
            self._lay_out()
            self._scroll(len(self._rows) if self._follows and at_end else top)
            self._is_new = False
        self._set_length(len(self._rows))
        self._repaint_changes()

    def row(self, index: int) -> tuple[Line, str]:
        if index >= len(self._rows):
            return (), self._background
        return [(" ", ""), *self._rows[index]], self._background

    def move(self, rows: int) -> None:
        self._scroll(self.scroll_offset.y + rows)

    def rewind(self) -> None:
        self._scroll(0)

    def as_text(self) -> str:
        return "\n".join(plain(line) for line in self._document)

    def search(self, text: str) -> None:
        super().search(text)
        self._pattern = re.compile(re.escape(text), re.IGNORECASE) if text else None
        self._match = 0
        self.next_match(0)

    def next_match(self, direction: int) -> None:
        self._match = (self._match + direction) % max(1, len(self._matches))
        self._lay_out()
        if self._matches:
            self._scroll(self._first_rows[self._matches[self._match]] - self.size.height // 3)

    @property
    def search_status(self) -> str:
        return f"{self._match + 1}/{len(self._matches)}" if self._matches else "no match"

    def _lay_out(self) -> None:
        self._wrapped_at = self.row_width
        self._rows, self._first_rows, self._matches = [], [], []
        width = self.row_width - 1
        for number, line in enumerate(self._document):
            if self._pattern and self._pattern.search(plain(line)):
                line = _marked(line, self._pattern, current=len(self._matches) == self._match)
                self._matches.append(number)
            self._first_rows.append(len(self._rows))
            self._rows += wrap(line, width)
        self._match = min(self._match, max(0, len(self._matches) - 1))
        self._set_length(len(self._rows))


def _marked(line: Line, pattern: re.Pattern[str], current: bool) -> Line:
    text = plain(line)
    spans: list[Span] = []
    start = 0
    for match in islice(pattern.finditer(text), _MARKS_IN_A_LINE):
        spans += cut(line, start, match.start())
        spans.append((match[0], "changed bold reverse" if current else "changed bold underline"))
        start = match.end()
    return spans + cut(line, start, len(text))
