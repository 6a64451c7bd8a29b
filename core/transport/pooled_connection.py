"""One login to one host, and the agents that run behind it.

ssh ── login agent ─┬─ its forking agent
                    ├─ sudo ── become agent ── its forking agent
                    └─ a newer login agent, once the first is stale or another Python is wanted
"""

from __future__ import annotations

import shlex
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

from ..agent.bootstrap import Greeting, Interpreter
from ..agent.link import Exchange, Link, NotRunError, encode_request
from ..agent.remote import frames
from ..agent.remote.messages import AgentConfig, Role, TunnelArgs
from ..agent.stream import Stream
from ..errors import CallboardError
from ..plugin_api.play_context import PlayContext
from .agents import AgentHandle, Agents
from .become_time_limit import BecomeTimeLimit
from .escalation import become_failure, escalate
from .handshake import EndedError, Handshake, Prompter, python_failure
from .idle_agents import IdleAgents
from .plugins import Become, Caller, Connection, Ending, agent_ended, become_for

_BEATS_PER_TIMEOUT = 6
_EXIT_SECONDS = 5.0
_PING_SECONDS = 10.0
# A quiet agent is pinged after this many round trips' time, within these bounds: a slow link pays for it seldom.
_TRUSTED_ROUND_TRIPS = 50
_LEAST_TRUSTED_SECONDS = 0.25
_MOST_TRUSTED_SECONDS = 5.0


class LastCall(NamedTuple):
    """Of one inventory host, wherever it was delegated to."""

    agent: AgentHandle | None = None  # None for a raw command
    ended: float = 0.0


class _StartedWith(NamedTuple):
    interpreter: Interpreter
    remote_tmp: str


class PooledConnection:
    def __init__(self, plugin: Connection, idle_agents: IdleAgents) -> None:
        self.plugin = plugin
        self._idle_agents = idle_agents
        self.agents = Agents()
        self._time_limit = BecomeTimeLimit()
        self._first: _StartedWith | None = None  # of the first agent

    @contextmanager
    def agent(self, caller: Caller, last: LastCall, *, isolated: bool) -> Iterator[AgentHandle]:
        """The agent for this task. If it turns out to be stale or gone, NotRunError passes through and retires it."""
        context = caller.context
        wanted = _StartedWith(interpreter_of(context), context.remote_tmp)
        with ExitStack() as held:
            agent = self._acquire(held, None, caller, partial(self._start_first, wanted))
            if self._idle_agents:
                if not agent.link.machine:
                    self._ping(agent, caller)
                self._idle_agents.end_before(caller, agent.link.machine)
            become = None
            if context.escalates or agent.stale or wanted != self._first:
                key: Hashable = wanted
                if context.escalates:
                    become = become_for(context)
                    key = (wanted, become.identity(), context.secrets.get("become_pass"))
                    if self._time_limit.exists:  # hosts that shared an agent would keep it busy past the limit
                        key = (key, caller.credentials.host)
                agent = self._acquire(held, key, caller, partial(self._start_behind, agent, become, last))
                if become:
                    held.callback(self._idle_agents.add, agent, self.agents, context)
            self._check_alive(agent, caller, last)
            try:
                if become and self._time_limit.is_too_old(agent, become, caller):
                    raise NotRunError
                if isolated:
                    agent = self._acquire(held, agent, caller, partial(self._start_forking, agent))
                yield agent
            except NotRunError:
                self._retire_stale(agent)
                raise

    def give_up(self, agent: AgentHandle) -> None:
        """A call has ignored its cancellation, and only the end of its agent can end it."""
        timer = threading.Timer(_PING_SECONDS, _kill_if_stuck, [agent.link, agent.link.ping()])
        timer.daemon = True
        timer.start()
        self.agents.retire(lambda other: other is agent)

    def retire_user(self, name: str) -> None:
        for agent in self.agents.retire(lambda agent: agent.user == name != "root"):
            if agent.user:
                agent.link.stream.ended.wait(_EXIT_SECONDS)

    def close(self) -> list[Ending]:
        """Returns the programs that are now on their way out."""
        return [*(agent.link.stream for agent in self.agents.close()), *self.plugin.close()]

    def _acquire(
        self, held: ExitStack, key: Hashable, caller: Caller, start: Callable[[Caller], AgentHandle]
    ) -> AgentHandle:
        agent = self.agents.acquire(key, caller, start)
        held.callback(self.agents.release, agent)
        return agent

    def _check_alive(self, agent: AgentHandle, caller: Caller, last: LastCall) -> None:
        """A call that is sent over a dead link may have started, for all we can tell, and so is never sent again.

        So ask first, if the agent has been quiet, or if the host's last call went elsewhere and may have ended it.
        """
        heard = agent.link.heard
        went_elsewhere = heard < last.ended and not (last.agent and agent in last.agent.lineage())
        if went_elsewhere or time.monotonic() - heard > _trusted_seconds(agent.lineage()[-1].link):
            self._ping(agent, caller)

    def _ping(self, agent: AgentHandle, caller: Caller) -> None:
        """Raises NotRunError, after retiring the first agent on the way to it that does not answer."""
        seconds = min(_PING_SECONDS, caller.context.silence_timeout)
        pings = {each: each.link.ping() for each in reversed(agent.lineage())}
        unanswered = (each for each, ping in pings.items() if not each.link.answers(ping, caller.cancellation, seconds))
        silent = next(unanswered, None)
        if silent is None:
            return
        if silent.parent is None and not silent.link.error:
            self.plugin.reset()  # or a master of the user's would offer the same dead link
        self.agents.retire(lambda other: other is silent)
        raise NotRunError

    def _retire_stale(self, agent: AgentHandle) -> None:
        """The first agent stays, as a relay, since a new login could ask for a code, or be refused by now."""
        if agent.parent is None and not agent.link.error and not self.plugin.is_local:
            agent.stale = True
            self.agents.retire(lambda other: other.parent is agent and other.user is None and not other.calls)
        else:
            self.agents.retire(lambda other: other is agent)

    def _start_first(self, wanted: _StartedWith, caller: Caller) -> AgentHandle:
        stream, greeting = self.plugin.start_agent(wanted.interpreter, caller)
        self._first = wanted
        heartbeat = 0 if self.plugin.is_local else caller.context.silence_timeout / _BEATS_PER_TIMEOUT
        config = _config("login", caller.context, greeting, heartbeat)
        return AgentHandle(Link(stream, greeting, config, self.plugin.explain))

    def _start_behind(self, parent: AgentHandle, become: Become | None, last: LastCall, caller: Caller) -> AgentHandle:
        self._check_alive(parent, caller, last)
        context = caller.context
        interpreter = interpreter_of(context)
        if not context.python and self._first and interpreter == self._first.interpreter:
            interpreter = Interpreter(shlex.quote(parent.link.greeting.path), (), context.shell)  # discovered at login
        if become is None:
            stream = _tunnel(parent, [interpreter.command()], even_if_stale=True, login_shell=True)
            return _handle(parent, stream, _greeting(stream, interpreter, caller), "login", context)
        try:
            handshake, greeting = escalate(
                become,
                caller,
                become.protect(interpreter.script()),
                lambda command: _tunnel(parent, ["/bin/sh", "-c", command], even_if_stale=True, terminal=True),
                lambda handshake: handshake.greeting(interpreter),
            )
        except EndedError as ended:
            if ended.in_shell:
                raise python_failure(ended) from None
            raise become_failure(become, caller, ended) from None
        agent = _handle(parent, handshake.stream, greeting, "become", context)
        agent.needed_answer = handshake.needed_answer
        return agent

    def _start_forking(self, parent: AgentHandle, caller: Caller) -> AgentHandle:
        configured = "" if caller.context.python_places else caller.context.python
        interpreter = Interpreter(configured or shlex.quote(parent.link.greeting.path))
        is_same_python = parent.link.is_unused  # no task has had the chance to replace it
        stream = _tunnel(parent, ["/bin/sh", "-c", interpreter.script()], even_if_stale=False)
        if is_same_python:
            greeting = parent.link.greeting
            config = _config("forking", caller.context, greeting)
            return AgentHandle(Link(stream, greeting, config, agent_ended, has_greeted=False), parent)
        return _handle(parent, stream, _greeting(stream, interpreter, caller), "forking", caller.context)


def _trusted_seconds(link: Link) -> float:
    seconds = _TRUSTED_ROUND_TRIPS * (link.round_trip or 0)
    return max(_LEAST_TRUSTED_SECONDS, min(seconds, _MOST_TRUSTED_SECONDS))


def _kill_if_stuck(link: Link, ping: Exchange) -> None:
    """The calls of other tasks would keep a stuck agent open, and wait for it, for ever."""
    if not ping.ended.is_set():
        link.close(CallboardError("The agent was ended, since the call of another task had made it stop answering."))
        link.stream.kill()


def interpreter_of(context: PlayContext) -> Interpreter:
    if context.python_places:
        return Interpreter("", context.python_places, context.shell)
    return Interpreter(context.python, () if context.python else context.pythons, context.shell)


def _tunnel(
    parent: AgentHandle, argv: list[str], *, even_if_stale: bool, terminal: bool = False, login_shell: bool = False
) -> Stream:
    args = TunnelArgs(argv=argv, terminal=terminal, login_shell=login_shell)
    return parent.link.begin(encode_request(frames.TUNNEL, args, even_if_stale=even_if_stale))


def _greeting(stream: Stream, interpreter: Interpreter, caller: Caller) -> Greeting:
    try:
        return Handshake(stream, Prompter(caller)).greeting(interpreter)
    except EndedError as ended:
        raise python_failure(ended) from None


def _handle(parent: AgentHandle, stream: Stream, greeting: Greeting, role: Role, context: PlayContext) -> AgentHandle:
    link = Link(stream, greeting, _config(role, context, greeting), agent_ended)
    return AgentHandle(link, parent, context.become_user if role == "become" else None)


def _config(role: Role, context: PlayContext, greeting: Greeting, heartbeat: float = 0) -> AgentConfig:
    return AgentConfig(
        role=role,
        interpreter=greeting.path,
        heartbeat=heartbeat,
        remote_tmp=context.remote_tmp,
        reads_profile=role != "login" or context.shell != "/bin/sh",
    )
