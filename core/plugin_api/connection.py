"""A host as actions and modules see it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import IO, Any, Protocol

from msgspec import Struct

OnOutput = Callable[[str, bytes], None]  # "stdout" or "stderr", and a piece of it


class Bundle(Struct, frozen=True):
    """Code or data for the agent. It rides with the first call that needs it, once for each agent."""

    key: str  # names the content: equal keys are equal bundles
    sources: Mapping[str, str] | None = None  # importable there: module name to source; a package is "name.__init__"
    data: bytes = b""  # read there as `call.bundle(key)`


class Completed(Struct, frozen=True):
    rc: int
    stdout: bytes
    stderr: bytes


class Target(Protocol):
    """One host, as one user, for one task. Methods raise UnreachableError, CallboardError or CancelledError."""

    has_agent: bool  # if not, each call starts a Python of its own, and there is no live output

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
    ) -> object:
        """Run `module:function` in the agent, in one round trip, and return its JSON value.

        The value comes from the host, so its shape must be checked before use.
        The function takes a `core.agent.remote.call.Call`. `payload` travels with the request. `upload` is
        opened and streamed only if the function reads it. What the function sends back goes to `download`.
        An `isolated` call runs in a fork of a single-threaded process, after the function `warm` (which
        takes the same Call) has run in that process itself, where its imports last. With `warm`, the fork may serve
        later calls too, so the function must leave it as it was.
        """

    def connect(self) -> None:
        """Log in and become now, rather than at the first call."""

    def raw(self, command: str, *, executable: str | None = None, on_output: OnOutput | None = None) -> Completed:
        """Run a shell command, with become, on a host that need not have Python."""

    def log_in(self) -> None:
        """As `connect`, but reach the network device itself, and not the controller that runs its modules."""

    def interpreter(self) -> tuple[str, bool]:
        """The agent's Python, and whether it was discovered rather than configured."""

    def device_socket(self) -> AbstractContextManager[str | None]:
        """Meanwhile, modules reach the network device through this socket. None for any other host."""

    def retire_user(self, name: str) -> None:
        """End this user's become agents now. Idle ones end anyway before a call as another user."""
