"""The one screen: header, panes, dialog and key bar, kept in step with the monitor."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen

from ...core.errors import CallboardError
from ..model.monitor import Monitor
from ..plurals import counted
from .acting import HostActions
from .dialogs.editing import LineDialog
from .dialogs.help import HelpDialog
from .dialogs.host import DialogHost
from .dialogs.inbox import Inbox
from .key_bar import key_bar
from .keys import bindings
from .pacing import TICK, Pacer
from .panes import Panes
from .steering import RunControls
from .widgets.bars import Lines
from .widgets.changes import ChangesView
from .widgets.header import header_lines
from .widgets.hosts import HostList
from .widgets.lines import Line
from .widgets.pager import Pager
from .widgets.painter import Painter
from .widgets.rows import Scroller
from .widgets.tasks import TaskList

_TALL = 36  # rows from which the detail stays in view beside a dialog
_MESSAGE_SECONDS = 4.0


class RunScreen(Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = bindings()
    ALLOW_SELECT = False
    AUTO_FOCUS = ""

    def __init__(self, painter: Painter, monitor: Monitor, exit_when_done: bool) -> None:
        super().__init__()
        self.panes = Panes(painter, monitor)
        self.dialogs = DialogHost(painter, Inbox(monitor), self._dialog_changed)
        self.steering = RunControls(self.app, painter, monitor, self.panes, self.dialogs, self.say)
        self.steering.leave_when_done = exit_when_done
        self._acting = HostActions(self.app, painter, monitor, self.panes, self.dialogs, self.say)
        self._painter = painter
        self._monitor = monitor
        self._header = Lines(painter, lambda width: header_lines(monitor, width), id="header")
        self._keys = Lines(painter, self._draw_keys, id="keys")
        self._pacer = Pacer(monitor)
        self._message = ("", 0.0)
        self._has_ended = False

    def compose(self) -> ComposeResult:
        yield from (self._header, self.panes, self.dialogs, self._keys)

    def on_mount(self) -> None:
        self._drain()
        self.sync()
        self.set_interval(TICK, self.tick)

    def tick(self) -> None:
        if not self._pacer.is_between_keys():
            self._catch_up()

    def after_move(self) -> None:
        """Paint the cursor alone. The run's progress follows straight after, when the next key is furthest off."""
        self._pacer.note_key()
        self.panes.sync()
        self._keys.sync()
        self.call_after_refresh(self._catch_up)

    def sync(self) -> None:
        self._monitor.frame += 1
        dialog = self.dialogs.current
        self.panes.squeezed = bool(dialog and dialog.covers_detail and self.app.size.height < _TALL)
        self.panes.has_keys = dialog is None or dialog.has_class("slim")
        self.panes.sync()
        self._header.sync()
        self._keys.sync()

    def say(self, message: str) -> None:
        self._message = (message, time.monotonic() + _MESSAGE_SECONDS)
        self._keys.sync()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """An open dialog gets every key but those that scroll."""
        dialog = self.dialogs.current
        if action in ("summary", "rerun") and not self._monitor.board.ended:
            return False  # a held host has these keys
        if dialog is None or (action == "failure" and isinstance(dialog, HelpDialog)):
            return True
        if dialog.wants_arrows:
            return False
        return action == "move" or (action == "page" and dialog.scroller is not None)

    def on_resize(self) -> None:
        self.dialogs.sync()
        self.sync()

    def on_screen_resume(self) -> None:
        self.dialogs.sync()

    def on_scroller_clicked(self, event: Scroller.Clicked) -> None:
        if event.scroller in self.panes.reachable:
            self.panes.active = event.scroller
        self.dialogs.sync()
        self.sync()
        if event.twice and not self.dialogs.current:
            self.action_open()
            self.sync()

    def on_descendant_blur(self) -> None:
        if self.dialogs.current:  # a click elsewhere must not leave a password to be typed into nothing
            self.dialogs.current.take_focus()

    def action_failure(self, direction: int) -> None:
        if self.dialogs.current:
            self.dialogs.current.close()
        self.say(self.panes.visit_failure(direction))

    def action_summary(self) -> None:
        self.panes.show_summary()

    def action_rerun(self) -> Awaitable[None] | None:
        return self.action_steer("rerun")

    def action_mark(self) -> None:
        if self.panes.active is self.panes.fleet:
            self.panes.toggle_mark()

    def action_view(self, name: str) -> None:
        self.panes.show_view(name)

    def action_filter(self) -> Awaitable[None]:
        pane = self.panes.active
        example = "a name, group or status; !word leaves out" if pane is self.panes.fleet else ""

        def search(text: str) -> None:
            pane.search(text)
            self.sync()

        label = "search" if isinstance(pane, Pager) and pane is not self.panes.changes else "filter"
        return self.dialogs.open(LineDialog(self._painter, label, pane.query_text, example, search, live=True))

    def action_show_only(self, state: str) -> None:
        self.panes.show_view("hosts")
        self.panes.hosts.search("" if self.panes.hosts.query_text == state else state)

    def action_trouble_only(self) -> None:
        if view := self.panes.narrowable:
            view.trouble_only = not view.trouble_only

    def action_order(self) -> None:
        view = self.panes.main
        if isinstance(view, HostList | TaskList | ChangesView):
            view.cycle_order()

    def action_move(self, rows: int) -> None:
        self._scroller.move(rows)
        self.dialogs.sync()

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self._scroller.size.height - 1))

    def action_step(self, direction: int) -> None:
        if self.panes.active is self.panes.host_map:
            self.panes.host_map.step(direction)
        elif self.panes.fleet:
            self.panes.show_detail()
            self.panes.hold_selection()
            self.panes.jobs.move(direction)
        elif self.panes.view == "tasks":
            self.panes.tasks.move(direction)

    def action_open(self) -> None:
        self.panes.open()

    def action_pane(self, direction: int) -> None:
        panes = self.panes.reachable
        self.panes.active = panes[(panes.index(self.panes.active) + direction) % len(panes)]

    def action_back(self) -> None:
        self.panes.back()

    def action_tab(self, tab: str) -> None:
        if tab == "variables" and not self._monitor.is_live:
            self.say("A replay has no variables: the journal does not keep them.")
            return
        self.panes.show_detail()
        self.panes.detail.tab = tab
        self.panes.hosts.pin(self.panes.hosts.selected)
        if tab == "variables":
            self.panes.hold_selection()
            self.panes.jobs.pin(self.panes.jobs.selected)
            self.panes.active = self.panes.detail.names

    def action_expression(self) -> Awaitable[None] | None:
        def evaluate(expression: str) -> None:
            self.panes.detail.try_expression(expression)
            self.sync()

        self.action_tab("variables")
        if not self._monitor.is_live:
            return None
        last = self.panes.detail.expression
        return self.dialogs.open(LineDialog(self._painter, "expression", last, "groups.all | length", evaluate))

    def action_reveal(self) -> None:
        if not self._monitor.is_live:
            self.say("A replay has no secrets to show: the journal does not keep them.")
        elif self.panes.has_detail and self.panes.detail.tab != "source":
            self.panes.hold_selection()
            self.panes.detail.toggle_secret()
        else:
            self.say("This is for a task's output, diff, result or variables: 1 to 4 show them.")

    def action_match(self, direction: int) -> None:
        self._pager.next_match(direction)

    def action_zoom(self) -> None:
        if self.panes.has_detail:
            self.panes.zoom(not self.panes.zoomed)

    def action_copy(self) -> None:
        text = self._pager.as_text()
        self.app.copy_to_clipboard(text)
        self.say(f"Copied {counted(len(text.splitlines()), 'line')}.")

    def action_help(self) -> Awaitable[None]:
        return self.dialogs.open(HelpDialog(self._painter))

    def action_steer(self, name: str) -> Awaitable[None] | None:
        return self._unless_refused(getattr(self.steering, name))

    def action_command(self) -> Awaitable[None] | None:
        return self._unless_refused(self._acting.command)

    def action_shell(self) -> Awaitable[None]:
        return self._acting.shell()

    def _unless_refused(self, act: Callable[[], Awaitable[None] | None]) -> Awaitable[None] | None:
        try:
            return act()
        except CallboardError as refusal:
            self.say(str(refusal))
            return None

    @property
    def _scroller(self) -> Scroller:
        dialog = self.dialogs.current
        return dialog.scroller if dialog and dialog.scroller else self.panes.active

    @property
    def _pager(self) -> Pager:
        if self.panes.shows_summary:
            return self.panes.summary
        return self.panes.main if isinstance(self.panes.main, Pager) else self.panes.detail.pager

    def _catch_up(self) -> None:
        self._drain()
        if self._monitor.board.ended and self.steering.leave_when_done:
            self.app.exit()
        elif self._pacer.is_due():
            self.dialogs.sync()
            self.sync()
        elif self._pacer.has_new_replies():
            self.dialogs.sync()
            self.panes.sync()

    def _drain(self) -> None:
        monitor = self._monitor
        earlier_end = monitor.board.finished
        monitor.drain()
        if earlier_end and monitor.board.finished != earlier_end:  # another run, which any screen may have started
            self._has_ended = False
            monitor.forget_replies()
            self.steering.start_over()
            self.panes.start_over()
        if monitor.board.ended and not self._has_ended:
            self._has_ended = True
            self.panes.show_end()

    def _dialog_changed(self) -> None:
        dialog = self.dialogs.current
        self._keys.display = dialog is None or dialog.has_class("slim")
        self.panes.display = not (dialog and dialog.covers_board)
        self.app.title = "? callboard needs an answer" if self.dialogs.is_asking else "callboard"
        self.sync()

    def _draw_keys(self, width: int) -> list[Line]:
        message, until = self._message
        return [key_bar(self._monitor, self.panes, message if time.monotonic() < until else "", width)]
