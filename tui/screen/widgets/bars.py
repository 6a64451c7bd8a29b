"""Widgets that show a few given lines, and repaint only those that changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from .lines import Line, Span, spread
from .painter import Painter
from .rows import Scroller


class Lines(Widget):
    """As tall as what `draw` gives for its width."""

    ALLOW_SELECT = False

    def __init__(
        self,
        painter: Painter,
        draw: Callable[[int], Sequence[Line]],
        *,
        background: str = "surface",
        target: Widget | None = None,  # whose actions the clicks name
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self._target = target
        self._painter = painter
        self._draw = draw
        self._background = background
        self._lines: Sequence[Line] = ()
        self._drawn_at = 0

    def sync(self) -> None:
        width = self.size.width
        if not width:
            return
        before = self._lines
        self._redraw()
        if len(before) != len(self._lines):
            self.refresh(layout=True)
            return
        for y, (old, new) in enumerate(zip(before, self._lines, strict=True)):
            if old != new:
                self.refresh(Region(0, y, width, 1))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._draw(width))

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            await self.app.run_action(action, self._target or self.screen)

    def render_line(self, y: int) -> Strip:
        if self._drawn_at != self.size.width:
            self._redraw()
        line = self._lines[y] if y < len(self._lines) else ()
        return self._painter.strip(line, self.size.width, self._background)

    def _redraw(self) -> None:
        self._drawn_at = self.size.width
        self._lines = self._draw(self._drawn_at)


class Frame(Vertical):
    """A rounded box whose top edge carries a title and tabs."""

    def __init__(self, painter: Painter, heading: Callable[[], tuple[Line, Line]], *body: Scroller, id: str) -> None:
        super().__init__(id=id)
        self._heading = heading
        self._body = body
        self._box = Horizontal(*body, classes="body")
        self._edge = Lines(painter, self._draw_edge, background="background")

    def compose(self) -> ComposeResult:
        yield self._edge
        yield self._box

    @property
    def _is_active(self) -> bool:
        return any(scroller.is_active for scroller in self._body)

    def sync(self) -> None:
        if self._is_active != self._box.has_class("active"):
            self._box.toggle_class("active")
        self._edge.sync()

    def _draw_edge(self, width: int) -> list[Line]:
        role = "accent" if self._is_active else "border"
        title, tabs = self._heading()
        right: list[Span] = [(" ", ""), *tabs, (" ", "")] if tabs else []
        return [spread([("╭ ", role), *title, (" ", "")], [*right, ("╮", role)], width, ("─", role))]
