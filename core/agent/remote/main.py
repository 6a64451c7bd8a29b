"""An agent's life: take over the link, serve calls until it closes, and leave nothing behind."""

from __future__ import annotations

import os
import signal

from . import frames
from .agent import ENDING_SIGNALS, Agent, Terminated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from .forking import ForkingServer
    from .importer import BundleImporter
    from .messages import AgentConfig
    from .threaded import ThreadedServer


def take_over(importer: BundleImporter, config: AgentConfig) -> Agent:
    """From now on, only the agent has the link."""
    _restore_environment()
    _restore_locale()
    _enter_usable_directory()
    agent = Agent(importer, config)
    # A stray print must not land among the frames, and a daemon must not hold the link open.
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    os.close(nothing)
    return agent


def main(importer: BundleImporter, config: AgentConfig) -> None:
    agent = take_over(importer, config)
    frames.write_all(agent.output, frames.pack(frames.HELLO, 0, os.fsencode(f"{_machine()}\0{os.getcwd()}")))
    server = _make_server(agent)
    try:
        try:
            _on_ending_signals(_terminate)
            server.serve()
        finally:
            _on_ending_signals(lambda *_: None)
    finally:
        try:
            server.stop()
            agent.scratch.remove()
            agent.handover.remove()
        finally:
            os._exit(0)


def _machine() -> str:
    """The same for all agents that can see each other's processes, by whatever name their hosts go."""
    try:
        with open("/proc/sys/kernel/random/boot_id", "rb") as file:
            return file.read().hex() + os.readlink("/proc/self/ns/pid")
    except OSError:
        return os.uname().nodename or "unnamed"


def _make_server(agent: Agent) -> ForkingServer | ThreadedServer:
    """Each agent imports only its own server, which shortens its start."""
    if agent.config["role"] == "forking":
        from .forking import ForkingServer

        return ForkingServer(agent)
    from .threaded import ThreadedServer

    return ThreadedServer(agent)


def _on_ending_signals(handler: Callable[[int, object], None]) -> None:
    for number in ENDING_SIGNALS:
        signal.signal(number, handler)


def _terminate(number: int, frame: object) -> None:
    _on_ending_signals(lambda *_: None)
    raise Terminated


def _restore_environment() -> None:
    os.environ.pop("PYTHONUTF8", None)
    if original := os.environ.pop("CALLBOARD_PYTHONUTF8", None):
        os.environ["PYTHONUTF8"] = original


def _restore_locale() -> None:
    """Python sets LC_CTYPE in a plain locale, which would then override a task's LANG. Linux knows what it was."""
    if "LC_CTYPE" not in os.environ:
        return
    try:
        with open("/proc/self/environ", "rb") as file:
            entries = file.read().split(b"\0")
    except OSError:
        return
    del os.environ["LC_CTYPE"]
    for name, _, value in (entry.partition(b"=") for entry in entries):
        if name == b"LC_CTYPE":
            os.environb[name] = value


def _enter_usable_directory() -> None:
    """After become, the working directory is the login user's, which this user may not be able to read."""
    try:
        if os.access(os.getcwd(), os.R_OK | os.X_OK):
            return
    except OSError:
        pass
    for directory in (os.path.expanduser("~"), "/tmp", "/"):
        if os.path.isdir(directory) and os.access(directory, os.R_OK | os.X_OK):
            os.chdir(directory)
            return
