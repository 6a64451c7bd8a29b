"""The agents of one connection: each started once however many tasks want it, and closed once retired and idle."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext

from msgspec import structs

from ..agent.link import Link
from ..errors import CallboardError, UnreachableError
from ..questions import Attempt, Passage, Question
from .plugins import Caller


class AgentHandle:
    """An agent. All but the first of a connection are started by another, their `parent`, and reached through it."""

    def __init__(self, link: Link, parent: AgentHandle | None = None, user: str | None = None) -> None:
        self.link = link
        self.parent = parent
        self.user = user  # the become user
        self.started = time.monotonic()
        self.needed_answer = False  # to become
        self.time_limit_checked = False
        self.calls = 0
        self.tasks: set[str] = set()  # the hosts whose running task called it last
        self.stale = False
        self.retired = False

    @property
    def is_root(self) -> bool:
        return self.user in ("root", "0", "#0")

    def lineage(self) -> list[AgentHandle]:
        return [self, *self.parent.lineage()] if self.parent else [self]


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
            if preset is None:
                self.asking = True
            self._changed.notify_all()
        return self.caller.credentials.obtain(question, preset)

    def behind(self, host: str) -> AbstractContextManager[None]:
        return self.caller.credentials.behind(host)

    def approach(self, jump_host: str) -> Callable[[Passage], None] | None:
        return self.caller.credentials.approach(jump_host)

    def is_question_open(self) -> bool:
        return self.caller.credentials.is_question_open()

    def connection_lock(self) -> AbstractContextManager[None]:
        return self.caller.credentials.connection_lock()

    def has_login_of(self, other: Caller) -> bool:
        ours, theirs = self.caller.context, other.context
        return (ours.host, ours.python, ours.secrets) == (theirs.host, theirs.python, theirs.secrets)


class Agents:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._current: dict[Hashable, AgentHandle] = {}
        self._open: list[AgentHandle] = []
        self._starts: dict[Hashable, _Start] = {}
        self._closed = False

    def acquire(self, key: Hashable, caller: Caller, start: Callable[[Caller], AgentHandle]) -> AgentHandle:
        """The agent for `key`, started if need be. Give it back with `release`."""
        with self._changed:
            agent = self._existing(key) or self._await_start(key, caller)
            if agent:
                agent.calls += 1
                return agent
            ours = _Start(caller, self._changed)
            self._starts.setdefault(key, ours)
        try:
            return self._register(key, start(structs.replace(caller, credentials=ours)))
        except CallboardError as error:
            ours.error = error
            raise
        finally:
            with self._changed:
                ours.done = True
                if self._starts.get(key) is ours:
                    del self._starts[key]
                self._changed.notify_all()

    def release(self, agent: AgentHandle) -> None:
        with self._changed:
            agent.calls -= 1
            if agent.retired:
                self._close_retired()

    def retire(self, which: Callable[[AgentHandle], bool]) -> list[AgentHandle]:
        """These agents, and those behind them, take no more calls. Returns the ones that were idle, now closing."""
        with self._changed:
            for agent in self._open:
                if any(map(which, agent.lineage())):
                    agent.retired = True
            self._current = {key: agent for key, agent in self._current.items() if not agent.retired}
            return self._close_retired()

    def retire_idle(self, chosen: set[AgentHandle], host: str | None) -> None:
        """Those of them that no task is using, but for that of `host`."""
        self.retire(lambda agent: agent in chosen and not agent.calls and agent.tasks <= {host})

    def close(self) -> list[AgentHandle]:
        """Close all, busy or not. Returns the first agents, whose end ends the others."""
        with self._changed:
            self._closed = True
            roots = [agent for agent in self._open if agent.parent is None]
            self._open = []
            self._current = {}
        for agent in roots:
            agent.link.close()
        return roots

    def _existing(self, key: Hashable) -> AgentHandle | None:
        agent = self._current.get(key)
        if agent and agent.link.error:
            self.retire(lambda other: other is agent)
            return None
        return agent

    def _await_start(self, key: Hashable, caller: Caller) -> AgentHandle | None:
        """Local hosts share agents, but each asks for itself, so that the operator sees all who are waiting."""
        while start := self._starts.get(key):
            if start.asking and not start.has_login_of(caller):
                break
            behind = caller.credentials.behind(start.host) if start.prompted else nullcontext()
            with behind, caller.cancellation.on_cancel(self._wake):
                self._changed.wait()
            caller.cancellation.check()
            if agent := self._existing(key):
                return agent
            if start.done and start.error and start.has_login_of(caller):
                raise type(start.error)(start.error.message, hint=start.error.hint)
        return None

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _register(self, key: Hashable, agent: AgentHandle) -> AgentHandle:
        with self._changed:
            if self._closed:
                agent.link.close()
                raise UnreachableError("The connection was closed while it was being made.")
            if first := self._existing(key):
                agent.link.close()
                agent = first
            else:
                self._open.append(agent)
                agent.retired = bool(agent.parent and agent.parent.retired)
                if not agent.retired:
                    self._current[key] = agent
            agent.calls += 1
            return agent

    def _close_retired(self) -> list[AgentHandle]:
        busy = {ancestor for agent in self._open if agent.calls for ancestor in agent.lineage()}
        closing = [agent for agent in self._open if agent.retired and agent not in busy]
        self._open = [agent for agent in self._open if agent not in closing]
        for agent in reversed(closing):
            agent.link.close()
        return closing
