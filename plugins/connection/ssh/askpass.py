"""The worker's end of ssh's questions: a socket in a private directory, which answers only our own ssh processes."""

from __future__ import annotations

import os
import shlex
import socket
import struct
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from ....core.agent.remote.scratch import Scratch
from ....core.agent.stream import PROMPTED
from ....core.errors import CallboardError
from ....core.transport import guardian
from ....core.transport.process import Process

_LONGEST_PROMPT = 1 << 14
_READ_SECONDS = 10
# The level and name of the socket option that describes the other end, and where in its value the pid is.
_PEER_PID = {
    "darwin": (0, 2, "i"),  # LOCAL_PEERPID
    "freebsd": (0, 1, "80xi4x"),  # LOCAL_PEERCRED, which has it from FreeBSD 13
    "netbsd": (0, 3, "i8x"),  # LOCAL_PEEREID
    "openbsd": (socket.SOL_SOCKET, 0x1022, "8xi"),  # SO_PEERCRED
}
_USUAL_PEER_PID = (socket.SOL_SOCKET, getattr(socket, "SO_PEERCRED", -1), "i8x")


class Prompt:
    def __init__(self, channel: socket.socket, style: str, text: str) -> None:
        self.style = style  # "confirm", "none" for a notice, or nothing
        self.text = text
        self.asker = ""  # its pid; a jump host has an ssh of its own
        self._channel = channel

    def reply(self, answer: str | None) -> None:
        """None declines, which for a password makes ssh try an empty one."""
        with self._channel, suppress(OSError):
            self._channel.sendall(b"-" if answer is None else b"+" + answer.encode(errors="surrogateescape"))

    def abandon(self) -> None:
        """The asking ssh is killed."""
        self._channel.close()


class Askpass:
    """One for each process. An asker is known by its session, which only a descendant of our ssh can be in."""

    def __init__(self) -> None:
        try:
            self.directory = Scratch("/tmp").path(for_programs=False)  # a socket's path must be short
            guardian.remove_at_exit(self.directory)
            self._listener = socket.socket(socket.AF_UNIX)
            self._listener.bind(os.path.join(self.directory, "socket"))
            self._listener.listen(1024)
            client = os.path.join(os.path.dirname(__file__), "askpass_client.py")
            command = shlex.join([sys.executable, "-IS", client, self._listener.getsockname()])
            self._program = _make_program(self.directory, os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n'))
        except OSError as error:
            raise CallboardError(f"Could not make the private directory that ssh's questions need: {error}") from None
        self._lock = threading.Lock()
        self._askers: dict[int, tuple[Process, deque[Prompt]]] = {}
        threading.Thread(target=self._serve, name="askpass", daemon=True).start()

    def environment(self) -> dict[str, str]:
        # Before OpenSSH 8.4, ssh runs the program only if there is a DISPLAY.
        return {"DISPLAY": "-", **os.environ, "SSH_ASKPASS": self._program, "SSH_ASKPASS_REQUIRE": "force"}

    def start(self, launch: Callable[[], Process], prompts: deque[Prompt]) -> Process:
        """Until `release`, each of its prompts is added to `prompts`, and announced by a PROMPTED."""
        with self._lock:
            process = launch()
            self._askers[process.pid] = process, prompts
        return process

    def release(self, process: Process) -> None:
        with self._lock:
            _, prompts = self._askers.pop(process.pid)
        for prompt in prompts:
            prompt.abandon()

    def _serve(self) -> None:
        while True:
            try:
                channel, _ = self._listener.accept()
            except OSError:  # out of descriptors for now; the asker waits in the queue
                time.sleep(0.1)
                continue
            prompt = Prompt(channel, "", "")
            try:
                if not self._admit(channel, prompt):
                    prompt.reply(None)
            except OSError:
                prompt.abandon()

    def _admit(self, channel: socket.socket, prompt: Prompt) -> bool:
        session = os.getsid(_peer_pid(channel))
        with self._lock:
            if session not in self._askers:
                return False
        channel.settimeout(_READ_SECONDS)
        with channel.makefile("rb") as file:
            message = file.read(_LONGEST_PROMPT).decode(errors="replace")
        if not message:  # ssh kills the asker of a notice as soon as a key has signed
            return False
        prompt.style, _, message = message.partition("\n")
        prompt.asker, _, prompt.text = message.partition("\n")
        with self._lock:
            if session not in self._askers:
                return False
            process, prompts = self._askers[session]
            prompts.append(prompt)
        process.deliver(PROMPTED, b"")
        return True


def _make_program(directory: str, script: bytes) -> str:
    """In memory if the directory is full or noexec: an ssh that cannot run its askpass tries empty passwords."""
    path = os.path.join(directory, "askpass")
    has_memory_files = hasattr(os, "memfd_create")
    try:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o700), "wb") as file:
            file.write(script)
        if os.access(path, os.X_OK) or not has_memory_files:
            return path
    except OSError:
        if not has_memory_files:
            raise
    descriptor = os.memfd_create("askpass")
    os.write(descriptor, script)
    return f"/proc/{os.getpid()}/fd/{descriptor}"


def _peer_pid(channel: socket.socket) -> int:
    level, option, layout = _PEER_PID.get(sys.platform.rstrip("0123456789"), _USUAL_PEER_PID)
    size = struct.calcsize(layout)
    (pid,) = struct.unpack(layout, channel.getsockopt(level, option, size).ljust(size, b"\0"))
    return int(pid)


_lock = threading.Lock()
_by_process: dict[int, Askpass] = {}


def askpass() -> Askpass:
    with _lock:
        if os.getpid() not in _by_process:
            _by_process[os.getpid()] = Askpass()
        return _by_process[os.getpid()]
