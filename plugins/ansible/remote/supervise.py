"""Runs a module in a child process and collects what it prints, however it ends."""

from __future__ import annotations

import atexit
import gc
import json
import os
import select
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Callable, NoReturn

from .results import hide, read_result

if TYPE_CHECKING:
    from ....core.agent.remote.call import Call

OUTPUT_LIMIT = 64 * 1024 * 1024
# In the order in which they are read: a secret must reach the controller before any output that holds it.
_PIPES = ("secrets", "live_stdout", "live_stderr", "stdout", "stderr")
_CHUNK = 1 << 20
_POLL_MILLISECONDS = 200


def supervise(call: Call, environment: dict[str, str], body: Callable[[dict[str, int]], None]) -> dict[str, Any]:
    """Call `body` in a child that looks like a new process. It is given the pipes for what is sent live.

    The module's no_log values go to the call's download, as lines of JSON.
    """
    pipes = {name: os.pipe() for name in _PIPES}
    pid = os.fork()
    if pid == 0:
        _be_child({name: ends[1] for name, ends in pipes.items()}, environment, body)
    for _, writing in pipes.values():
        os.close(writing)
    collector = _Collector(call, {ends[0]: name for name, ends in pipes.items()})
    status = collector.follow(pid)
    if status is None:
        return {"failed": True, "msg": f"The module printed more than the limit of {OUTPUT_LIMIT >> 20} MiB."}
    known = len(collector.secrets)
    result = read_result(bytes(collector.kept["stdout"]), bytes(collector.kept["stderr"]), status, collector.secrets)
    if call.args.get("keep_stderr") and collector.kept["stderr"]:  # a job's result does, in Ansible
        result["stderr"] = hide(collector.kept["stderr"].decode(errors="replace"), collector.secrets)
    if len(collector.secrets) > known:
        call.send(json.dumps(collector.secrets).encode() + b"\n")
    return result


class _Collector:
    def __init__(self, call: Call, pipes: dict[int, str]) -> None:
        self.kept = {name: bytearray() for name in ("stdout", "stderr", "secrets")}
        self.secrets: list[str] = []
        self._call = call
        self._pipes = pipes
        self._poller = select.poll()
        for descriptor in pipes:
            os.set_blocking(descriptor, False)
            self._poller.register(descriptor, select.POLLIN)

    def follow(self, pid: int) -> int | None:
        """The exit status as a shell gives it, or None if the module passed the limit."""
        while True:
            # A daemon may keep the pipes open for ever, so the end is the child's exit and not theirs.
            ended, status = os.waitpid(pid, os.WNOHANG if self._pipes else 0)
            if not ended:
                self._poller.poll(_POLL_MILLISECONDS)
            for descriptor in list(self._pipes):
                self._read(descriptor)
            if ended:
                return 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
            if sum(map(len, self.kept.values())) > OUTPUT_LIMIT:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
                return None

    def _read(self, descriptor: int) -> None:
        name = self._pipes[descriptor]
        try:
            data = os.read(descriptor, _CHUNK)
        except BlockingIOError:
            return
        if not data:
            self._poller.unregister(descriptor)
            del self._pipes[descriptor]
        elif name.startswith("live_"):
            for secrets in [number for number, other in self._pipes.items() if other == "secrets"]:
                self._read(secrets)
            self._call.emit(name[len("live_") :], data)
        else:
            self.kept[name] += data
        if name == "secrets" and self.kept[name].endswith(b"\n"):
            lines, self.kept[name] = bytes(self.kept[name]), bytearray()
            self.secrets.extend(value for line in lines.splitlines() for value in json.loads(line))
            self._call.send(lines)


def _be_child(pipes: dict[str, int], environment: dict[str, str], body: Callable[[dict[str, int]], None]) -> NoReturn:
    status: Any = 1
    try:
        try:
            _start_afresh(pipes, environment)
            body(pipes)
            status = 0
        except SystemExit as leaving:
            status = leaving.code or 0
        except BaseException:
            traceback.print_exc()
        if not isinstance(status, int):
            print(status, file=sys.stderr)
            status = 1
        _finish_as_python_does()
    finally:
        os._exit(status if isinstance(status, int) else 1)


def _start_afresh(pipes: dict[str, int], environment: dict[str, str]) -> None:
    gc.freeze()  # nothing of the agent's may be finalised here: it would close descriptors that are now the module's
    atexit._clear()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(pipes.pop("stdout"), 1)
    os.dup2(pipes.pop("stderr"), 2)
    close_descriptors(keep=set(pipes.values()))
    _inherited.extend((sys.stdin, sys.stdout, sys.stderr))
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    sys.stdout = open(1, "w", encoding="utf-8", errors="surrogateescape", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", 1, encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGCHLD, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if os.environ != environment:
        os.environ.clear()
        os.environ.update(environment)
    time.tzset()
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].__dict__["tempdir"] = None  # it remembers TMPDIR


_inherited: list[object] = []


def close_descriptors(keep: set[int]) -> None:
    try:
        numbers = [int(name) for name in os.listdir("/proc/self/fd")]
    except OSError:
        numbers = list(range(1024))
    for number in numbers:
        if number > 2 and number not in keep:
            with suppress(OSError):
                os.close(number)


def _finish_as_python_does() -> None:
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()
    atexit._run_exitfuncs()
    gc.collect()  # flushes the files that the module left open
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
