"""How an agent starts: a shell line finds Python, Python greets us, and we send it the agent."""

from __future__ import annotations

import marshal
import os
import re
import shlex
import sys
from typing import Any

from msgspec import Struct

from ..errors import CallboardError
from ..plugin_api.connection import Bundle
from .bundles import modules_of, source_bundle
from .remote.frames import PIPE_MARK
from .remote.messages import AgentConfig

# It is written in two halves, so that a message which quotes the command line is not taken for it.
_MARK = b"callboard-agent:"
_SAY = 'echo callboard-"agent:"'
SHELL_STARTED = _MARK + b"shell"
SAY_SHELL_STARTED = _SAY + "shell"
_GREETING = re.compile(re.escape(_MARK) + rb"(?:missing|python (\d{1,10}) (\S{1,40}) ([^\r\n]{0,4096}))\r?\n")
_DIRECT_INPUT = _MARK + b"direct"
_OLDEST_PYTHON = 0x03080000

# Commands and paths reach the system as UTF-8 in any locale, as under Ansible. The agent puts the variable back.
_USE_UTF8 = 'export CALLBOARD_PYTHONUTF8="$PYTHONUTF8" PYTHONUTF8=1'
# pyenv and its like keep a shim for every version, whether it is selected or not.
_FIND = 'command -v "$p" >/dev/null && p=$(command -v "$p") && case $p in */shims/*) "$p" -V >/dev/null 2>&1;; esac'

# One line without backslashes, single quotes or "!", since any login shell may read it. Python 2 can greet too.
_PYTHON = ";".join(
    [
        "import sys,marshal,posix",
        f'posix.fstat(0).st_mode&{PIPE_MARK} and sys.stdout.write("callboard-"+"agent:direct")',
        'print("callboard-"+"agent:python %d %s %s"%(sys.hexversion,'
        'getattr(getattr(sys,"implementation",0),"cache_tag",0),sys.argv.pop()))',
        "sys.stdout.flush()",
        "import _io",
        'r=_io.BufferedReader(_io.FileIO(0,"r",False),1).read',
        "c,a=marshal.loads(r(int(r(8))))",
        "exec(marshal.loads(c) if type(c) is bytes else c)",
        "start(*a)",
    ]
)


class NoPythonError(CallboardError):
    """The host was reached, but has no Python that the agent can run on."""

    def as_result(self) -> dict[str, Any]:
        return {"failed": True, "changed": False, "msg": str(self), "rc": 127}


class Interpreter(Struct, frozen=True):
    """Which Python to start: the configured command, or else the first of the candidates that exists."""

    configured: str = ""
    candidates: tuple[str, ...] = ()
    shell: str = "/bin/sh"  # shell text, such as "/bin/bash -l"

    def command(self) -> str:
        """A line that any shell can run."""
        return f"exec {self.shell} -c {shlex.quote(self.script())}"

    def script(self) -> str:
        """A POSIX shell line that replaces itself with that Python."""
        start = f"-c {shlex.quote(_PYTHON)}"
        if self.configured:
            try:
                words = [_shell_word(word) for word in shlex.split(self.configured)]
            except ValueError as error:
                raise CallboardError(f"The Python interpreter '{self.configured}' is malformed: {error}.") from None
            launch = f"command -v {words[0]} >/dev/null && exec {' '.join(words)} {start} {words[-1]}"
        else:
            names = " ".join(map(_shell_word, self.candidates))
            launch = f'for p in {names}; do {_FIND} && exec "$p" {start} "$p"; done'
        return f"{SAY_SHELL_STARTED}; {_USE_UTF8}; {launch}; {_SAY}missing"

    def not_found(self) -> NoPythonError:
        if self.configured:
            return NoPythonError(f"The module interpreter '{self.configured}' was not found.")
        return NoPythonError(
            f"No Python interpreter was found on the host (tried {', '.join(self.candidates)}).",
            hint="Set ansible_python_interpreter, or install Python 3.8+ with a raw task.",
        )


class Greeting(Struct, frozen=True):
    path: str
    runs_our_bytecode: bool
    has_direct_input: bool = False  # it reads its tunnel's own pipe, so sudo is not relaying and recording that


def find_greeting(output: bytes | bytearray, interpreter: Interpreter) -> Greeting | None:
    """Look past banners and the noise of start-up files. Raises if the host says that it has no fit Python."""
    match = _GREETING.search(output)
    if match is None:
        return None
    if match[1] is None:
        raise interpreter.not_found()
    version = int(match[1])
    cache_tag = match[2].decode(errors="replace")
    path = match[3].decode(errors="replace")
    if version < _OLDEST_PYTHON:
        major = version >> 24
        minor = (version >> 16) & 0xFF
        raise NoPythonError(
            f"{path} on the host is Python {major}.{minor}, and modules need 3.8 or newer.",
            hint="Set ansible_python_interpreter, or install a newer Python with a raw task.",
        )
    both_final = _is_final_release(version) and _is_final_release(sys.hexversion)
    runs_our_bytecode = both_final and cache_tag == sys.implementation.cache_tag
    return Greeting(path, runs_our_bytecode, has_direct_input=output.endswith(_DIRECT_INPUT, 0, match.start()))


def after_greeting(output: bytes) -> bytes | None:
    match = _GREETING.search(output)
    return output[match.end() :] if match else None


def _is_final_release(hexversion: int) -> bool:
    """Until then, a version's bytecode may change while its cache tag stays the same."""
    return hexversion & 0xF0 == 0xF0


def noise_in(output: bytes | bytearray) -> str:
    """What was said before the agent started, fit for an error message."""
    return bytes(output).replace(SHELL_STARTED, b"")[-2000:].decode(errors="replace").strip()


def agent_message(greeting: Greeting, config: AgentConfig, program: Bundle | None = None) -> bytes:
    """The module `main` of `program` runs in place of the agent's own."""
    bundle = source_bundle("callboard_agent", os.path.join(os.path.dirname(__file__), "remote"))
    modules = modules_of(bundle, compiled=greeting.runs_our_bytecode)
    first = modules.pop("callboard_agent.importer")
    arguments: tuple[Any, ...] = (modules, config)  # of the importer's `start`
    if program:
        modules |= modules_of(program, compiled=greeting.runs_our_bytecode)
        arguments = (modules, config, program.key.partition("@")[0])
    message = marshal.dumps((first, arguments), 4)
    return b"%8d" % len(message) + message


def _shell_word(word: str) -> str:
    if word.startswith("~/"):
        return '"$HOME"' + shlex.quote(word[1:])
    return shlex.quote(word)
