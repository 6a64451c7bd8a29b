"""Scrolling widgets that draw only the rows in view."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, TypeVar

from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from .lines import Line, plain
from .painter import Painter

T = TypeVar("T")


class Scroller(ScrollView, can_focus=False, inherit_bindings=False):
    """Repaints a row only when what it says has changed.

    It never takes Textual's focus, which costs a restyling. The screen has the keys, and knows which pane is active.
    """

    ALLOW_SELECT = False

    class Clicked(Message):
        def __init__(self, scroller: Scroller, twice: bool) -> None:
            super().__init__()
            self.scroller = scroller
            self.twice = twice

    def __init__(self, painter: Painter, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.is_active = False
        self.query_text = ""  # the filter, or the text that is searched for
        self._painter = painter
        self._drawn: dict[int, tuple[Line, str]] = {}

    @property
    def row_width(self) -> int:
        return max(0, self.size.width - 1)  # the scrollbar's column is always set aside

    def row(self, index: int) -> tuple[Line, str]:
        """The line at this place, and the palette colour behind it."""
        raise NotImplementedError

    def sync(self) -> None:
        raise NotImplementedError

    def move(self, rows: int) -> None:
        raise NotImplementedError

    def as_text(self) -> str:
        raise NotImplementedError

    def search(self, text: str) -> None:
        self.query_text = text

    def on_resize(self) -> None:
        self.sync()

    def on_click(self, event: events.Click) -> None:
        self.post_message(self.Clicked(self, twice=event.chain == 2))

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        if index not in self._drawn:
            self._drawn[index] = self.row(index)
        line, background = self._drawn[index]
        return self._painter.strip(line, self.row_width, background)

    def _set_length(self, length: int) -> None:
        if length <= self.size.height:  # every change of it costs a new layout
            length = 0
        if self.virtual_size.height != length:
            self.virtual_size = Size(0, length)

    def _scroll(self, top: int) -> None:
        top = max(0, min(top, self.virtual_size.height - self.size.height))
        if top != self.scroll_offset.y:
            self.scroll_target_y = self.scroll_y = top

    def _repaint_changes(self) -> None:
        top = self.scroll_offset.y
        before = self._drawn
        self._drawn = {index: self.row(index) for index in range(top, top + self.size.height)}
        for index, row in self._drawn.items():
            if before.get(index) != row:
                self.refresh_line(index)


class RowList(Scroller, Generic[T]):
    """A list with a cursor, which follows the run until the operator moves it and then stays on its row."""

    def __init__(self, painter: Painter, *, id: str | None = None) -> None:
        super().__init__(painter, id=id)
        self.rows: Sequence[T] = ()
        self.cursor = 0
        self.pinned: T | None = None
        self._reveal = False

    def load(self) -> Sequence[T]:
        raise NotImplementedError

    def draw(self, row: T, width: int) -> Line:
        raise NotImplementedError

    def followed(self) -> int:
        return 0

    def when_empty(self) -> str:
        return "Nothing matches the filter." if self.query_text else "Nothing yet."

    @property
    def selected(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    def pin(self, row: T | None) -> None:
        self.pinned = row
        self._reveal = True

    def move(self, rows: int) -> None:
        if self.rows:
            self.pin(self.rows[max(0, min(self.cursor + rows, len(self.rows) - 1))])

    def search(self, text: str) -> None:
        super().search(text)
        self._reveal = True

    def as_text(self) -> str:
        return "\n".join(plain(self.draw(row, 200)).rstrip() for row in self.rows)

    def sync(self) -> None:
        top, height = self.scroll_offset.y, self.size.height
        was_in_view = top <= self.cursor < top + height
        self.rows = self.load()
        self.cursor = max(0, min(self._place_of_cursor(), len(self.rows) - 1))
        if not height:
            self._reveal = True
            return
        self._set_length(len(self.rows))
        if self._reveal or was_in_view:
            # By most of a page: a row at a time would repaint all of them for each key.
            if self.cursor >= top + height:
                top = self.cursor - height // 4
            elif self.cursor < top:
                top = self.cursor - height * 3 // 4
        self._reveal = False
        self._scroll(top)
        self._repaint_changes()

    def row(self, index: int) -> tuple[Line, str]:
        if index >= len(self.rows):
            notice = [(f" {self.when_empty()}", "muted")] if index == 0 else []
            return notice, "background"
        line = self.draw(self.rows[index], self.row_width - 1)
        if index != self.cursor:
            return [(" ", ""), *line], "background"
        if self.is_active:
            return [("▌", "accent"), *line], "selection"
        return [("▌", "muted"), *line], "surface"

    def on_resize(self) -> None:
        self._reveal = True

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None:
            return
        index = self.scroll_offset.y + offset.y
        if index < len(self.rows):
            self.pin(self.rows[index])

    def _place_of_cursor(self) -> int:
        if self.pinned is not None:
            try:
                return self.rows.index(self.pinned)
            except ValueError:
                pass
        return self.followed()
