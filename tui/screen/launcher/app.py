"""The launcher's app. It ends with the words of the command that the operator chose."""

from __future__ import annotations

import os
import shlex
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.screen import Screen

from ...launcher.choice import Choice
from ...launcher.state import Launcher
from ..dialogs.base import Dialog
from ..dialogs.editing import LineDialog
from ..driver import TerminalDriver
from ..own_terminal import run_on_terminal
from ..themed_app import ThemedApp
from ..widgets.bars import Frame, Lines
from ..widgets.lines import Line, fit_path, flow, hint, one_line
from ..widgets.painter import Painter
from ..widgets.rows import Scroller
from .pickers import Hosts, Inventories, Picker, Playbooks, RecentRuns, Tags
from .summary import StartDialog, summary

_POLL_SECONDS = 0.5
_KEYS = {
    "up": "arrow(-1)",
    "down": "arrow(1)",
    "k": "move(-1)",
    "j": "move(1)",
    "pageup": "move(-10)",
    "pagedown": "move(10)",
    "tab,right": "pane(1)",
    "shift+tab,left": "pane(-1)",
    **{str(number + 1): f"go({number})" for number in range(5)},
    "slash": "search",
    "space": "toggle_row",
    "enter": "choose",
    "x": "leave_out",
    "u": "use_run",
    "i": "ask_inventory",
    "e": "edit_flags",
    "d": "dry_run",
    "r": "real_run",
    "D": "demo",
    "q": "leave",
}


class LauncherApp(ThemedApp[list[str]], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self, launcher: Launcher) -> None:
        super().__init__()
        self._launcher = launcher

    def get_default_screen(self) -> LauncherScreen:
        return LauncherScreen(self.painter, self._launcher)

    def on_mount(self) -> None:
        self.set_interval(_POLL_SECONDS, self._leave_if_lost)

    def _leave_if_lost(self) -> None:
        if isinstance(self._driver, TerminalDriver) and self._driver.is_lost:
            self.exit()


class LauncherScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    # With priority, a key is done before the next is routed: what is typed right after `/` lands in the search.
    BINDINGS: ClassVar[list[BindingType]] = [Binding(keys, action, priority=True) for keys, action in _KEYS.items()]

    class News(Message):
        pass

    def __init__(self, painter: Painter, launcher: Launcher) -> None:
        super().__init__()
        self._painter = painter
        self._launcher = launcher
        self._recent = RecentRuns(painter, launcher)
        self._pickers: list[Picker] = [kind(painter, launcher) for kind in (Playbooks, Inventories, Hosts, Tags)]
        self._pickers.append(self._recent)
        self._active = self._pickers[0]
        self._dialog: Dialog | None = None
        self._message = ""

    def compose(self) -> ComposeResult:
        names = ("playbooks", "inventories", "groups", "tags", "recent")
        playbooks, inventories, hosts, tags, recent = (
            Frame(self._painter, partial(self._heading, picker), picker, id=name)
            for name, picker in zip(names, self._pickers, strict=True)
        )
        yield Lines(self._painter, self._draw_header, id="header")
        yield Horizontal(Vertical(playbooks, inventories, id="files"), hosts, tags, id="choices")
        yield recent
        yield Lines(self._painter, partial(summary, self._launcher), background="background")
        yield Lines(self._painter, self._draw_keys, id="keys")

    def on_mount(self) -> None:
        self._launcher.on_news = self._post_news
        threading.Thread(target=self._launcher.read_runs, daemon=True).start()
        self._update()

    def on_launcher_screen_news(self) -> None:
        self._update()

    def on_scroller_clicked(self, event: Scroller.Clicked) -> None:
        if isinstance(event.scroller, Picker) and self._dialog is None:
            self._active = event.scroller
            self._sync()
            if event.twice:
                self.action_choose()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._dialog is None or (action == "arrow" and bool(self._active.query_text))

    def action_move(self, rows: int) -> None:
        self._active.move(rows)
        self._sync()

    action_arrow = action_move  # apart from `j` and `k`, which a search needs as letters

    def action_leave(self) -> None:
        self.app.exit()

    def action_pane(self, step: int) -> None:
        self.action_go((self._pickers.index(self._active) + step) % len(self._pickers))

    def action_go(self, number: int) -> None:
        self._active = self._pickers[number]
        self._sync()

    async def action_search(self) -> None:
        dialog = LineDialog(self._painter, "/", "", "some letters of a name", self._search, live=True)
        dialog.after_enter = self._end_search
        await self._open(dialog)

    def action_toggle_row(self) -> None:
        self._change(self._active.toggle)

    def action_leave_out(self) -> None:
        self._change(self._active.leave_out)

    def action_choose(self) -> None:
        picker, name = self._active, self._active.selected
        if name is None:
            return
        if picker is self._recent:
            self._open_run(name)
        elif picker.takes_one:
            picker.chosen()[:] = [name]
            self.action_pane(1)
            self._update()
        else:
            self.action_toggle_row()

    async def action_use_run(self) -> None:
        if self._active is self._recent and (run_id := self._recent.selected):
            self._launcher.choice = Choice.of_run(self._recent.record(run_id).start)
            self._update()
            if self._launcher.choice.has_blanks:
                await self.action_edit_flags()

    def action_ask_inventory(self) -> None:
        if self._launcher.inventory and self._launcher.inventory.unread:
            self._launcher.trust_inventory()
            self._update()

    async def action_edit_flags(self) -> None:
        flags = shlex.join(self._launcher.choice.other_flags)
        await self._open(LineDialog(self._painter, "Other flags", flags, "-e release=2.4 --hold", self._set_flags))

    def action_dry_run(self) -> None:
        if self._can_start:
            self.app.exit(["--check", *self._launcher.choice.flags()])

    async def action_real_run(self) -> None:
        if self._can_start:
            await self._open(StartDialog(self._painter, partial(self.app.exit, self._launcher.choice.flags())))

    def action_demo(self) -> None:
        if not self._launcher.project.playbooks:
            self.app.exit(["demo"])

    @property
    def _can_start(self) -> bool:
        return bool(self._launcher.choice.playbooks) and not self._launcher.error

    def _post_news(self) -> None:
        self.post_message(self.News())

    def _change(self, change: Callable[[str], None]) -> None:
        if (name := self._active.selected) is not None:
            self._active.pin(name)
            change(name)
            self._update()

    def _search(self, text: str) -> None:
        self._active.search(text)
        self._sync()

    def _end_search(self) -> None:
        picker = self._active
        self.action_choose()
        picker.search("")
        self._sync()

    def _set_flags(self, text: str) -> None:
        try:
            self._launcher.choice.other_flags = shlex.split(text)
        except ValueError as error:
            again = LineDialog(self._painter, f"{error}:", text, "", self._set_flags)
            self.call_next(self._open, again)
        self._update()

    def _open_run(self, run_id: str) -> None:
        command = "attach" if run_id in self._launcher.run_states else "replay"
        self._message = run_on_terminal(self.app, [*sys.orig_argv, command, run_id])
        self._launcher.read_runs()

    async def _open(self, dialog: Dialog) -> None:
        self._dialog = dialog
        dialog.when_closed = partial(self._close, dialog)
        self.query_one("#keys").display = False
        await self.mount(dialog)

    def _close(self, dialog: Dialog) -> None:
        self._dialog = None
        self.set_focus(None)
        dialog.remove()
        self.query_one("#keys").display = True

    def _update(self) -> None:
        self._launcher.update()
        self._sync()

    def _sync(self) -> None:
        for picker in self._pickers:
            picker.is_active = picker is self._active
            picker.sync()
        for frame in self.query(Frame):
            frame.sync()
        for lines in self.query(Lines):
            lines.sync()

    def _heading(self, picker: Picker) -> tuple[Line, Line]:
        number = self._pickers.index(picker) + 1
        role = "accent bold" if picker is self._active else "bold"
        return [(f"{number} ", "muted"), (picker.title, role)], [
            (picker.summary(), "muted")
        ] if picker.summary() else []

    def _draw_header(self, width: int) -> list[Line]:
        return [[(" callboard  ", "accent bold"), (fit_path(os.getcwd(), width - 13), "muted")]]

    def _draw_keys(self, width: int) -> list[Line]:
        message: Line = [(one_line(self._message), "changed")] if self._message else []
        return [[(" ", ""), *row] for row in flow([message, *self._hints()], "  ", width - 1)]

    def _hints(self) -> Iterator[Line]:
        picker = self._active
        if not self._launcher.project.playbooks:
            yield hint("D", "demo", "demo")
        if self._can_start:
            yield from (hint("d", "dry run", "dry_run"), hint("r", "run", "real_run"))
        if picker is self._recent and picker.selected:
            yield hint("Enter", "attach" if picker.selected in self._launcher.run_states else "open", "choose")
            yield hint("u", "use", "use_run")
        elif picker.selected:
            yield hint("Enter", "choose", "choose")
            yield (
                hint("Space", "add", "toggle_row")
                if picker.takes_one
                else hint("x", picker.leave_out_hint, "leave_out")
            )
        if picker.rows:
            yield hint("/", "search", "search")
        yield from (hint("e", "flags", "edit_flags"), hint("q", "quit", "leave"))
