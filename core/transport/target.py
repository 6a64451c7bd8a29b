"""One host as one task sees it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import IO, Protocol, TypeVar

from ..agent.link import NotRunError, encode_request, finish_call
from ..errors import CallboardError
from ..plugin_api.connection import Bundle, Completed, OnOutput
from ..runtime import display
from .agents import AgentHandle
from .plugins import Caller
from .pooled_connection import PooledConnection
from .raw import run_raw

T = TypeVar("T")

_MOST_RESTARTS = 8
# These fail while the user whom they name has a process, and a become agent is one.
_NEEDS_USER_GONE = re.compile(rb"userdel|usermod|deluser")


class ConnectionSource(Protocol):
    """What a target needs of the pool that made it."""

    def borrow(self, caller: Caller, *, raw: bool = False) -> AbstractContextManager[PooledConnection]: ...

    def connections(self) -> list[PooledConnection]: ...


class HostTarget:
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
        caller.cancellation.check()
        request = encode_request(function, args, payload, warm=warm)
        display.verbose(3, f"<{caller.context.address}> CALL {function}")

        def run(agent: AgentHandle) -> object:
            exchange = agent.link.begin(request, bundles)
            return finish_call(exchange, caller.cancellation, upload=upload, download=download, on_output=on_output)

        return self._with_agent(run, isolated=isolated, request=request)

    def raw(self, command: str, *, executable: str | None = None, on_output: OnOutput | None = None) -> Completed:
        if _NEEDS_USER_GONE.search(command.encode(errors="replace")):
            for connection in self._connections_of_host():
                connection.retire_users(lambda user: True)
        with self._pool.borrow(self._caller, raw=True) as connection:
            return run_raw(connection.plugin, self._caller, command, executable, on_output)

    def connect(self) -> None:
        """Log in and become now, so that any questions are asked now."""
        self._with_agent(lambda agent: None, isolated=False)

    def interpreter(self) -> tuple[str, bool]:
        if configured := self._caller.context.python:
            return configured, False
        if self._python is None:
            self.connect()
        return str(self._python), True

    def retire_user(self, name: str) -> None:
        for connection in self._connections_of_host():
            connection.retire_users(lambda user: user == name)

    def _with_agent(self, work: Callable[[AgentHandle], T], *, isolated: bool, request: bytes = b"") -> T:
        with self._pool.borrow(self._caller) as connection:
            unprivileged_users = connection.agents.become_users() - {"root"}
            if unprivileged_users and _NEEDS_USER_GONE.search(request):
                connection.retire_users(lambda user: True)
            for _ in range(_MOST_RESTARTS):
                try:
                    with connection.agent(self._caller, isolated=isolated) as agent:
                        self._python = agent.link.greeting.path
                        return work(agent)
                except NotRunError:
                    display.verbose(4, f"<{self._caller.context.address}> replacing an agent that is stale or gone")
        raise CallboardError(f"The agent was stale or gone {_MOST_RESTARTS} times before it could run the task.")

    def _connections_of_host(self) -> list[PooledConnection]:
        context = self._caller.context
        return [
            connection
            for connection in self._pool.connections()
            if connection.plugin.is_local
            or connection.plugin.context.host == context.host
            or connection.plugin.context.address == context.address
        ]
