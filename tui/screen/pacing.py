"""Decides when to paint, so that the screen takes little from the run and nothing while it waits."""

from __future__ import annotations

import sys
import time

from ..model.monitor import Monitor

TICK = 0.1  # seconds between two looks at the run's events
_CPU_SHARE = 0.06  # of a core, for following the run. A key is always painted at once
_LONGEST_GAP = 0.5
_SHORT_TURN = 0.0005
_ATTENTION_SPAN = 2.0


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
        inspected = monitor.variable_queries.revision if monitor.variable_queries else 0
        urgent = (tuple(board.questions), tuple(board.proposals), board.ended, board.steering, inspected)
        second = int(monitor.now - board.started.at) if board.started and not board.ended else int(now)
        waits = board.questions or board.proposals or all(board.hosts[name].held for name in board.running)
        moves = board.revision != self._revision or not waits
        gap = min(_LONGEST_GAP, (time.thread_time() - self._cpu_at_paint) / _CPU_SHARE)
        if urgent == self._urgent and second == self._second and not (moves and now - self._painted_at >= gap):
            return False
        self._urgent, self._second, self._revision = urgent, second, board.revision
        self._painted_at, self._cpu_at_paint = now, time.thread_time()
        return True


class InputPriority:
    """The run's threads share the interpreter, and each time the screen wakes it waits out one of their turns.

    While the operator is typing, the turns are made short. Otherwise long ones are cheaper for the run.
    """

    def __init__(self) -> None:
        self._usual_turn = sys.getswitchinterval()
        self._until: float | None = None

    def claim(self) -> None:
        self._until = time.monotonic() + _ATTENTION_SPAN
        sys.setswitchinterval(_SHORT_TURN)

    def lapse(self, *, now: bool = False) -> None:
        if self._until is not None and (now or time.monotonic() > self._until):
            self._until = None
            sys.setswitchinterval(self._usual_turn)
