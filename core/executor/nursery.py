"""The process that forks every worker.

Forking is safe only with one thread, so the nursery is forked first, and stays that way.
It ends when the parent's end of its socket closes.
"""

from __future__ import annotations

import gc
import importlib
import os
import select
import signal
import socket
import struct
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

from ..errors import CallboardError
from ..runtime.terminal import leave_terminal

_NUMBER = struct.Struct("!q")
_NEW_WORKER = 0  # any other request is the pid of a worker to end and reap
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Nursery:
    def __init__(self, channel: socket.socket, pid: int) -> None:
        self.pid = pid
        self._channel = channel
        self._lock = threading.Lock()

    @classmethod
    def start(cls, preload: Sequence[str] = ()) -> Nursery:
        """`preload` names modules that workers are likely to need. They are imported while no worker is wanted."""
        ours, theirs = socket.socketpair()
        sys.stdout.flush()
        sys.stderr.flush()
        pid = os.fork()
        if pid == 0:
            ours.close()
            _be_child(lambda: _serve(theirs, preload))
        theirs.close()
        return cls(ours, pid)

    def fork_worker(self, lock_descriptor: int) -> tuple[int, socket.socket]:
        """A new worker's pid, and the parent's end of its channel."""
        ours, theirs = socket.socketpair()
        with theirs:
            pid = self._request(_NEW_WORKER, [theirs.fileno(), lock_descriptor])
        if pid is None or pid < 0:
            ours.close()
            cause = "the process that forks them has ended" if pid is None else os.strerror(-pid)
            raise CallboardError(f"Cannot start a worker: {cause}.")
        return pid, ours

    def reap(self, pid: int) -> str:
        """End a worker if it still runs, and say how it ended."""
        code = self._request(pid, [])
        if code is None:
            return "ended"
        if code < 0:
            return f"was killed by {signal.Signals(-code).name}"
        return f"exited with status {code}"

    def close(self) -> None:
        self._channel.close()

    def _request(self, number: int, descriptors: list[int]) -> int | None:
        with self._lock, suppress(OSError):
            socket.send_fds(self._channel, [_NUMBER.pack(number)], descriptors)
            if reply := self._channel.recv(_NUMBER.size, socket.MSG_WAITALL):
                return int(_NUMBER.unpack(reply)[0])
        return None


def _be_child(work: Callable[[], None]) -> NoReturn:
    """A child must never unwind into its parent's code."""
    try:
        work()
        os._exit(0)
    finally:
        os._exit(1)


def _serve(channel: socket.socket, preload: Sequence[str]) -> None:
    leave_terminal()
    _reset_signals()
    from .worker.main import serve  # after the fork, so that the parent imports its own code meanwhile

    for module in preload:
        worker_wanted = select.select([channel], [], [], 0)[0]
        if worker_wanted:
            break
        importlib.import_module(module)
    gc.freeze()
    while True:
        request, descriptors, _, _ = socket.recv_fds(channel, _NUMBER.size, 2)
        if not request:
            return
        (number,) = _NUMBER.unpack(request)
        reply = _fork_worker(serve, channel, descriptors) if number == _NEW_WORKER else _end_worker(number)
        channel.sendall(_NUMBER.pack(reply))


def _fork_worker(serve: Callable[[socket.socket, int], None], channel: socket.socket, descriptors: list[int]) -> int:
    """Its pid, or an error's number below zero."""
    worker_channel, lock = descriptors
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    try:
        pid = os.fork()
    except OSError as error:
        pid = -(error.errno or 1)
    if pid == 0:
        channel.close()
        _be_child(lambda: serve(socket.socket(fileno=worker_channel), lock))
    for descriptor in descriptors:
        os.close(descriptor)
    return pid


def _end_worker(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    _, status = os.waitpid(pid, 0)
    return os.waitstatus_to_exitcode(status)


def _reset_signals() -> None:
    signal.set_wakeup_fd(-1)
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
