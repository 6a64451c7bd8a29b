"""sudoers' `command_timeout` limits one task under Ansible, and would limit a become agent's whole life here.

Where there is such a limit, each task gets a new agent. Nothing tells a command of its limit, so sudo is asked.
"""

from __future__ import annotations

import time

from ..agent.link import encode_request
from ..agent.remote import frames
from ..agent.remote.messages import TunnelArgs
from ..agent.stream import ENDINGS, QUIET
from .agents import AgentHandle
from .plugins import Become, Caller

_YOUNG_SECONDS = 1.0  # a task may lose this much of its time, as it does to Ansible's own start
_LISTING_SECONDS = 10.0
_LONGEST_LISTING = 1 << 20


class BecomeTimeLimit:
    """Of one connection."""

    def __init__(self) -> None:
        self.exists = False
        self._root: AgentHandle | None = None

    def is_too_old(self, agent: AgentHandle, become: Become, caller: Caller) -> bool:
        """Whether the task that is about to make a call needs a new agent. One that is under way keeps its own."""
        if agent.is_root and become.policy_command(as_root=True):
            self._root = agent
        if caller.credentials.host in agent.tasks or time.monotonic() - agent.started < _YOUNG_SECONDS:
            return False
        if not self.exists and not agent.time_limit_checked and (asker := self._asker(agent)):
            command = become.policy_command(as_root=asker.is_root)
            if command and become.limits_time(_output(asker, command, caller)):
                self.exists = True
            agent.time_limit_checked = True
        return self.exists

    def _asker(self, agent: AgentHandle) -> AgentHandle | None:
        """One that needs no password. To give it again would be a second attempt, and might need a second code."""
        if self._root and not self._root.retired:
            return self._root
        return None if agent.needed_answer else agent.parent


def _output(agent: AgentHandle, command: str, caller: Caller) -> str:
    args = TunnelArgs(argv=["/bin/sh", "-c", command], terminal=True, login_shell=False)
    exchange = agent.link.begin(encode_request(frames.TUNNEL, args, even_if_stale=True))
    output = b""
    try:
        while len(output) < _LONGEST_LISTING:
            kind, body = exchange.read(caller.cancellation, _LISTING_SECONDS)
            if kind in (*ENDINGS, QUIET):
                break
            output += body
    finally:
        exchange.kill()
    return output.decode(errors="replace")
