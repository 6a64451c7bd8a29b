"""A fork that kills its agent if that outlives its link.

An agent in one long C call, such as a regular expression, runs no other thread and no signal handler. Behind sudo, the
agent that started it has no right to kill it.
"""

from __future__ import annotations

import os
import select
import signal
import time
from contextlib import suppress

from .agent import Agent

_GRACE_SECONDS = 3.0
_HUNG_UP = select.POLLHUP | getattr(select, "POLLRDHUP", 0)


def start(agent: Agent) -> int:
    """Call it while there is one thread. Returns its pid."""
    parent = os.getpid()
    pid = os.fork()
    if pid == 0:
        try:
            _watch(agent, parent)
        finally:
            os._exit(0)
    return pid


def dismiss(pid: int) -> None:
    with suppress(OSError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _watch(agent: Agent, parent: int) -> None:
    os.close(agent.output)
    poll = select.poll()
    poll.register(agent.input, _HUNG_UP)
    if not any(events & _HUNG_UP for _, events in poll.poll()):
        return
    deadline = time.monotonic() + _GRACE_SECONDS
    while os.getppid() == parent:
        if time.monotonic() > deadline:
            os.kill(parent, signal.SIGKILL)
        time.sleep(0.02)
    agent.scratch.remove()
