"""Joins a board to where its events come from. `attach/client.py` has the live kind."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence

from ...core.commands import Command
from ...core.events import Outcome
from ...core.journal import ResultStore, is_being_written
from .board import Board
from .feed import Feed
from .requests import FetchChanges, FetchResult, FetchSource, Reply, Request, fetch_changes, fetch_result, fetch_source
from .typed_command import TypedCommand

_CATCHING_UP_SECONDS = 0.05


class Monitor:
    """What every widget reads."""

    is_live = False  # a replay cannot be steered or inspected
    can_detach = False
    unattended_limit = 0.0
    notice = ""  # a line for the vault dialog

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self.board = Board()
        self.revealing = False  # results are fetched with the secrets in them
        self.late_replies = 0  # it grows when `ask` would now give what it did not
        self.frame = 0  # until it grows, a widget may keep what it has worked out from the board
        self._clock = clock
        self.drained_at = clock()

    @property
    def now(self) -> float:
        """The moment that the board shows. By the wall clock, results not yet drained would make hosts look slow."""
        return self.board.last_event_at if self.board.ended else self.drained_at

    @property
    def steerable(self) -> bool:
        return self.is_live and not self.board.ended

    def drain(self) -> None:
        """Bring the board up to date."""
        self.drained_at = self._clock()

    def ask(self, request: Request) -> Reply | None:
        """None until the reply is there. Callers just ask again."""
        raise NotImplementedError

    def forget_replies(self) -> None:
        self.late_replies += 1

    def fetch(self, handle: int | None) -> Outcome | None:
        reply = None if handle is None else self.ask(FetchResult(handle, self.revealing))
        return reply.event if reply and isinstance(reply.event, Outcome) else None

    def is_fetching(self, handle: int) -> bool:
        return self.ask(FetchResult(handle, self.revealing)) is None

    def send(self, command: Command) -> None:
        pass

    def run_again(self, hosts: Sequence[str]) -> None:
        pass

    def apply_plan(self, hosts: Sequence[str] | None, *, unchecked_too: bool) -> None:
        pass

    def run_command(self, command: TypedCommand, hosts: Sequence[str]) -> None:
        pass

    def cancel_command(self) -> None:
        pass

    def seconds_left(self) -> float | None:
        return None


class CommandMonitor(Monitor):
    """Lets the detail's pages show the operator's own command."""

    def __init__(self, monitor: Monitor, board: Board) -> None:
        super().__init__()
        self.board = board
        self._monitor = monitor

    def ask(self, request: Request) -> Reply | None:
        return self._monitor.ask(request)


class ReplayMonitor(Monitor):
    """It starts at the journal's end, and follows one that is still being written."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path
        self._store = ResultStore(path)
        self._feed = Feed(self._store)
        self._caught_up = threading.Event()
        self._is_read = False
        threading.Thread(target=self._read, name="journal", daemon=True).start()
        while not self._caught_up.wait(_CATCHING_UP_SECONDS):
            self.drain()
        self.drain()

    def drain(self) -> None:
        super().drain()
        was_read = self._is_read
        self.board.apply(self._feed.take())
        if was_read and not self.board.ended:
            self.board.end()

    def ask(self, request: Request) -> Reply:
        if isinstance(request, FetchResult):
            return fetch_result(self._store, request)
        if isinstance(request, FetchChanges):
            return fetch_changes(self._feed.changes, request, dry_run=self.board.is_dry_run)
        return fetch_source(request) if isinstance(request, FetchSource) else Reply()

    def _read(self) -> None:
        try:
            for event in self._store.events(self._may_grow):
                self._feed(event)
        finally:
            self._is_read = True
            self._caught_up.set()

    def _may_grow(self) -> bool:
        if not is_being_written(self._path):
            return False
        self._caught_up.set()
        return True
