"""The agents of one connection: each started once however many tasks want it, and closed once retired and idle."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext

from msgspec import structs

from ..agent.link import Link
from ..errors import CallboardError, UnreachableError
from ..questions import Attempt, Question
from .plugins import Caller


class AgentHandle:
    """An agent. All but the first of a connection are started by another, their `parent`, and reached through it."""

    def __init__(self, link: Link, parent: AgentHandle | None = None, user: str | None = None) -> None:
        self.link = link
        self.parent = parent
        self.user = user  # the become user
        self.calls = 0
        self.stale = False
        self.retired = False

    def lineage(self) -> list[AgentHandle]:
        return [self, *(self.parent.lineage() if self.parent else ())]


class _Start:
    """An agent that one task is starting. It passes that task's questions on, and notes that it did."""

    def __init__(self, caller: Caller, changed: threading.Condition) -> None:
        self.caller = caller
        self.host = caller.credentials.host
        self.prompted = False
        self.asking = False  # for what no variable supplies
        self.done = False
        self.error: CallboardError | None = None
        self._changed = changed

    def obtain(self, question: Question, preset: str | None = None) -> Attempt:
        with self._changed:
            self.prompted = True
            self.asking |= preset is None
            self._changed.notify_all()
        return self.caller.credentials.obtain(question, preset)

    def behind(self, host: str) -> AbstractContextManager[None]:
        return self.caller.credentials.behind(host)

    def speaks_for(self, other: Caller) -> bool:
        ours, theirs = self.caller.context, other.context
        return (ours.host, ours.python, ours.secrets) == (theirs.host, theirs.python, theirs.secrets)


class Agents:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._current: dict[Hashable, AgentHandle] = {}
        self._open: list[AgentHandle] = []
        self._starts: dict[Hashable, _Start] = {}
        self._closed = False

    def take(self, key: Hashable, caller: Caller, start: Callable[[Caller], AgentHandle]) -> AgentHandle:
        """The agent for `key`, started if need be. Give it back with `leave`."""
        with self._changed:
            if seat := self._existing(key) or self._await_start(key, caller):
                seat.calls += 1
                return seat
            ours = _Start(caller, self._changed)
            self._starts.setdefault(key, ours)
        try:
            return self._adopt(key, start(structs.replace(caller, credentials=ours)))
        except CallboardError as error:
            ours.error = error
            raise
        finally:
            with self._changed:
                ours.done = True
                if self._starts.get(key) is ours:
                    del self._starts[key]
                self._changed.notify_all()

    def leave(self, seat: AgentHandle) -> None:
        with self._changed:
            seat.calls -= 1
            if seat.retired:
                self._close_retired()

    def retire(self, which: Callable[[AgentHandle], bool]) -> list[AgentHandle]:
        """These agents, and those behind them, take no more calls. Returns the ones that were idle, now closing."""
        with self._changed:
            for seat in self._open:
                seat.retired = seat.retired or any(map(which, seat.lineage()))
            self._current = {key: seat for key, seat in self._current.items() if not seat.retired}
            return self._close_retired()

    def become_users(self) -> set[str]:
        with self._changed:
            return {seat.user for seat in self._open if seat.user}

    def close(self) -> list[AgentHandle]:
        """Close all, busy or not. Returns the first agents, whose end ends the others."""
        with self._changed:
            self._closed = True
            roots = [seat for seat in self._open if seat.parent is None]
            self._open, self._current = [], {}
        for seat in roots:
            seat.link.close()
        return roots

    def _existing(self, key: Hashable) -> AgentHandle | None:
        seat = self._current.get(key)
        if seat and seat.link.error:
            self.retire(lambda other: other is seat)
            return None
        return seat

    def _await_start(self, key: Hashable, caller: Caller) -> AgentHandle | None:
        """Local hosts share agents, but each asks for itself, so that the operator sees all who are waiting."""
        while (start := self._starts.get(key)) and (start.speaks_for(caller) or not start.asking):
            behind = caller.credentials.behind(start.host) if start.prompted else nullcontext()
            with behind, caller.cancellation.on_cancel(self._wake):
                self._changed.wait()
            caller.cancellation.check()
            if seat := self._existing(key):
                return seat
            if start.done and start.error and start.speaks_for(caller):
                raise type(start.error)(start.error.message, hint=start.error.hint)
        return None

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _adopt(self, key: Hashable, seat: AgentHandle) -> AgentHandle:
        with self._changed:
            if self._closed:
                seat.link.close()
                raise UnreachableError("The connection was closed while it was being made.")
            if first := self._existing(key):
                seat.link.close()
                seat = first
            else:
                self._open.append(seat)
                seat.retired = bool(seat.parent and seat.parent.retired)
                if not seat.retired:
                    self._current[key] = seat
            seat.calls += 1
            return seat

    def _close_retired(self) -> list[AgentHandle]:
        busy = {ancestor for seat in self._open if seat.calls for ancestor in seat.lineage()}
        closing = [seat for seat in self._open if seat.retired and seat not in busy]
        self._open = [seat for seat in self._open if seat not in closing]
        for seat in reversed(closing):
            seat.link.close()
        return closing
