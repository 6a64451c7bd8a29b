"""Which hosts wait at which task. It spares the linear strategy a look at every host for each task."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections.abc import Iterable

from ...playbook.model import Task
from .batch_state import BatchState, is_marker
from .play_iterator import NextTask

Position = tuple[int, ...]


class Lineup:
    def __init__(self, state: BatchState) -> None:
        self._state = state
        self._ranks = {host: rank for rank, host in enumerate(state.hosts)}
        self._waiting: dict[Position, dict[str, NextTask]] = {}
        self._positions: list[Position] = []  # sorted
        self._last: Position = ()
        self._is_flush_ahead = True  # the play's last one, on this way through it
        self._unplaced: Iterable[str] = state.hosts

    def start_over(self) -> None:
        """Call it when a task has acted on hosts other than its own."""
        self._waiting = {}
        self._positions = []
        self._unplaced = self._state.hosts

    def next_task(self) -> tuple[Task, list[str]] | None:
        """Move the hosts whose next task comes first to it. One that was left behind catches up at the end."""
        self._place(self._unplaced)
        if not self._positions:
            return None
        position = self._next_position()
        del self._positions[bisect_right(self._positions, position) - 1]
        waiting = self._waiting.pop(position)
        self._unplaced = in_order = sorted(waiting, key=self._ranks.__getitem__)
        task = waiting[in_order[0]].task
        hosts = [host for host in in_order if waiting[host].task is task]
        for host in hosts:
            self._state.move(host, waiting[host])
        if task is self._state.last_flush:
            self._is_flush_ahead = False
        return task, hosts

    def _next_position(self) -> Position:
        index = bisect_right(self._positions, self._last)
        if index == len(self._positions):
            # As in Ansible, the play's last flush also serves hosts that wait at an earlier one.
            for position in self._positions if self._is_flush_ahead else ():
                if any(is_marker("flush_handlers", found.task) for found in self._waiting[position].values()):
                    return position
            index, self._is_flush_ahead = 0, True
        self._last = self._positions[index]
        return self._last

    def _place(self, hosts: Iterable[str]) -> None:
        for host in hosts:
            if found := self._state.peek(host):
                position = found.cursor.position
                if position not in self._waiting:
                    self._waiting[position] = {}
                    insort(self._positions, position)
                self._waiting[position][host] = found
