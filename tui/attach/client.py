"""The screen's process: its end of the socket, and the monitor that the widgets read."""

from __future__ import annotations

import itertools
import os
import shutil
import socket
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import cast

import msgspec

from ...core.commands import AnyCommand, Command
from ...core.errors import CallboardError
from ...core.events import RunStarted
from ...core.journal import previous_run, read_events
from ...core.journal.format import encode_line
from ...plugins.callback.printer import MIN_WIDTH
from ..model.estimate import Timeline, seconds_left
from ..model.monitor import Monitor
from ..model.requests import Inspect, Reply, Request
from ..model.snapshot import restore
from ..model.typed_command import TypedCommand
from . import protocol

_PATIENCE = 0.004  # seconds for which a paint waits for a reply, so that a page need not flicker
_REMEMBERED_BYTES = 32 * 2**20
_IN_USE_SECONDS = 2.0  # one page may need more than that, and must not push out its own parts
_INSPECTIONS_AT_ONCE = 3  # more than one, so that a lookup that hangs does not end all inspection
_EXIT_SECONDS = 5.0


class LiveMonitor(Monitor):
    is_live = True

    def __init__(self, connection: socket.socket, clock: Callable[[], float] = time.time) -> None:
        super().__init__(clock)
        self.run_id = ""
        self.on_farewell: Callable[[], None] = lambda: None  # called on another thread
        self._connection = connection
        self._sending = threading.Lock()
        self._changed = threading.Condition()  # guards all below
        self._welcome: protocol.Welcome | None = None
        self._farewell: protocol.Farewell | None = None
        self._is_closed = False
        self._updates: deque[protocol.WholeBoard | protocol.News] = deque()
        self._numbers = itertools.count()
        self._asked: dict[int, tuple[Request, float]] = {}
        self._replies: OrderedDict[Request, tuple[Reply, int, float]] = OrderedDict()  # with its size and last use
        self._reply_bytes = 0
        self._awaited: Request | None = None
        self._is_run_prompt = True
        self._estimated: RunStarted | None = None
        self._last_timeline: Timeline | None = None
        agent = os.environ.get("SSH_AUTH_SOCK", "")
        width = max(MIN_WIDTH, shutil.get_terminal_size().columns)
        self._say(protocol.Hello(protocol.VERSION, True, ssh_agent=agent and os.path.abspath(agent), width=width))
        threading.Thread(target=self._read, name="run", daemon=True).start()

    def wait_for_board(self) -> bool:
        """Returns false if the run's process ended first."""
        with self._changed:
            self._changed.wait_for(lambda: self._updates or self._is_closed)
        welcome = self._welcome
        if welcome and welcome.version != protocol.VERSION:
            raise CallboardError("That run was started by another version of callboard.", hint="Attach with that one.")
        if welcome is None or not self._updates:
            return False
        self.run_id = welcome.status.ids[0]
        self.can_detach = welcome.can_detach
        self.unattended_limit = welcome.unattended_limit
        self.notice = welcome.notice
        self.drain()
        return True

    def drain(self) -> None:
        super().drain()
        was_closed = self._is_closed
        for _ in range(len(self._updates)):
            update = self._updates.popleft()
            if isinstance(update, protocol.WholeBoard):
                self.board = restore(update.snapshot)
            else:
                self.board.apply(update.messages)
        for board in (self.board, self.board.beside):
            if was_closed and board and not board.ended:
                board.end()
        if self.board.started and self.board.started != self._estimated:
            self._estimated = self.board.started
            threading.Thread(target=self._read_last_run, args=[self._estimated], name="estimate", daemon=True).start()

    def ask(self, request: Request) -> Reply | None:
        with self._changed:
            if request not in self._replies and self._may_ask(request):
                number = next(self._numbers)
                self._asked[number] = request, time.monotonic()
                self._say(protocol.Ask(number, request))
                if self._is_run_prompt:
                    self._awaited = request
                    self._is_run_prompt = self._changed.wait_for(lambda: request in self._replies, _PATIENCE)
                    self._awaited = None
            if request not in self._replies:
                return Reply(error="The run's process has ended.") if self._is_closed else None
            reply, size, _ = self._replies.pop(request)
            self._replies[request] = reply, size, time.monotonic()
            return reply

    def forget_replies(self) -> None:
        with self._changed:
            super().forget_replies()
            self._replies.clear()
            self._reply_bytes = 0

    def send(self, command: Command) -> None:
        self._say(protocol.Order(cast(AnyCommand, command)))

    def run_again(self, hosts: Sequence[str]) -> None:
        self._say(protocol.RunAgain(tuple(hosts)))

    def apply_plan(self, hosts: Sequence[str] | None, *, unchecked_too: bool) -> None:
        self._say(protocol.ApplyPlan(None if hosts is None else tuple(hosts), unchecked_too))

    def run_command(self, command: TypedCommand, hosts: Sequence[str]) -> None:
        self._say(protocol.RunCommand(command, tuple(hosts)))

    def cancel_command(self) -> None:
        self._say(protocol.CancelCommand())

    def seconds_left(self) -> float | None:
        if self._last_timeline is None or self.board.ended:
            return None
        return seconds_left(self.board.timeline, self._last_timeline, self.now)

    def terminate(self) -> None:
        """From any thread."""
        self._say(protocol.Terminate())

    def leave(self, width: int, *, wait_for_end: bool) -> protocol.Farewell | None:
        """None if the run's process has ended without one."""
        self._say(protocol.Leave(width, wait_for_end))
        with self._changed:
            self._changed.wait_for(lambda: self._farewell or self._is_closed)
            self._changed.wait_for(lambda: self._is_closed, _EXIT_SECONDS)
        return self._farewell

    def hang_up(self) -> None:
        """From any thread. The run takes this screen for lost."""
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    def _may_ask(self, request: Request) -> bool:
        pending = [asked for asked, _ in self._asked.values()]
        if isinstance(request, Inspect) and sum(type(asked) is Inspect for asked in pending) >= _INSPECTIONS_AT_ONCE:
            return False
        return request not in pending

    def _say(self, message: protocol.ToRun) -> None:
        with self._sending, suppress(OSError):  # the reading thread hears of it too
            self._connection.sendall(encode_line(message))

    def _read(self) -> None:
        decoder: msgspec.json.Decoder[protocol.ToScreen] = msgspec.json.Decoder(protocol.ToScreen)
        try:
            with suppress(OSError), self._connection.makefile("rb", 2**18) as lines:
                for line in lines:
                    if line.endswith(b"\n"):
                        self._take(decoder.decode(line), len(line))
        finally:
            self.hang_up()
            with self._changed:
                self._is_closed = True
                self.late_replies += 1
                self._changed.notify_all()

    def _take(self, message: protocol.ToScreen, size: int) -> None:
        with self._changed:
            match message:
                case protocol.WholeBoard() | protocol.News():
                    self._updates.append(message)
                case protocol.Answered():
                    self._remember(message, size)
                case protocol.Welcome():
                    self._welcome = message
                case protocol.Farewell():
                    self._farewell = message
                    self.on_farewell()
            self._changed.notify_all()

    def _remember(self, answered: protocol.Answered, size: int) -> None:
        now = time.monotonic()
        request, asked_at = self._asked.pop(answered.number)
        self._is_run_prompt = now - asked_at < _PATIENCE
        self._replies[request] = answered.reply, size, now
        self._reply_bytes += size
        if request is not self._awaited:
            self.late_replies += 1
        while self._reply_bytes > _REMEMBERED_BYTES:
            oldest, (_, oldest_size, used_at) = next(iter(self._replies.items()))
            if now - used_at < _IN_USE_SECONDS:
                break
            del self._replies[oldest]
            self._reply_bytes -= oldest_size

    def _read_last_run(self, started: RunStarted) -> None:
        with suppress(CallboardError, OSError):  # then there is no estimate, which is all that it costs
            if path := previous_run(started):
                self._last_timeline = Timeline.of(read_events(path, only=Timeline.KINDS))
