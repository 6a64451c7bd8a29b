"""Ends idle become agents before a task could notice them.

Under Ansible, nothing runs as a become user between tasks. An agent that did would show in `pgrep -u`, make `userdel`
fail and keep its directory's mount busy. So it lasts only while the tasks on its machine become in the same way. Root's
agent may stay, as the login's does, if it holds no other directory or Python than that one.

Several hosts may be one machine, and several workers may have agents there, so the workers tell each other.
"""

from __future__ import annotations

import itertools
import os
import threading
import time
from collections.abc import Callable, Hashable

from ..agent.reports import AgentsMessage, AgentsReport, EndIdleAgents, RequestId
from ..plugin_api.play_context import PlayContext
from ..runtime.cancellation import Cancellation
from ..values.identity import identity_of
from .agents import AgentHandle, Agents
from .plugins import Caller

_EXIT_SECONDS = 5.0
_ANSWER_SECONDS = 8.0


class IdleAgents:
    def __init__(self) -> None:
        self.tell_other_workers: Callable[[AgentsMessage], None] = lambda message: None
        self._changed = threading.Condition()
        self._ours: dict[str, dict[Hashable, dict[AgentHandle, Agents]]] = {}  # by machine, then by way of becoming
        self._theirs: dict[str, dict[int, frozenset[Hashable]]] = {}  # by machine, then by pid
        self._machine_of_host: dict[str, str] = {}
        self._unanswered: dict[RequestId, set[int]] = {}
        self._numbers = itertools.count()

    def __bool__(self) -> bool:
        return bool(self._ours or self._theirs)

    def add(self, agent: AgentHandle, agents: Agents, context: PlayContext) -> None:
        """Call it after each use of a become agent."""
        login = agent.lineage()[-1]
        if _may_stay(agent, login):
            return
        machine = login.link.machine
        way = _way_of_becoming(context)
        with self._changed:
            self._machine_of_host[context.host] = machine
            ways = self._ours.setdefault(machine, {})
            is_new = way not in ways
            ways.setdefault(way, {})[agent] = agents
            if is_new:
                self._report(machine)

    def end_before(self, caller: Caller, machine: str | None) -> None:
        """Returns once they are gone. Only an agent can name its machine, so a raw command may have to clear all."""
        way = _way_of_becoming(caller.context)
        with self._changed:
            machine = machine or self._machine_of_host.get(caller.context.host)
            machines = {machine} if machine else self._ours.keys() | self._theirs.keys()
        for each in machines:
            self._end_ours(each, way, caller.credentials.host)
            self._end_theirs(each, way, caller.cancellation)

    def receive(self, message: AgentsMessage) -> None:
        """From another worker. It does not block."""
        if isinstance(message, EndIdleAgents):
            threading.Thread(target=self._obey, args=(message,), daemon=True).start()
            return
        with self._changed:
            workers = self._theirs.setdefault(message.machine, {})
            workers[message.pid] = message.ways
            if not any(workers.values()):
                del self._theirs[message.machine]
            if message.answers in self._unanswered:
                self._unanswered[message.answers].discard(message.pid)
            self._changed.notify_all()

    def _obey(self, order: EndIdleAgents) -> None:
        self._end_ours(order.machine, order.but_way, None)
        with self._changed:
            self._report(order.machine, order.request)

    def _end_ours(self, machine: str, but_way: Hashable, host: str | None) -> None:
        """An agent is not idle while another host's task is between two calls: it may hold that task's files."""
        with self._changed:
            others = [
                (agent, agents)
                for way, found in self._ours.get(machine, {}).items()
                if way != but_way
                for agent, agents in found.items()
            ]
        if not others:
            return
        for agents in {agents for _, agents in others}:
            chosen = {agent for agent, owner in others if owner is agents}
            agents.retire_idle(chosen, host)
        closing = {agent for agent, _ in others if agent.link.error}
        deadline = time.monotonic() + _EXIT_SECONDS
        for agent in closing:
            agent.link.stream.ended.wait(max(0, deadline - time.monotonic()))
        self._forget(machine, closing)

    def _forget(self, machine: str, ended: set[AgentHandle]) -> None:
        with self._changed:
            before = self._ours.pop(machine, {})
            after = {}
            for way, found in before.items():
                if left := {agent: agents for agent, agents in found.items() if agent not in ended}:
                    after[way] = left
            if after:
                self._ours[machine] = after
            if after.keys() != before.keys():
                self._report(machine)

    def _end_theirs(self, machine: str, but_way: Hashable, cancellation: Cancellation) -> None:
        def workers() -> set[int]:
            return {pid for pid, ways in self._theirs.get(machine, {}).items() if ways - {but_way}}

        with self._changed:
            unanswered = workers()
            if not unanswered:
                return
            request = (os.getpid(), next(self._numbers))
            self._unanswered[request] = unanswered
            try:
                self.tell_other_workers(EndIdleAgents(machine, but_way, request))
                with cancellation.on_cancel(self._wake):
                    self._changed.wait_for(lambda: cancellation.reason or not unanswered & workers(), _ANSWER_SECONDS)
            finally:
                del self._unanswered[request]
        cancellation.check()

    def _report(self, machine: str, answers: RequestId | None = None) -> None:
        self.tell_other_workers(AgentsReport(os.getpid(), machine, frozenset(self._ours.get(machine, ())), answers))

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()


def _way_of_becoming(context: PlayContext) -> Hashable:
    if not context.escalates:
        return None
    return identity_of([context.become_method, context.become_user, context.become_options, context.python])


def _may_stay(agent: AgentHandle, login: AgentHandle) -> bool:
    if not agent.is_root or agent.link.greeting.path != login.link.greeting.path:
        return False
    return agent.link.directory in ("", login.link.directory)  # it has yet to say, if it has had no call
