"""The Textual app, for a live run or a replay."""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.actions import ActionParseResult
from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.screen import Screen

from ...core.events import Level, Log
from ...themes.preferences import Preferences, config_directory, save_preferences
from ..model.monitor import Monitor
from .driver import TerminalDriver
from .keys import GROUPS
from .pacing import TICK
from .palette import BoardCommands, applies
from .run import RunScreen
from .themed_app import ThemedApp


class CallboardApp(ThemedApp[None], inherit_bindings=False):
    COMMANDS: ClassVar = {BoardCommands}
    COMMAND_PALETTE_BINDING = "ctrl+p"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "interrupt", priority=True)]

    def __init__(self, monitor: Monitor, leaving: threading.Event, *, exit_when_done: bool = False) -> None:
        """Once `leaving` is set, from any thread, it restores the terminal and returns without asking."""
        super().__init__()
        self._leaving = leaving
        self._monitor = monitor
        self._make_screen = partial(RunScreen, self.painter, monitor, exit_when_done)

    @property
    def is_detaching(self) -> bool:
        return self.board_screen.steering.is_detaching

    def get_default_screen(self) -> RunScreen:
        self.board_screen = self._make_screen()
        return self.board_screen

    def on_mount(self) -> None:
        self._monitor.board.apply(Log(Level.WARNING, problem, at=self._monitor.now) for problem in self._theme_problems)
        self.watch(self, "title", self._set_terminal_title)
        self.set_interval(TICK * 2, self._poll)

    def on_ready(self) -> None:
        if not self.is_headless:
            gc.freeze()  # a full collection would otherwise walk all of Textual, between a key and its paint

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste | events.MouseDown) and not event.is_forwarded:
            harmless = ("ctrl+c", "q") if self._monitor.board.ended else ("ctrl+c",)
            is_harmless = isinstance(event, events.Key) and event.key in harmless
            if event.time < self.board_screen.dialogs.guard_until and not is_harmless:
                return
        await super().on_event(event)

    async def run_action(
        self,
        action: str | ActionParseResult,
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Whatever a key or a click changed is painted at once, not at the next tick."""
        handled = await super().run_action(action, default_namespace, namespaces)
        if handled and not self._exit:
            if isinstance(action, str) and action.startswith("move("):
                self.board_screen.after_move()
            else:
                self.board_screen.sync()
        return handled

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "interrupt" or self.board_screen.dialogs.current is None

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for group, keys in GROUPS.items():
            for key in keys:
                if applies(group, key, self._monitor):
                    act = partial(self.run_action, key.action, self.board_screen)
                    yield SystemCommand(key.description, f"{group} · {key.shown}".replace("[", r"\["), act)
        for name in self._palettes:
            yield SystemCommand(f"Theme: {name}", "Screen · T", partial(self.choose_theme, name))

    async def action_interrupt(self) -> None:
        if self.screen is not self.board_screen:
            await self.pop_screen()
        if opening := self.board_screen.steering.interrupt():
            await opening

    def action_next_theme(self) -> None:
        names = list(self._palettes)
        self.choose_theme(names[(names.index(self.theme) + 1) % len(names)])

    def choose_theme(self, name: str) -> None:
        self.painter.use(self._palettes[name])
        self.theme = name
        for widget in self.board_screen.query("Lines, Scroller"):
            widget.refresh()
        try:
            save_preferences(config_directory(), Preferences(theme=name))
            self.board_screen.say(f"Theme: {name}")
        except OSError as error:
            self.board_screen.say(f"Theme: {name}. It cannot be remembered: {error.strerror or error}.")

    def _set_terminal_title(self, title: str) -> None:
        if self._driver:
            self._driver.write(f"\x1b]2;{title}\x07")

    def _poll(self) -> None:
        if self._leaving.is_set() or (isinstance(self._driver, TerminalDriver) and self._driver.is_lost):
            self.exit()
