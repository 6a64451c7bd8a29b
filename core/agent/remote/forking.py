"""The agent for isolated calls. It has one thread, so it can fork, and each call runs in a fork of it.

A function that is warmed must leave its own process as it was. Its fork may then stay as a spare, for the next one.
"""

from __future__ import annotations

import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

from . import frames
from .agent import ENDING_SIGNALS, Agent, Terminated
from .call import Call, Cancelled, describe_failure, resolve
from .processes import end_sessions, is_alone_in_session

_REAP_SECONDS = 0.5
_LAST_REAP_SECONDS = 1.5


class IsolatedCall(Call):
    """It has no reading thread, and takes frames from its socket only when it must wait for one."""

    def __init__(self, agent: Agent, request: bytes, number: int) -> None:
        super().__init__(agent, request, self.write)
        self.socket: socket.socket | None = None  # None while warming up, and once detached
        self._number = number
        self._parser = frames.Parser()
        self._writing = threading.Lock()

    def write(self, kind: int, body: bytes) -> None:
        if self.socket:
            with self._writing:
                self.socket.sendall(frames.pack(kind, self._number, body))

    def detach(self) -> None:
        super().detach()
        if self.socket:
            with suppress(OSError):
                self.socket.close()
        self.socket = None

    def await_next(self) -> IsolatedCall | None:
        """The call that this fork is given next, if any."""
        call = None
        while call is None and self.socket and (data := self.socket.recv(frames.CHUNK)):
            for kind, number, body in self._parser.feed(data):
                if call:
                    call.receive(kind, body)
                elif kind == frames.BUNDLE:
                    self._agent.importer.install(body)
                elif kind == frames.CALL:
                    call = IsolatedCall(self._agent, body, number)
                    call.socket, call._parser = self.socket, self._parser
        return call

    def _await_frame(self) -> None:
        data = self.socket.recv(frames.CHUNK) if self.socket else b""
        if not data:
            raise Cancelled
        for kind, _, body in self._parser.feed(data):
            self.receive(kind, body)

    def _track(self, session: int, *, running: bool) -> None:
        super()._track(session, running=running)
        self.write(frames.COMMAND_STARTED if running else frames.COMMAND_ENDED, frames.AMOUNT.pack(session))


class Fork:
    def __init__(self, number: int, pid: int, channel: socket.socket) -> None:
        channel.setblocking(False)
        self.number = number
        self.pid = pid
        self.socket = channel
        self.sessions = {pid}
        self.parser = frames.Parser()
        self.unsent = bytearray()
        self.imports = _imports()
        self.has_all_bundles = True
        self.is_staying = False


class ForkingServer:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._forks: dict[int, Fork] = {}  # by call number
        self._spare: Fork | None = None
        self._unreaped: set[int] = set()

    def serve(self) -> None:
        parser = frames.Parser()
        while True:
            forks = {fork.socket.fileno(): fork for fork in self._forks.values()}
            behind = [descriptor for descriptor, fork in forks.items() if fork.unsent]
            poller = frames.Poller(readable=[self._agent.input, *forks], writable=behind)
            may_end = self._unreaped - {self._spare.pid} if self._spare else self._unreaped
            ready = poller.wait(_REAP_SECONDS if may_end else None)
            for descriptor in forks.keys() & ready:
                self._relay(forks[descriptor])
            self._reap()
            if self._agent.input in ready:
                data = os.read(self._agent.input, frames.CHUNK)
                if not data:
                    return
                for kind, number, body in parser.feed(data):
                    self._dispatch(kind, number, body)

    def stop(self) -> None:
        self._dismiss_spare()
        self._end(list(self._forks.values()))
        # Left to init, a fork would show in `pgrep -u` for a moment after its agent is gone.
        deadline = time.monotonic() + _LAST_REAP_SECONDS
        for pid in self._unreaped:
            with suppress(ChildProcessError):  # a signal may have come between reaping it and noting that
                while not os.waitpid(pid, os.WNOHANG)[0] and time.monotonic() < deadline:
                    time.sleep(0.002)

    def _dispatch(self, kind: int, number: int, body: bytes) -> None:
        if kind == frames.BUNDLE:
            self._agent.importer.install(body)
            for busy in self._forks.values():
                busy.has_all_bundles = False
            if self._spare:
                self._spare.unsent += frames.pack(kind, number, body)
        elif kind == frames.CALL:
            self._write(frames.STARTING, number, b"")
            self._start(number, body)
        elif kind == frames.PING:
            self._write(frames.RESULT, number, b"")
        elif fork := self._forks.get(number):
            if kind == frames.CANCEL:
                self._end([fork])
                self._finish(fork, frames.FAILURE, describe_failure(Cancelled()))
            else:
                fork.unsent += frames.pack(kind, number, body)

    def _start(self, number: int, request: bytes) -> None:
        if self._agent.freshness.is_stale():
            self._write(frames.STALE, number, b"")
            return
        try:
            call = IsolatedCall(self._agent, request, number)
            resolve(call.function)  # imported here, so that it is imported once
            if call.warm:
                resolve(call.warm)(call)
                if self._give_to_spare(number, request):
                    return
            ours, call.socket = socket.socketpair()
            pid = os.fork()
        except Terminated:
            raise
        except BaseException as error:
            self._write(frames.FAILURE, number, describe_failure(error))
            return
        if pid == 0:
            self._run_in_fork(call, ours)
        call.detach()
        self._forks[number] = Fork(number, pid, ours)
        self._unreaped.add(pid)

    def _give_to_spare(self, number: int, request: bytes) -> bool:
        spare = self._spare
        if spare is None or spare.imports != _imports() or spare.pid not in self._unreaped:
            self._dismiss_spare()
            return False
        self._spare = None
        spare.number, spare.is_staying = number, False
        spare.unsent += frames.pack(frames.CALL, number, request)
        self._forks[number] = spare
        return True

    def _dismiss_spare(self) -> None:
        if self._spare:
            self._spare.socket.close()
        self._spare = None

    def _run_in_fork(self, call: IsolatedCall, other_end: socket.socket) -> None:
        try:
            os.setsid()
            for number in ENDING_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            other_end.close()
            for fork in self._forks.values():
                fork.socket.close()
            self._dismiss_spare()
            os.close(self._agent.input)
            os.close(self._agent.output)
            _answer_calls(call)
        finally:
            os._exit(0)

    def _relay(self, fork: Fork) -> bool:
        """Move what is ready, both ways. Returns whether there may be more to read."""
        if fork.unsent:
            try:
                sent = fork.socket.send(fork.unsent)
                del fork.unsent[:sent]
            except BlockingIOError:
                pass
            except OSError:
                fork.unsent.clear()
        try:
            data = fork.socket.recv(frames.CHUNK * 4)
        except BlockingIOError:
            return False
        except OSError:
            data = b""
        if not data:
            self._end([fork])
            if fork.pid in self._unreaped:
                self._unreaped.remove(fork.pid)
                self._report_death(fork, os.waitpid(fork.pid, 0)[1])
            return False
        for kind, _, body in fork.parser.feed(data):
            if kind == frames.COMMAND_STARTED:
                fork.sessions.add(frames.AMOUNT.unpack(body)[0])
            elif kind == frames.COMMAND_ENDED:
                fork.sessions.discard(frames.AMOUNT.unpack(body)[0])
            elif kind == frames.STAYING:
                fork.is_staying = True
            elif kind in frames.FINAL:
                self._finish(fork, kind, body)
                return False
            else:
                self._write(kind, fork.number, body)
        return True

    def _reap(self) -> None:
        """A fork's death need not close its socket, which a daemon may have inherited."""
        for pid in self._unreaped.copy():
            reaped, status = os.waitpid(pid, os.WNOHANG)
            if not reaped:
                continue
            self._unreaped.remove(pid)
            for fork in [fork for fork in self._forks.values() if fork.pid == pid]:
                while self._relay(fork):
                    pass
                if fork.number in self._forks:
                    self._report_death(fork, status)

    def _end(self, forks: list[Fork]) -> None:
        sessions: set[int] = set()
        for fork in forks:
            sessions |= fork.sessions
            if fork.pid in self._unreaped:
                with suppress(OSError):  # it may be too young to have its session
                    os.kill(fork.pid, signal.SIGTERM)
        end_sessions(sessions)

    def _report_death(self, fork: Fork, status: int) -> None:
        if os.WIFSIGNALED(status):
            how = f"was killed by signal {os.WTERMSIG(status)}"
        else:
            how = f"exited with {os.WEXITSTATUS(status)}"
        self._finish(fork, frames.FAILURE, f"The module's process {how} and gave no result.".encode())

    def _finish(self, fork: Fork, kind: int, body: bytes) -> None:
        del self._forks[fork.number]
        if kind == frames.RESULT and fork.is_staying and fork.has_all_bundles and not self._spare:
            self._spare = fork
        else:
            fork.socket.close()
        self._write(kind, fork.number, body)

    def _write(self, kind: int, number: int, body: bytes) -> None:
        frames.write_all(self._agent.output, frames.pack(kind, number, body))


def _answer_calls(call: IsolatedCall | None) -> None:
    pid = os.getpid()
    while call:
        outcome = call.outcome()
        if os.getpid() != pid:  # a function that forks may return twice
            return
        # A later call's cancellation would end whatever this one has left running.
        stays = call.warm and is_alone_in_session()
        if stays:
            call.write(frames.STAYING, b"")
        call.write(*outcome)
        call = call.await_next() if stays else None


def _imports() -> tuple[int, list[str]]:
    return len(sys.modules), sys.path.copy()
