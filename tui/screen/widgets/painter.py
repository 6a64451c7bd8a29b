"""Turns lines into what Textual paints, in the colours of the current palette."""

from __future__ import annotations

from msgspec.structs import asdict
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip
from textual.theme import Theme

from ....themes.palette import Palette
from .lines import Line, one_line

_REMEMBERED_STYLES = 2_000


class Painter:
    def __init__(self, palette: Palette) -> None:
        self.use(palette)

    def use(self, palette: Palette) -> None:
        self._colours: dict[str, str] = asdict(palette.colours)
        self._styles: dict[tuple[str | Style, str], Style] = {}

    def strip(self, line: Line, width: int, background: str = "background") -> Strip:
        # Every line passes here, so no control character reaches the terminal.
        segments = [Segment(one_line(text), self._style(role, background)) for text, role in line if text]
        return Strip(segments).adjust_cell_length(width, self._style("", background))

    def _style(self, role: str | Style, background: str) -> Style:
        style = self._styles.get((role, background))
        if style is None:
            if len(self._styles) > _REMEMBERED_STYLES:
                self._styles.clear()
            base = Style(color=self._colours["text"], bgcolor=self._colours[background])
            own = self._parse(role) if isinstance(role, str) else role
            style = self._styles[role, background] = base + own
        return style

    def _parse(self, role: str) -> Style:
        words, _, action = role.partition("@")
        style = Style.parse(" ".join(self._colours.get(word, word) for word in words.split()))
        return style + Style(meta={"action": action}) if action else style


def textual_theme(palette: Palette) -> Theme:
    """For the stylesheet and for Textual's own widgets."""
    colours = palette.colours
    return Theme(
        name=palette.name,
        dark=palette.dark,
        primary=colours.accent,
        accent=colours.accent,
        warning=colours.changed,
        error=colours.failed,
        success=colours.ok,
        foreground=colours.text,
        background=colours.background,
        surface=colours.surface,
        panel=colours.surface,
        variables={
            **{f"board-{role}": colour for role, colour in asdict(colours).items()},
            "block-cursor-background": colours.selection,
            "block-cursor-foreground": colours.text,
            "block-cursor-blurred-background": colours.selection,
            "text-muted": colours.muted,
        },
    )
