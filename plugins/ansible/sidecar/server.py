"""The sidecar's main program: imports ansible-core once, then forks for each use of a plugin."""

from __future__ import annotations

import gc
import os
import select
import shutil
import signal
import socket
import sys
import tempfile
from contextlib import suppress

from msgspec import Struct

from .. import runtime
from . import fork


class _Child(Struct, frozen=True):
    pid: int
    scratch: str


class Server:
    def __init__(self, control: socket.socket, collection_paths: list[str]) -> None:
        self._control = control
        self._children: dict[int, _Child] = {}  # by the descriptor of the caller's lifeline
        self._preloaded: set[bytes] = set()
        self._poller = select.poll()
        self._poller.register(control, select.POLLIN)
        self._failure: BaseException | None = None
        try:
            runtime.start(collection_paths)
            fork.prepare()
        except Exception as error:
            self._failure = error  # each fork reports it
        gc.freeze()

    def serve(self) -> None:
        open_for_more = True
        while open_for_more or self._children:
            for descriptor, _ in self._poller.poll():
                if descriptor in self._children:
                    self._end(descriptor)
                elif not self._accept():
                    open_for_more = False
                    self._poller.unregister(self._control)

    def _accept(self) -> bool:
        _, descriptors, _, _ = socket.recv_fds(self._control, 1, 2)
        if len(descriptors) != 2:
            return False
        link, lifeline = descriptors
        os.set_inheritable(link, False)
        scratch = tempfile.mkdtemp(prefix="callboard-plugin-")
        pid = os.fork()
        if pid == 0:
            try:
                os.setsid()
                for descriptor in (self._control.detach(), lifeline, *self._children):
                    os.close(descriptor)
                fork.serve(link, scratch, self._failure)
            finally:
                os._exit(0)
        os.close(link)
        self._children[lifeline] = _Child(pid, scratch)
        self._poller.register(lifeline, select.POLLIN)
        return True

    def _end(self, lifeline: int) -> None:
        finished_plugin = os.read(lifeline, 4096)
        self._poller.unregister(lifeline)
        os.close(lifeline)
        child = self._children.pop(lifeline)
        # The child is not reaped before this, so its id cannot have passed to another process.
        os.kill(child.pid, signal.SIGKILL)
        if not finished_plugin:
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)
        os.waitpid(child.pid, 0)
        shutil.rmtree(child.scratch, ignore_errors=True)
        if finished_plugin and finished_plugin not in self._preloaded:
            self._preloaded.add(finished_plugin)
            kind, _, name = os.fsdecode(finished_plugin).partition(" ")
            self._preload(kind, name)

    def _preload(self, kind: str, name: str) -> None:
        """A collection's plugin may import a large library, which later forks can then share."""
        if name.startswith("ansible.legacy.") or kind not in ("action", "lookup"):
            return
        directory = os.getcwd()
        environment = dict(os.environ)
        with suppress(Exception, SystemExit):
            fork.ansible_loader(kind).get(name, class_only=True)
        os.chdir(directory)
        os.environ.clear()
        os.environ.update(environment)


if __name__ == "__main__":
    Server(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:]).serve()
    os._exit(0)  # Ansible's exit handler would complain of a directory that is already gone
