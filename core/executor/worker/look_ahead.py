"""Runs several items of a loop in one round trip, as long as none can depend on the one before."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from ...errors import CallboardError
from ...playbook.actions import has_timeout, touches_host
from ...runtime.current import current
from ...runtime.rehearsal import HeldCall, NotRehearsable, Reply
from ...settings import Settings
from .item_runner import CALLS_A_LOOKUP, ItemRunner
from .loops import Loop
from .running_job import RunningJob

_MOST_ITEMS = 100
_FEWEST_ITEMS = 4
_MOST_MISSES = 3  # in a row; a rehearsal that leads nowhere is work done twice


def may_look_ahead(job: RunningJob, loop: Loop, settings: Settings) -> bool:
    own = job.task.own
    control = own.get("loop_control", {})
    if job.mode == "probe" or job.task.kind != "action" or len(loop.items) < 2 or not touches_host(job.task):
        return False
    if loop.pause or "break_when" in control or has_timeout(job.task, settings):
        return False
    if not own.keys().isdisjoint(("until", "retries", "async")):
        return False
    # These are worked out while the host has gone on to later items.
    return not re.search(CALLS_A_LOOKUP, str([own.get("changed_when"), own.get("failed_when"), control.get("label")]))


class LookAhead:
    """`start` announces an item, and `finish` runs what is left of it."""

    def __init__(self, start: Callable[[ItemRunner], None], finish: Callable[[ItemRunner], None]) -> None:
        self._start = start
        self._finish = finish
        self._room = _MOST_ITEMS
        self._misses = 0
        self._waiting: deque[ItemRunner] = deque()

    def run_some(self, upcoming: Iterable[ItemRunner]) -> bool:
        """False if the first of them must be made anew, and run by itself."""
        if self._misses == _MOST_MISSES:
            return False
        calls = self._rehearse(upcoming)
        if not self._waiting:
            self._misses += 1
            return False
        self._misses = 0
        self._go_to_next_call()
        if calls:
            self._send(calls)
        return True

    def _rehearse(self, upcoming: Iterable[ItemRunner]) -> list[HeldCall]:
        calls: list[HeldCall] = []
        self._waiting.clear()
        first = None
        current.rehearsing = True
        try:
            for _, item in zip(range(self._room), upcoming, strict=False):
                item.begin()
                if context := item.context:
                    first = first or context
                    if context.play_context != first.play_context:  # an earlier item may make its user, or its host
                        break
                    call = context.rehearse()
                    if calls and not call.joins(calls):
                        break
                    calls.append(call)
                elif item.result.get("failed"):
                    break
                self._waiting.append(item)
        except (NotRehearsable, CallboardError):  # in its turn, the item meets that error or does not
            pass
        finally:
            current.rehearsing = False
        return calls

    def _send(self, calls: list[HeldCall]) -> None:
        replies = 0

        def on_reply(reply: Reply) -> None:
            nonlocal replies
            replies += 1
            self._finish_with(reply)
            self._go_to_next_call()

        try:
            last = calls[0].send(calls, on_reply)
        except CallboardError as error:
            # No later call is made again, since the host may have made it.
            while self._waiting:
                self._finish_with(partial(_raise, error))
                self._go_to_next_call()
        else:
            self._finish_with(last)  # it may bring facts, so later items are rehearsed anew
            self._room = min(max(_FEWEST_ITEMS, 2 * (replies + 1)), _MOST_ITEMS)

    def _finish_with(self, reply: Reply) -> None:
        item = self._waiting.popleft()
        if item.context:
            item.context.replay.reply = reply
        self._finish(item)

    def _go_to_next_call(self) -> None:
        """Past the skipped items."""
        while self._waiting:
            self._start(self._waiting[0])
            if self._waiting[0].context:
                return
            self._finish(self._waiting.popleft())


def _raise(error: CallboardError) -> object:
    raise error
