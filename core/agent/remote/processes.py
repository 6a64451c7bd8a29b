"""Collecting a command's output, and ending commands with all that they started."""

from __future__ import annotations

import os
import signal
import time
from contextlib import suppress

from .frames import CHUNK, OUTPUT_LIMIT, Poller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Iterable, Mapping, Protocol

    class Process(Protocol):
        def poll(self) -> int | None: ...
        def wait(self) -> int: ...


# After a command exits, a daemon may still hold its pipes. We read on until they are quiet, but not for ever.
_QUIET_SECONDS = 1.0
_MOST_QUIET_PERIODS = 5
_GRACE_SECONDS = 1.0


class Finished:
    """`truncated` says that stdout or stderr passed OUTPUT_LIMIT, and holds only its start."""

    def __init__(self, rc: int, stdout: bytes, stderr: bytes, truncated: bool) -> None:
        self.rc = rc
        self.stdout = stdout
        self.stderr = stderr
        self.truncated = truncated


class Capture:
    """Keeps the start of one stream, and shows as much."""

    def __init__(self, show: Callable[[bytes], None] | None) -> None:
        self.kept = bytearray()
        self.truncated = False
        self._show = show

    def add(self, data: bytes) -> None:
        if self.truncated:
            return
        room = OUTPUT_LIMIT - len(self.kept)
        self.kept += data[:room]
        if len(data) > room:
            self.truncated = True
            data = data[:room] + b"\n[output cut at the limit of %d MiB]\n" % (OUTPUT_LIMIT >> 20)
        if self._show:
            self._show(data)


def pump(
    process: Process,
    sinks: Mapping[int, Callable[[bytes], None]],
    check: Callable[[], None],
    endless: int | None = None,
    quiet_seconds: float = _QUIET_SECONDS,
) -> int:
    """Hand what comes from each descriptor to its sink, until the process is over. Returns its exit code.

    `endless` is a terminal that we hold open ourselves, and whose end we therefore do not wait for.
    """
    poller = Poller(list(sinks))
    waited = 0.0
    while poller.readable not in ([], [endless]) and waited < quiet_seconds * _MOST_QUIET_PERIODS:
        check()
        exited = process.poll() is not None
        began = time.monotonic()
        ready = poller.wait(quiet_seconds)
        if not ready and process.poll() is not None:
            ready = poller.wait(0)  # it may have written between the wait and its exit
            if not ready:
                break
        for descriptor in ready:
            try:
                data = os.read(descriptor, CHUNK)
            except BlockingIOError:
                continue
            except OSError:  # a terminal that was hung up
                data = b""
            if data:
                sinks[descriptor](data)
            else:
                poller.readable.remove(descriptor)
        if exited:
            waited += min(time.monotonic() - began, quiet_seconds)
    return process.wait()


def close_descriptors(keep: set[int]) -> None:
    """For a fork: close all but the standard three and those to `keep`."""
    try:
        numbers = [int(name) for name in os.listdir("/proc/self/fd")]
    except OSError:
        numbers = list(range(1024))
    for number in numbers:
        if number > 2 and number not in keep:
            with suppress(OSError):
                os.close(number)


def end_sessions(leaders: Iterable[int], *, gently: bool = True) -> None:
    """Ask every process in these sessions to end, then kill what stays. Daemons have sessions of their own."""
    sessions = set(leaders)
    if not sessions:
        return
    if gently:
        _signal_sessions(sessions, signal.SIGTERM)
        deadline = time.monotonic() + _GRACE_SECONDS
        while time.monotonic() < deadline:
            if _members(sessions) == []:
                return
            time.sleep(0.02)
    _signal_sessions(sessions, signal.SIGKILL)


def is_alone_in_session() -> bool:
    """For a session's leader."""
    return _members({os.getpid()}) == [os.getpid()]


def _signal_sessions(sessions: set[int], number: int) -> None:
    groups = [-leader for leader in sessions]
    members = _members(sessions) or []
    for target in groups + members:
        with suppress(OSError):
            os.kill(target, number)


def _members(sessions: set[int]) -> list[int] | None:
    """Programs such as `timeout` leave the process group, but not the session. None where /proc cannot tell."""
    if not os.path.exists("/proc/self/stat"):
        return None
    members = []
    pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
    for pid in pids:
        with suppress(OSError):
            if os.getsid(pid) in sessions and not _is_zombie(pid):
                members.append(pid)
    return members


def _is_zombie(pid: int) -> bool:
    with open(f"/proc/{pid}/stat", "rb") as file:
        after_name = file.read().rpartition(b") ")[2]
    return after_name.startswith(b"Z")
