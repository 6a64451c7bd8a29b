"""Runs a module in a child process and collects what it prints, however it ends."""

from __future__ import annotations

import json
import os
import signal
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Callable

from .process import run_and_exit
from .results import hide, read_result

if TYPE_CHECKING:
    from ....core.agent.remote.call import Call
    from ....core.agent.remote.processes import pump
else:
    from callboard_agent.processes import pump

OUTPUT_LIMIT = 64 * 1024 * 1024
_PIPES = ("secrets", "live_stdout", "live_stderr", "stdout", "stderr")
_READ_SIZE = 1 << 16
_QUIET_SECONDS = 0.2  # how long a daemon that keeps the module's pipes open can delay its result


class _TooMuchOutput(Exception):
    pass


def supervise(call: Call, environment: dict[str, str], body: Callable[[dict[str, int]], None]) -> dict[str, Any]:
    """Call `body` in a child that looks like a new process. It is given the pipes for what is sent live.

    The module's no_log values go to the call's download, as lines of JSON.
    """
    reading: dict[str, int] = {}
    writing: dict[str, int] = {}
    for name in _PIPES:
        reading[name], writing[name] = os.pipe()
    pid = os.fork()
    if pid == 0:
        run_and_exit(writing, environment, body)
    for descriptor in writing.values():
        os.close(descriptor)
    child = _Child(pid)
    output = _Output(call, reading)
    try:
        status = pump(child, output.sinks, output.check_size, quiet_seconds=_QUIET_SECONDS)
        output.check_size()
    except _TooMuchOutput:
        child.kill()
        return {"failed": True, "msg": f"The module printed more than the limit of {OUTPUT_LIMIT >> 20} MiB."}
    finally:
        for descriptor in reading.values():
            os.close(descriptor)
    already_sent = len(output.secrets)
    result = read_result(bytes(output.stdout), bytes(output.stderr), status, output.secrets)
    if call.args.get("keep_stderr") and output.stderr:  # an async job's result does, in Ansible
        result["stderr"] = hide(output.stderr.decode(errors="replace"), output.secrets)
    if len(output.secrets) > already_sent:
        call.send(json.dumps(output.secrets).encode() + b"\n")
    return result


class _Child:
    """A fork, with the methods of a `Popen`. Its exit status is as a shell gives it."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._status: int | None = None

    def poll(self) -> int | None:
        if self._status is None:
            ended, status = os.waitpid(self._pid, os.WNOHANG)
            if ended:
                self._status = _shell_status(status)
        return self._status

    def wait(self) -> int:
        if self._status is None:
            self._status = _shell_status(os.waitpid(self._pid, 0)[1])
        return self._status

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self._pid, signal.SIGKILL)
            self.wait()


def _shell_status(status: int) -> int:
    return 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


class _Output:
    """Keeps what the module prints, and passes on its secrets and its commands' output."""

    def __init__(self, call: Call, pipes: dict[str, int]) -> None:
        self.stdout = bytearray()
        self.stderr = bytearray()
        self.secrets: list[str] = []
        self.sinks: dict[int, Callable[[bytes], None]] = {
            pipes["secrets"]: self._add_secrets,
            pipes["live_stdout"]: partial(self._show, "stdout"),
            pipes["live_stderr"]: partial(self._show, "stderr"),
            pipes["stdout"]: self.stdout.extend,
            pipes["stderr"]: self.stderr.extend,
        }
        self._call = call
        self._secrets_pipe = pipes["secrets"]
        self._unsent_secrets = bytearray()
        os.set_blocking(self._secrets_pipe, False)

    def check_size(self) -> None:
        if len(self.stdout) + len(self.stderr) + len(self._unsent_secrets) > OUTPUT_LIMIT:
            raise _TooMuchOutput

    def _show(self, stream: str, data: bytes) -> None:
        # A secret must reach the controller before any output that holds it.
        with suppress(BlockingIOError):
            while secrets := os.read(self._secrets_pipe, _READ_SIZE):
                self._add_secrets(secrets)
        self._call.emit(stream, data)

    def _add_secrets(self, data: bytes) -> None:
        self._unsent_secrets += data
        if b"\n" not in data:
            return
        lines, _, self._unsent_secrets = self._unsent_secrets.rpartition(b"\n")
        for line in lines.splitlines():
            self.secrets.extend(json.loads(line))
        self._call.send(bytes(lines) + b"\n")
