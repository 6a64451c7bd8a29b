"""The ssh connection: one ssh for a host's agents, and a shared login for its raw commands."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import ClassVar, TypeVar

from ....core.agent.bootstrap import Greeting, Interpreter
from ....core.agent.link import NotRunError
from ....core.agent.remote import frames
from ....core.agent.stream import ENDINGS, Stream
from ....core.errors import CallboardError, UnreachableError
from ....core.plugin_api.play_context import PlayContext
from ....core.runtime import display
from ....core.settings import Settings
from ....core.transport.handshake import Handshake
from ....core.transport.options import ConfigOption
from ....core.transport.plugins import Caller, Connection
from ....core.transport.process import Process
from .askpass import askpass
from .command_line import OPTIONS, CommandLine, quoted_option
from .key_agent import identity_options
from .login import FAILED, SSH_FAILURE, Login, run_quietly, start_ssh, without_chatter

T = TypeVar("T")

_LOGGED_IN = b"callboard-logged-in"
# Only a POSIX shell prints "posix".
_NAME_THE_SHELL = 'echo "${callboard_unset-pos}ix"'
# The master died before it opened a session, and ssh's own way out, a login that may not ask, was refused.
_NO_SESSION = re.compile(r"(?!.*refused by peer).*Permission denied \(", re.DOTALL)
_TUNING = ("timeout", "retries", "use_tty", "verbosity")  # a task that changes these needs no new login

_forwarders: dict[str, Process] = {}  # by host, the login that holds the ports which the user forwards


class Ssh(Connection):
    options: ClassVar[Mapping[str, ConfigOption]] = OPTIONS

    def __init__(self, context: PlayContext, settings: Settings, directory: str) -> None:
        super().__init__(context, settings, directory)
        self._master: Process | None = None
        self._master_options: tuple[str, ...] = ()
        self._has_posix_shell: bool | None = None
        self._has_terminal = True  # all commands so far had one, so ssh's stderr is its own
        self._logging_in = threading.Lock()
        if "paramiko" in context.connection:
            display.warn(f"The connection '{context.connection}' uses the system's ssh, with the options of 'ssh'.")

    @classmethod
    def identity(cls, context: PlayContext, directory: str) -> Hashable:
        values = tuple(value for name, value in context.options.items() if name not in _TUNING)
        return context.host, cls, values

    def start_agent(self, interpreter: Interpreter, caller: Caller) -> tuple[Stream, Greeting]:
        line = CommandLine(caller.context)
        # A terminal would garble the frames, whatever the user's options say.
        argv = line.build_login(first=self._login_options(caller), last=("-T",), command=interpreter.command())
        return self._run_login(line, caller, argv, lambda handshake: handshake.greeting(interpreter))

    def start_command(self, command: str, caller: Caller, *, asks: bool) -> Stream:
        line = CommandLine(caller.context)
        while not self._logging_in.acquire(timeout=0.1):
            caller.cancellation.check()
        try:
            if self._master is None or self._master.ended.is_set():
                self._log_in(line, caller)
        finally:
            self._logging_in.release()
        first = (*self._master_options, "-o", "ControlMaster=no", "-o", "BatchMode=yes", "-e", "none")
        # The host's terminal copies the modes of ssh's stdin, which give raw output its familiar "\r\n".
        use_tty = caller.context.options["use_tty"]
        self._has_terminal &= use_tty
        argv = line.build(first=first, last=("-tt",) if use_tty else (), command=command)
        return start_ssh(argv, terminal_input=use_tty)

    def shell_command(self) -> list[str]:
        return CommandLine(self.context).build(last=("-t",))

    def needs_watcher(self, caller: Caller) -> bool:
        """The hang-up of a terminal ends a command. Without one, `raw` may be for a switch, or for csh."""
        if caller.context.options["use_tty"]:
            return False
        if caller.context.escalates:
            return True
        if self._has_posix_shell is None:
            self._has_posix_shell = b"posix" in self._output_of(_NAME_THE_SHELL, caller).split()
        return self._has_posix_shell

    def explain(self, rc: int, output: str) -> CallboardError:
        output = without_chatter(output)
        if rc == SSH_FAILURE or rc < 0:
            return UnreachableError(f"{FAILED}the connection was lost while the task was running. {output}".strip())
        return super().explain(rc, output)

    def check_command(self, rc: int, output: str) -> None:
        if rc == SSH_FAILURE and self._has_terminal and _NO_SESSION.match(output):
            raise NotRunError
        if rc == SSH_FAILURE or rc < 0:
            raise UnreachableError(FAILED + output)

    def reset(self) -> None:
        """A master that the user's own options keep would hand the old login to the next task."""
        try:
            line = CommandLine(self.context)
        except CallboardError:
            return
        run_quietly(line.build(first=("-O", "stop")))

    def close(self) -> list[Stream]:
        if self._master is None:
            return []
        self._master.kill()
        return [self._master]

    def _output_of(self, command: str, caller: Caller) -> bytes:
        """The end of it."""
        stream = self.start_command(command, caller, asks=False)
        stream.close_input()
        output = b""
        try:
            while True:
                kind, body = stream.read(caller.cancellation)
                if kind in ENDINGS:
                    return output
                if kind == frames.STDOUT:
                    output = (output + body)[-frames.CHUNK :]
        finally:
            stream.kill()

    def _log_in(self, line: CommandLine, caller: Caller) -> None:
        """Raw commands share a master, as under Ansible: the user's if one is running, else our own."""
        self._master = None
        self._master_options = ()
        if run_quietly(line.build(first=("-O", "check"))).returncode == 0:
            return
        path = quoted_option("ControlPath", os.path.join(askpass().directory, os.urandom(6).hex()))
        master = ("-o", "ControlMaster=yes", "-o", "ControlPersist=no")
        announce = ("-o", "PermitLocalCommand=yes", "-o", f"LocalCommand=echo {_LOGGED_IN.decode()}")
        first = (*path, *master, *announce, *self._login_options(caller))
        argv = line.build_login(first=first, last=("-N",))
        self._master, _ = self._run_login(line, caller, argv, _logged_in)
        self._master.ignore_output()
        self._master_options = (*path, "-o", "ClearAllForwardings=yes")

    def _login_options(self, caller: Caller) -> tuple[str, ...]:
        options = identity_options(caller.context) if "private_key" in caller.context.secrets else ()
        if _has_forwarder(caller.context.host):
            options += ("-o", "ExitOnForwardFailure=no")
        return options

    def _run_login(
        self, line: CommandLine, caller: Caller, argv: list[str], wait: Callable[[Handshake], T]
    ) -> tuple[Process, T]:
        process, result = Login(line, self.settings, caller).run(argv, wait)
        if not _has_forwarder(caller.context.host):
            _forwarders[caller.context.host] = process
        return process, result


def _has_forwarder(host: str) -> bool:
    return host in _forwarders and not _forwarders[host].ended.is_set()


def _logged_in(handshake: Handshake) -> bool:
    return handshake.until(lambda: True if _LOGGED_IN in handshake.stdout else None)
