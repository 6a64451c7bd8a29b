"""One login to one host, and the agents that run behind it.

ssh ── login agent ─┬─ its forking agent
                    ├─ sudo ── become agent ── its forking agent
                    └─ a newer login agent, once the first is stale or another Python is wanted
"""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from ..agent.bootstrap import Greeting, Interpreter
from ..agent.link import Link, NotRunError, encode_request
from ..agent.remote import frames
from ..agent.stream import Stream
from ..errors import CallboardError
from ..plugin_loader import become_loader
from .agents import AgentHandle, Agents
from .handshake import EndedError, Handshake, Prompter
from .plugins import Become, Caller, Connection, agent_ended

if TYPE_CHECKING:
    from ..plugin_api.play_context import PlayContext

_BEATS_PER_TIMEOUT = 6
_EXIT_SECONDS = 5.0


class Session:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.seats = Agents()
        self._login: tuple[Interpreter, str] | None = None  # what the first agent was started with

    @contextmanager
    def agent(self, caller: Caller, *, isolated: bool) -> Iterator[AgentHandle]:
        """The agent for this task. If it turns out to be stale or gone, NotRunError passes through and retires it."""
        context = caller.context
        login = (_interpreter(context), context.remote_tmp)
        with ExitStack() as taken:
            seat = self._take(taken, None, caller, partial(self._start_first, login))
            if context.escalates or seat.stale or login != self._login:
                become = become_loader.get(context.become_method)(context) if context.escalates else None
                key = (login, become and (become.wrap(""), context.secrets.get("become_pass")))
                seat = self._take(taken, key, caller, partial(self._start_behind, seat, become))
            try:
                if isolated:
                    seat = self._take(taken, seat, caller, partial(self._start_forking, seat))
                yield seat
            except NotRunError:
                self._set_aside(seat)
                raise

    def retire_users(self, which: Callable[[str], bool]) -> None:
        for seat in self.seats.retire(lambda seat: bool(seat.user and seat.user != "root" and which(seat.user))):
            if seat.user:
                seat.link.stream.ended.wait(_EXIT_SECONDS)

    def close(self) -> list[Stream]:
        """Returns the programs that are now on their way out."""
        return [seat.link.stream for seat in self.seats.close()] + self.connection.close()

    def _take(
        self, taken: ExitStack, key: object, caller: Caller, start: Callable[[Caller], AgentHandle]
    ) -> AgentHandle:
        seat = self.seats.take(key, caller, start)
        taken.callback(self.seats.leave, seat)
        return seat

    def _set_aside(self, seat: AgentHandle) -> None:
        """The first agent stays, as a relay, since a new login could ask for a code, or be refused by now."""
        if seat.parent is None and not seat.link.error and not self.connection.is_local:
            seat.stale = True
            self.seats.retire(lambda other: other.parent is seat and other.user is None and not other.calls)
        else:
            self.seats.retire(lambda other: other is seat)

    def _start_first(self, login: tuple[Interpreter, str], caller: Caller) -> AgentHandle:
        stream, greeting = self.connection.start_agent(login[0], caller)
        self._login = login
        heartbeat = 0 if self.connection.is_local else caller.context.silence_timeout / _BEATS_PER_TIMEOUT
        config = _config("login", caller.context, heartbeat)
        return AgentHandle(Link(stream, greeting, config, self.connection.explain))

    def _start_behind(self, parent: AgentHandle, become: Become | None, caller: Caller) -> AgentHandle:
        context = caller.context
        interpreter = _interpreter(context)
        if not context.python and self._login and interpreter == self._login[0]:
            interpreter = Interpreter(shlex.quote(parent.link.greeting.path), (), context.shell)  # discovered at login
        if become is None:
            stream = _tunnel(parent, [interpreter.command()], even_if_stale=True, login_shell=True)
            return _seat(parent, stream, _greeting(stream, interpreter, caller), "login", context)
        from .escalation import become_failure, escalate

        try:
            handshake, greeting = escalate(
                become,
                caller,
                interpreter.script(),
                lambda command: _tunnel(parent, ["/bin/sh", "-c", command], even_if_stale=True, terminal=True),
                lambda handshake: handshake.greeting(interpreter),
            )
        except EndedError as ended:
            raise python_failure(ended) if ended.in_shell else become_failure(become, caller, ended) from None
        return _seat(parent, handshake.stream, greeting, "become", context)

    def _start_forking(self, parent: AgentHandle, caller: Caller) -> AgentHandle:
        interpreter = Interpreter(caller.context.python or shlex.quote(parent.link.greeting.path))
        stream = _tunnel(parent, ["/bin/sh", "-c", interpreter.script()], even_if_stale=False)
        return _seat(parent, stream, _greeting(stream, interpreter, caller), "forking", caller.context)


def python_failure(ended: EndedError) -> CallboardError:
    how = "did not answer in time" if ended.rc is None else f"exited with {ended.rc}"
    return CallboardError(f"The Python interpreter failed to start: it {how}. {ended.said}".strip())


def _interpreter(context: PlayContext) -> Interpreter:
    return Interpreter(context.python, () if context.python else context.pythons, context.shell)


def _tunnel(parent: AgentHandle, argv: list[str], *, even_if_stale: bool, **args: bool) -> Stream:
    return parent.link.begin(encode_request(frames.TUNNEL, {"argv": argv, **args}, even_if_stale=even_if_stale))


def _greeting(stream: Stream, interpreter: Interpreter, caller: Caller) -> Greeting:
    try:
        return Handshake(stream, Prompter(caller)).greeting(interpreter)
    except EndedError as ended:
        raise python_failure(ended) from None


def _seat(parent: AgentHandle, stream: Stream, greeting: Greeting, role: str, context: PlayContext) -> AgentHandle:
    link = Link(stream, greeting, _config(role, context), agent_ended)
    return AgentHandle(link, parent, context.become_user if role == "become" else None)


def _config(role: str, context: PlayContext, heartbeat: float = 0) -> dict[str, object]:
    reads_profile = role != "login" or context.shell != "/bin/sh"
    return {"role": role, "heartbeat": heartbeat, "remote_tmp": context.remote_tmp, "reads_profile": reads_profile}
