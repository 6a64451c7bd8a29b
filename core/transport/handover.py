"""Keeps the content of files out of sudo's I/O log.

With `log_input`, sudo records all that reaches a become agent. Requests belong in that log, as module arguments are
under Ansible. Content does not: it goes to the login agent, and the become agent is told only where to read it.
"""

from __future__ import annotations

import io
import os
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from ..agent.link import NotRunError, encode_request, finish_call
from ..errors import CallboardError, UnreachableError
from ..runtime.cancellation import Cancellation
from .agents import AgentHandle

Upload = Callable[[], IO[bytes]]

REMOTE = "callboard_agent.handover"


def may_be_recorded(agent: AgentHandle) -> bool:
    return any(each.user and not each.link.greeting.has_direct_input for each in agent.lineage())


class Handover:
    """For one call. Each of its contents is replaced by the path of a file, which lasts until `close`."""

    def __init__(self, agent: AgentHandle, cancellation: Cancellation) -> None:
        self._link = agent.lineage()[-1].link
        self._cancellation = cancellation
        self._paths: list[str] = []

    def payload(self, payload: bytes) -> bytes:
        return self._store(payload, None) if payload else b""

    def upload(self, upload: Upload) -> Upload:
        """As ever, it is sent only if the call asks for it."""

        def open_path() -> IO[bytes]:
            try:
                return io.BytesIO(self._store(b"", upload))
            except NotRunError:  # but the call that asked has started
                raise UnreachableError("The connection was lost while the task was running.") from None

        return open_path

    def close(self) -> None:
        for path in self._paths:
            with suppress(NotRunError, CallboardError):  # the agent removes what is left when it ends
                request = encode_request(f"{REMOTE}:discard", {"path": path}, even_if_stale=True)
                finish_call(self._link.begin(request), self._cancellation)

    def _store(self, payload: bytes, upload: Upload | None) -> bytes:
        request = encode_request(f"{REMOTE}:store", {}, payload, even_if_stale=True)
        path = str(finish_call(self._link.begin(request), self._cancellation, upload=upload))
        self._paths.append(path)
        return os.fsencode(path)
