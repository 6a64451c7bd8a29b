"""Joins a board to where its events come from: a live run, or a journal."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ...core.commands import Command
from ...core.errors import CallboardError
from ...core.events import Outcome
from ...core.journal import ResultStore, previous_run, read_events
from ...core.run import Run
from .board import Board
from .estimate import Timeline, seconds_left
from .feed import Feed
from .records import JobRecord
from .variable_queries import VariableQueries

_REPLAY_BATCH = 1_000


class Monitor:
    """What every widget reads. Without a run it is a replay, which cannot be steered or inspected."""

    def __init__(self, store: ResultStore, clock: Callable[[], float] = time.time) -> None:
        self.run: Run | None = None
        self.variable_queries: VariableQueries | None = None
        self.revealing = False  # results are fetched with the typed answers in them
        self._clock = clock
        self._drained_at = clock()
        self._reset(store)

    def _reset(self, store: ResultStore) -> None:
        self.board = Board()
        self._store = store
        self._feed = Feed(store)
        self._timeline = Timeline()
        self._last_timeline: Timeline | None = None

    @property
    def now(self) -> float:
        """The moment that the board shows. By the wall clock, results not yet drained would make hosts look slow."""
        return self.board.last_event_at if self.board.ended else self._drained_at

    @property
    def steerable(self) -> bool:
        return self.run is not None and not self.board.ended

    def drain(self) -> None:
        self._drained_at = self._clock()
        if messages := self._feed.take():
            self.board.apply(messages)
            for message in messages:
                if isinstance(message, Timeline.KINDS):
                    self._timeline.apply(message)

    def fetch(self, handle: int | None) -> Outcome | None:
        outcome = None if handle is None else self._store.fetch(handle)
        if outcome and self.revealing:
            return self._store.unmasked(outcome) or outcome
        return outcome

    def hides_answer(self, job: JobRecord) -> bool:
        """Whether a typed answer is masked in one of the job's results."""
        return self._store.has_unmasked(job.host, job.task_id)

    def send(self, command: Command) -> None:
        if self.run is not None:
            self.run.send(command)

    def seconds_left(self) -> float | None:
        if self._last_timeline is None or self.board.ended:
            return None
        return seconds_left(self._timeline, self._last_timeline, self.now)


class ReplayMonitor(Monitor):
    def __init__(self, path: str) -> None:
        super().__init__(ResultStore(path))
        for number, event in enumerate(self._store.events()):
            self._feed(event)
            if number % _REPLAY_BATCH == 0:
                self.drain()
        self.drain()
        self.board.end()


class LiveMonitor(Monitor):
    run: Run

    def __init__(self, run: Run, record: Callable[[Run], ResultStore], clock: Callable[[], float] = time.time) -> None:
        super().__init__(record(run), clock)
        self._record = record
        self._follow(run)

    def run_again(self) -> None:
        """Start over on the hosts that failed."""
        run = self.run.again(self.board.failed_hosts)
        self._reset(self._record(run))
        self._follow(run)

    def _follow(self, run: Run) -> None:
        self.run = run
        self.variable_queries = VariableQueries(run)
        run.subscribe(self._feed)
        run.subscribe_unmasked(self._store.keep_unmasked)
        run.start()
        threading.Thread(target=self._read_last_run, name="estimate", daemon=True).start()

    def _read_last_run(self) -> None:
        with suppress(CallboardError, OSError):  # then there is no estimate, which is all that it costs
            if path := previous_run(self.run.settings.playbooks, os.getcwd()):
                self._last_timeline = Timeline(read_events(path, only=Timeline.KINDS))
