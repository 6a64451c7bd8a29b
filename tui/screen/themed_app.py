"""What the board and the launcher share: the themes, the driver, and how a crash is told."""

from __future__ import annotations

import os
from typing import TypeVar

from textual.app import App
from textual.theme import BUILTIN_THEMES

from ...themes.palette import DEFAULT, STYLESHEET, load_palettes
from ...themes.preferences import config_directory, load_preferences
from .driver import TerminalDriver
from .widgets.painter import Painter, textual_theme

T = TypeVar("T")


class ThemedApp(App[T], inherit_bindings=False):
    TITLE = "callboard"
    CSS_PATH = STYLESHEET

    def __init__(self) -> None:
        # With native colours, Textual answers NO_COLOR by sending none; otherwise it sends greys.
        super().__init__(driver_class=TerminalDriver, ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        self._crash: Exception | None = None
        self._palettes, self._theme_problems = load_palettes(config_directory() / "themes")
        for palette in self._palettes.values():
            self.register_theme(textual_theme(palette))
        chosen = load_preferences(config_directory()).theme
        self.theme = chosen if chosen in self._palettes else DEFAULT
        for name in BUILTIN_THEMES.keys() - self._palettes.keys():
            self.unregister_theme(name)
        self.painter = Painter(self._palettes[self.theme])

    def show(self) -> T | None:
        result = self.run()
        if self._crash:
            raise self._crash
        return result

    def _handle_exception(self, error: Exception) -> None:
        self._crash = self._crash or error
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        """Textual's crash report shows local variables, where a secret may be. `show` raises the error instead."""
        self._exit_renderables.clear()
