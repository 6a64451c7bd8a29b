"""Decides when to paint, so that the screen takes little from the run and nothing while it waits."""

from __future__ import annotations

import time

from ..model.monitor import Monitor

TICK = 0.1  # seconds between two looks at the run's events
_CPU_SHARE = 0.06  # of a core, for following the run. A key is always painted at once
_LONGEST_GAP = 0.5


class Pacer:
    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._painted_at = 0.0
        self._cpu_at_paint = time.thread_time()
        self._urgent: object = None
        self._revision = -1
        self._second = 0

    def is_due(self) -> bool:
        monitor, board, now = self._monitor, self._monitor.board, time.monotonic()
        urgent = (tuple(board.questions), tuple(board.proposals), board.ended, board.steering)
        urgent += (monitor.inspector and monitor.inspector.revision,)
        second = int(monitor.now - board.started.at) if board.started and not board.ended else int(now)
        waits = board.questions or board.proposals or all(board.hosts[name].held for name in board.running)
        moves = board.revision != self._revision or not waits
        gap = min(_LONGEST_GAP, (time.thread_time() - self._cpu_at_paint) / _CPU_SHARE)
        if urgent == self._urgent and second == self._second and not (moves and now - self._painted_at >= gap):
            return False
        self._urgent, self._second, self._revision = urgent, second, board.revision
        self._painted_at, self._cpu_at_paint = now, time.thread_time()
        return True
