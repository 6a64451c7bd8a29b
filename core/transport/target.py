"""One host as one task sees it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import IO, TYPE_CHECKING, Any

from ..agent.link import NotRunError, encode_request, finish_call
from ..errors import CallboardError
from ..plugin_api.connection import Bundle, Completed, OnOutput
from ..runtime import display
from .agents import AgentHandle
from .plugins import Caller
from .session import Session

if TYPE_CHECKING:
    from .pool import ConnectionPool

_MOST_RESTARTS = 8
# These fail while the user whom they name has a process, and a become agent is one.
_NEEDS_USER_GONE = re.compile(rb"userdel|usermod|deluser")


class HostTarget:
    def __init__(self, pool: ConnectionPool, caller: Caller) -> None:
        self._pool = pool
        self._caller = caller
        self._python: str | None = None

    def call(
        self,
        function: str,
        args: Mapping[str, Any],
        *,
        bundles: tuple[Bundle, ...] = (),
        payload: bytes = b"",
        upload: Callable[[], IO[bytes]] | None = None,
        download: IO[bytes] | None = None,
        on_output: OnOutput | None = None,
        isolated: bool = False,
        warm: str | None = None,
    ) -> Any:
        caller = self._caller
        caller.cancellation.check()
        request = encode_request(function, args, payload, warm=warm)
        display.verbose(3, f"<{caller.context.address}> CALL {function}")

        def run(seat: AgentHandle) -> Any:
            return finish_call(seat.link.begin(request, bundles), caller.cancellation, upload, download, on_output)

        return self._with_agent(run, isolated=isolated, request=request)

    def raw(self, command: str, *, executable: str | None = None, on_output: OnOutput | None = None) -> Completed:
        from .raw import run_raw

        if _NEEDS_USER_GONE.search(command.encode(errors="replace")):
            for session in self._sessions_of_host():
                session.retire_users(lambda user: True)
        with self._pool.session(self._caller, raw=True) as session:
            return run_raw(session.connection, self._caller, command, executable, on_output)

    def connect(self) -> None:
        """Log in and become now, so that any questions are asked now."""
        self._with_agent(lambda seat: None, isolated=False)

    def interpreter(self) -> tuple[str, bool]:
        if configured := self._caller.context.python:
            return configured, False
        if self._python is None:
            self.connect()
        return str(self._python), True

    def retire_user(self, name: str) -> None:
        for session in self._sessions_of_host():
            session.retire_users(lambda user: user == name)

    def _with_agent(self, work: Callable[[AgentHandle], Any], *, isolated: bool, request: bytes = b"") -> Any:
        with self._pool.session(self._caller) as session:
            if session.seats.become_users() - {"root"} and _NEEDS_USER_GONE.search(request):
                session.retire_users(lambda user: True)
            for _ in range(_MOST_RESTARTS):
                try:
                    with session.agent(self._caller, isolated=isolated) as seat:
                        self._python = seat.link.greeting.path
                        return work(seat)
                except NotRunError:
                    display.verbose(4, f"<{self._caller.context.address}> replacing an agent that is stale or gone")
        raise CallboardError(f"The agent was stale or gone {_MOST_RESTARTS} times before it could run the task.")

    def _sessions_of_host(self) -> list[Session]:
        context = self._caller.context
        return [
            session
            for session in self._pool.sessions()
            if session.connection.is_local
            or session.connection.context.host == context.host
            or session.connection.context.address == context.address
        ]
