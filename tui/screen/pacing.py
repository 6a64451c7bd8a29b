"""Decides when to paint, so that the screen takes little from the run and nothing while it waits."""

from __future__ import annotations

import time

from ..model.monitor import Monitor

TICK = 0.1  # seconds between two looks at the run's events
_CPU_SHARE = 0.06  # of a core, for following the run. A key is always painted at once
_LONGEST_GAP = 0.5
_BETWEEN_KEYS = 0.2


class Pacer:
    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._painted_at = 0.0
        self._cpu_at_paint = time.thread_time()
        self._urgent: object = None
        self._revision = -1
        self._second = 0
        self._replies = 0
        self._key_at = 0.0

    def note_key(self) -> None:
        self._key_at = time.monotonic()

    def is_between_keys(self) -> bool:
        return time.monotonic() - self._key_at < _BETWEEN_KEYS

    def has_new_replies(self) -> bool:
        seen, self._replies = self._replies, self._monitor.late_replies
        return seen != self._replies

    def is_due(self) -> bool:
        board = self._monitor.board
        urgent = (tuple(board.all_questions), tuple(board.proposals), board.ended, board.steering)
        second = self._shown_second()
        if urgent == self._urgent and second == self._second and not self._is_progress_due():
            return False
        self._urgent = urgent
        self._second = second
        self._revision = board.revision
        self._painted_at = time.monotonic()
        self._cpu_at_paint = time.thread_time()
        return True

    def _shown_second(self) -> int:
        board = self._monitor.board
        if board.started and not board.ended:
            return int(self._monitor.now - board.started.at)
        return int(time.monotonic())

    def _is_progress_due(self) -> bool:
        """Whether something moves, and the last paint's cost has been earned back."""
        board = self._monitor.board
        is_waiting = board.questions or board.proposals or all(board.hosts[name].held for name in board.running)
        if is_waiting and board.revision == self._revision:
            return False
        gap = min(_LONGEST_GAP, (time.thread_time() - self._cpu_at_paint) / _CPU_SHARE)
        return time.monotonic() - self._painted_at >= gap
