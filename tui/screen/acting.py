"""The keys that act on hosts, beside the run or after it: a command, and a shell."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable

from textual.app import App

from ...core.errors import CallboardError
from ..model.monitor import Monitor
from ..model.requests import FetchShell
from ..model.typed_command import read_command
from ..plurals import counted
from .dialogs.editing import LineDialog
from .dialogs.host import DialogHost
from .own_terminal import run_on_terminal
from .panes import Panes
from .steering import ONLY_A_REPLAY, RefusedError
from .widgets.lines import one_line
from .widgets.painter import Painter

_PATIENCE = 10.0  # seconds; a host's address may come from a slow lookup


class HostActions:
    def __init__(
        self,
        app: App[None],
        painter: Painter,
        monitor: Monitor,
        panes: Panes,
        dialogs: DialogHost,
        say: Callable[[str], None],
    ) -> None:
        self._app = app
        self._painter = painter
        self._monitor = monitor
        self._panes = panes
        self._dialogs = dialogs
        self._say = say
        self._draft = ""  # a line that was refused

    def command(self) -> Awaitable[None] | None:
        def run(text: str) -> None:
            try:
                self._monitor.run_command(read_command(text), hosts)
            except CallboardError as error:
                self._draft = text
                self._say(str(error))
            else:
                self._draft = ""
                self._panes.show_view("command")

        if self._monitor.board.has_command_running:
            self._panes.show_view("command")
            raise RefusedError("This command is still running.")
        hosts = self._hosts()
        label = f"run for real on {one_line(hosts[0]) if len(hosts) == 1 else counted(len(hosts), 'host')}"
        example = "uptime   or   -b -m service name=nginx state=restarted"
        return self._dialogs.open(LineDialog(self._painter, label, self._draft, example, run))

    async def shell(self) -> None:
        host = self._panes.host
        if not self._monitor.is_live or host is None:
            self._say("Select one host first: h shows them." if self._monitor.is_live else ONLY_A_REPLAY)
            return
        request = FetchShell(host.name, time.monotonic())
        while (reply := self._monitor.ask(request)) is None and time.monotonic() < request.at + _PATIENCE:
            await asyncio.sleep(0.02)
        if reply is None or reply.error:
            self._say(reply.error if reply else f"The login of {host.name} could not be worked out in time.")
            return
        meanwhile = " The run goes on meanwhile." if self._monitor.steerable else ""
        notice = f"A shell on {host.name}. Leave it to come back.{meanwhile}"
        self._say(run_on_terminal(self._app, reply.command, notice))

    def _hosts(self) -> list[str]:
        panes, board = self._panes, self._monitor.board
        if not self._monitor.is_live:
            raise RefusedError(ONLY_A_REPLAY)
        if panes.marked:
            return [name for name in board.hosts if name in panes.marked]
        if panes.view == "command" and board.beside:
            return list(board.beside.hosts)
        if panes.fleet and panes.fleet.selected_names:
            return list(panes.fleet.selected_names)
        raise RefusedError("Select or mark hosts first: h shows them.")
