"""An agent's life: take over the link, serve calls until it closes, and leave nothing behind."""

from __future__ import annotations

import os
import signal

from .freshness import Freshness
from .scratch import Scratch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .forking import ForkingServer
    from .importer import BundleImporter
    from .threaded import ThreadedServer

ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)


class Agent:
    """What all calls of one agent share."""

    def __init__(self, importer: BundleImporter, config: dict[str, Any]) -> None:
        self.importer = importer
        self.config = config
        self.input = os.dup(0)
        self.output = os.dup(1)
        self.scratch = Scratch(config["remote_tmp"])
        self.freshness = Freshness(config["role"], config["interpreter"], config["reads_profile"])


class Terminated(BaseException):
    pass


def main(importer: BundleImporter, config: dict[str, Any]) -> None:
    _restore_environment()
    _enter_usable_folder()
    agent = Agent(importer, config)
    # A stray print must not land among the frames, and a daemon must not hold the link open.
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    os.close(nothing)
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
        finally:
            os._exit(0)


def _make_server(agent: Agent) -> ForkingServer | ThreadedServer:
    if agent.config["role"] == "forking":
        from .forking import ForkingServer

        return ForkingServer(agent)
    from .threaded import ThreadedServer

    return ThreadedServer(agent)


def _on_ending_signals(handler: Any) -> None:
    for number in ENDING_SIGNALS:
        signal.signal(number, handler)


def _terminate(number: int, frame: object) -> None:
    _on_ending_signals(lambda *_: None)
    raise Terminated


def _restore_environment() -> None:
    os.environ.pop("PYTHONUTF8", None)
    if original := os.environ.pop("CALLBOARD_PYTHONUTF8", None):
        os.environ["PYTHONUTF8"] = original


def _enter_usable_folder() -> None:
    """After become, the working directory is the login user's, which this user may not be able to read."""
    try:
        if os.access(os.getcwd(), os.R_OK | os.X_OK):
            return
    except OSError:
        pass
    for folder in (os.path.expanduser("~"), "/tmp", "/"):
        if os.path.isdir(folder) and os.access(folder, os.R_OK | os.X_OK):
            os.chdir(folder)
            return
