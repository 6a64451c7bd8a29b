"""A target without an agent: each call starts a Python of its own, through a shell that reports only at the end."""

from __future__ import annotations

import base64
import io
import marshal
import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import IO, Protocol

from ..agent.bootstrap import Greeting, Interpreter, agent_message, find_greeting, noise_in
from ..agent.bundles import BytecodeBundle, encode_bundle, source_bundle
from ..agent.link import decode_failure, decode_result, encode_request
from ..agent.remote import frames
from ..agent.remote.messages import AgentConfig
from ..errors import CallboardError
from ..plugin_api.connection import Bundle, Completed, OnOutput
from ..runtime import display
from .handover import Upload
from .plugins import Caller
from .pooled_connection import interpreter_of

Pythons = dict[Interpreter, Greeting]  # what one host has said of each

_PACKAGE = "callboard_once"
_FRAME = re.compile(rb"callboard-frame:(\d{1,3}):([A-Za-z0-9+/]*={0,2})\.")
_INLINE_DOWNLOAD = 1 << 20


class Shell(Protocol):
    """One host as one task sees it. Commands run as the become user."""

    def connect(self) -> None:
        """Log in and become, so that any questions are asked now."""

    def run(self, command: str) -> Completed: ...

    def run_script(self, script: str, stdin: bytes) -> Completed:
        """Run a POSIX shell's line. Raises CallboardError if become fails."""

    def handed_over(self, content: Upload) -> AbstractContextManager[str]:
        """Meanwhile, the content is at this path, where the become user can read it."""

    @property
    def take_file(self) -> Callable[[str, IO[bytes]], None] | None:
        """What moves a file of the become user's from the host to the controller, if anything can."""


class AgentlessTarget:
    has_agent = False

    def __init__(self, shell: Shell, caller: Caller, pythons: Pythons) -> None:
        self._shell = shell
        self._caller = caller
        self._pythons = pythons
        self._interpreter = interpreter_of(caller.context)

    def call(
        self,
        function: str,
        args: Mapping[str, object],
        *,
        bundles: tuple[Bundle, ...] = (),
        payload: bytes = b"",
        upload: Upload | None = None,
        download: IO[bytes] | None = None,
        on_output: OnOutput | None = None,
        isolated: bool = False,
        warm: str | None = None,
    ) -> object:
        self._caller.cancellation.check()
        display.verbose(3, f"<{self._caller.context.address}> CALL {function}")
        request = encode_request(function, args, payload, warm=warm)
        self.connect()
        with ExitStack() as files:
            uploaded = files.enter_context(self._shell.handed_over(upload)) if upload else ""
            done = self._shell.run_script(self._interpreter.script(), self._message(bundles, request, uploaded))
        if greeting := find_greeting(done.stdout, self._interpreter):
            self._pythons[self._interpreter] = greeting
        return self._read(done, download or io.BytesIO())

    def raw(self, command: str, *, executable: str | None = None, on_output: OnOutput | None = None) -> Completed:
        if "\0" in command:
            raise CallboardError("A command cannot hold a NUL character.")
        return self._shell.run(f"{executable} -c {shlex.quote(command)}" if executable else command)

    def connect(self) -> None:
        self._shell.connect()

    def log_in(self) -> None:
        self.connect()

    def interpreter(self) -> tuple[str, bool]:
        if configured := self._caller.context.python:
            return configured, False
        if self._interpreter not in self._pythons:
            self.call(f"{_PACKAGE}.main:nothing", {})
        return self._pythons[self._interpreter].path, True

    def device_socket(self) -> AbstractContextManager[str | None]:
        return nullcontext()

    def retire_user(self, name: str) -> None:
        return

    def _message(self, bundles: tuple[Bundle, ...], request: bytes, uploaded: str) -> bytes:
        """The host's Python may have changed since it last spoke, so it gets only the bytecode that it checks."""
        last = self._pythons.get(self._interpreter)
        compiled = bool(last and last.runs_our_bytecode)
        encoded = [encode_bundle(each, compiled=compiled and isinstance(each, BytecodeBundle)) for each in bundles]
        remote_tmp = self._caller.context.remote_tmp
        config = AgentConfig(role="login", interpreter="", heartbeat=0, remote_tmp=remote_tmp, reads_profile=False)
        program = source_bundle(_PACKAGE, os.path.join(os.path.dirname(__file__), "remote"))
        inline_limit = _INLINE_DOWNLOAD if self._shell.take_file else sys.maxsize
        start = agent_message(Greeting("", runs_our_bytecode=False), config, program)
        return start + marshal.dumps((encoded, request, uploaded, inline_limit), 4)

    def _read(self, done: Completed, download: IO[bytes]) -> object:
        for frame in _FRAME.finditer(done.stdout):
            try:
                body = base64.b64decode(frame[2])
            except ValueError:
                raise CallboardError("The host sent malformed data.") from None
            match int(frame[1]):
                case frames.DOWNLOAD:
                    download.write(body)
                case frames.SPOOLED if take_file := self._shell.take_file:
                    take_file(os.fsdecode(body), download)
                case frames.RESULT if self._interpreter in self._pythons:
                    return decode_result(body)
                case frames.FAILURE:
                    raise decode_failure(body)
        said = noise_in(done.stderr) or noise_in(_FRAME.sub(b"", done.stdout))
        raise CallboardError(f"The host's Python gave no result, and its command exited with {done.rc}. {said}".strip())
