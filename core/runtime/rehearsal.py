"""A loop's item may be rehearsed: run up to its call to the host, before the items ahead of it are done.

The calls of several items then share a round trip, and each item's action runs again with its reply at hand.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Self

from .current import current

Reply = Callable[[], object]  # gives what the call returned, or raises what it raised


class NotRehearsable(BaseException):
    """The item must wait for its turn. Not an `Exception`, so that it passes through templates and plugins."""


def refuse() -> None:
    """Call this before whatever has an effect, or reads what an earlier item might change."""
    if current.rehearsing:
        raise NotRehearsable


class HeldCall(BaseException):
    """Raised in place of an item's one call, which ends its rehearsal."""

    def joins(self, earlier: Sequence[Self]) -> bool:
        """Whether it may share their round trip."""
        raise NotImplementedError

    @classmethod
    def send(cls, calls: Sequence[Self], on_reply: Callable[[Reply], None]) -> Reply:
        """The host makes them in order, and may stop after any. `on_reply` hears each reply but the last."""
        raise NotImplementedError


class Replay:
    """What an item's action finds when it runs again."""

    reply: Reply | None = None
    made: Any = None  # what it made for its call, if that is costly or could come out differently
