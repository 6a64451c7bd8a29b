"""This machine. Commands start in the playbook's directory, as in Ansible."""

from __future__ import annotations

import os
from collections.abc import Hashable

from ...core.agent.bootstrap import Greeting, Interpreter
from ...core.agent.stream import Stream
from ...core.errors import CallboardError
from ...core.plugin_api.play_context import PlayContext
from ...core.transport.handshake import EndedError, Handshake, Prompter, python_failure
from ...core.transport.plugins import Caller, Connection
from ...core.transport.process import Process


class Local(Connection):
    is_local = True

    @classmethod
    def identity(cls, context: PlayContext, directory: str) -> Hashable:
        places = context.python_places or context.pythons
        return cls, directory, context.python, places, context.shell, context.remote_tmp

    def start_agent(self, interpreter: Interpreter, caller: Caller) -> tuple[Stream, Greeting]:
        process = self._start("/bin/sh", interpreter.command(), ends_with_input=True)
        try:
            return process, Handshake(process, Prompter(caller)).greeting(interpreter)
        except EndedError as ended:
            raise python_failure(ended) from None

    def start_command(self, command: str, caller: Caller, *, asks: bool) -> Stream:
        return self._start(self.settings.executable, command, terminal=asks)

    def shell_command(self) -> list[str]:
        return [os.environ.get("SHELL") or "/bin/sh"]

    def needs_watcher(self, caller: Caller) -> bool:
        return caller.context.escalates  # we may not signal another user's processes

    def _start(self, shell: str, command: str, *, terminal: bool = False, ends_with_input: bool = False) -> Process:
        directory = self.directory if os.path.isdir(self.directory) else None
        try:
            return Process([shell, "-c", command], cwd=directory, terminal=terminal, ends_with_input=ends_with_input)
        except OSError as error:
            raise CallboardError(f"Could not start {shell}: {error.strerror}.") from None
