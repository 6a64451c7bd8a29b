"""One host as one task sees it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from typing import IO, Protocol, TypeVar

from ..agent.link import NotRunError, encode_request, finish_call
from ..errors import CallboardError, UnreachableError
from ..plugin_api.connection import Bundle, Completed, OnOutput
from ..runtime import display, rehearsal
from .agents import AgentHandle
from .handover import Handover, Upload, may_be_recorded
from .idle_agents import IdleAgents
from .plugins import Caller
from .pooled_connection import LastCall, PooledConnection
from .raw import run_raw

T = TypeVar("T")

_MOST_RESTARTS = 8


class ConnectionSource(Protocol):
    """What a target needs of the pool that made it."""

    idle_agents: IdleAgents
    last_calls: dict[str, LastCall]

    def end_task(self, host: str) -> None: ...

    def borrow(self, caller: Caller, *, raw: bool = False) -> AbstractContextManager[PooledConnection]: ...

    def connections(self) -> list[PooledConnection]: ...


class HostTarget:
    has_agent = True

    def __init__(self, pool: ConnectionSource, caller: Caller) -> None:
        self._pool = pool
        self._caller = caller
        self._python: str | None = None

    def call(
        self,
        function: str,
        args: Mapping[str, object],
        *,
        bundles: tuple[Bundle, ...] = (),
        payload: bytes = b"",
        upload: Callable[[], IO[bytes]] | None = None,
        download: IO[bytes] | None = None,
        on_output: OnOutput | None = None,
        isolated: bool = False,
        warm: str | None = None,
    ) -> object:
        caller = self._caller
        rehearsal.refuse()
        caller.cancellation.check()
        display.verbose(3, f"<{caller.context.address}> CALL {function}")

        def send(connection: PooledConnection, agent: AgentHandle, request: bytes, upload: Upload | None) -> object:
            exchange = agent.link.begin(request, bundles)
            try:
                return finish_call(exchange, caller.cancellation, upload=upload, download=download, on_output=on_output)
            except BaseException:
                if not exchange.is_over:
                    connection.give_up(agent)
                raise

        def run(connection: PooledConnection, agent: AgentHandle) -> object:
            if not ((payload or upload) and may_be_recorded(agent)):
                return send(connection, agent, encode_request(function, args, payload, warm=warm), upload)
            with closing(Handover(agent, caller.cancellation)) as handover:
                request = encode_request(function, args, handover.payload(payload), warm=warm, handed_over=True)
                return send(connection, agent, request, handover.upload(upload) if upload else None)

        return self._with_agent(run, isolated=isolated)

    def raw(self, command: str, *, executable: str | None = None, on_output: OnOutput | None = None) -> Completed:
        if self._pool.idle_agents:
            self._pool.idle_agents.end_before(self._caller, None)
        with self._pool.borrow(self._caller, raw=True) as connection, self._as_last_call(None):
            for _ in range(_MOST_RESTARTS):
                with suppress(NotRunError):
                    return run_raw(connection.plugin, self._caller, command, executable, on_output)
        raise UnreachableError(f"The login was lost {_MOST_RESTARTS} times before it could run the command.")

    def connect(self) -> None:
        """Log in and become now, so that any questions are asked now."""
        self._with_agent(lambda connection, agent: None, isolated=False)

    def log_in(self) -> None:
        self.connect()

    def interpreter(self) -> tuple[str, bool]:
        if configured := self._caller.context.python:
            return configured, False
        if self._python is None:
            self.connect()
        return str(self._python), True

    def device_socket(self) -> AbstractContextManager[str | None]:
        return nullcontext()

    def retire_user(self, name: str) -> None:
        for connection in self._connections_of_host():
            connection.retire_user(name)

    def _with_agent(self, work: Callable[[PooledConnection, AgentHandle], T], *, isolated: bool) -> T:
        caller = self._caller
        last = self._pool.last_calls.get(caller.credentials.host, LastCall())
        with self._pool.borrow(caller) as connection:
            for _ in range(_MOST_RESTARTS):
                try:
                    with connection.agent(caller, last, isolated=isolated) as agent, self._as_last_call(agent):
                        self._python = agent.link.greeting.path
                        return work(connection, agent)
                except NotRunError:
                    display.verbose(4, f"<{caller.context.address}> replacing an agent that is stale or gone")
        raise CallboardError(f"The agent was stale or gone {_MOST_RESTARTS} times before it could run the task.")

    @contextmanager
    def _as_last_call(self, agent: AgentHandle | None) -> Iterator[None]:
        host = self._caller.credentials.host
        try:
            yield
        finally:
            self._pool.end_task(host)
            self._pool.last_calls[host] = LastCall(agent, time.monotonic())
            for each in agent.lineage() if agent else ():
                each.tasks.add(host)

    def _connections_of_host(self) -> list[PooledConnection]:
        context = self._caller.context
        return [
            connection
            for connection in self._pool.connections()
            if connection.plugin.is_local
            or connection.plugin.context.host == context.host
            or connection.plugin.context.address == context.address
        ]
