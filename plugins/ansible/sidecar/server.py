"""The sidecar's main program: forks for each task that uses a plugin, and imports ansible-core once one needs it."""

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

from ....core.plugin_loader.search import core_folder
from ....core.runtime import open_files
from . import filters, fork, preloading  # noqa: F401  # so that no fork has to import `filters`
from .messages import WITH_CORE


class _Child(Struct, frozen=True):
    pid: int
    scratch: str


class Server:
    def __init__(self, control: socket.socket, collection_paths: list[str]) -> None:
        self._control = control
        self._children: dict[int, _Child] = {}  # by the descriptor of the caller's lifeline
        self._has_core = False
        self._poller = select.poll()
        self._poller.register(control, select.POLLIN)
        fork.collection_paths = collection_paths
        core_folder()  # remembered, so that no fork has to look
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
        kind, descriptors, _, _ = socket.recv_fds(self._control, 1, 2)
        if len(descriptors) != 2:
            return False
        link, lifeline = descriptors
        os.set_inheritable(link, False)
        with suppress(OSError):
            os.write(link, kind)  # the receipt
        if kind == WITH_CORE and not self._has_core:
            self._has_core = fork.import_core() is None
            gc.freeze()
        scratch = tempfile.mkdtemp(prefix="callboard-plugin-")
        pid = os.fork()
        if pid == 0:
            try:
                os.setsid()
                for descriptor in (self._control.detach(), lifeline, *self._children):
                    os.close(descriptor)
                fork.serve(link, scratch)
            finally:
                os._exit(0)
        os.close(link)
        self._children[lifeline] = _Child(pid, scratch)
        self._poller.register(lifeline, select.POLLIN)
        return True

    def _end(self, lifeline: int) -> None:
        ended_well = os.read(lifeline, 1)
        self._poller.unregister(lifeline)
        os.close(lifeline)
        child = self._children.pop(lifeline)
        # The child is not reaped before this, so its id cannot have passed to another process.
        os.kill(child.pid, signal.SIGKILL)
        if not ended_well:
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)
        os.waitpid(child.pid, 0)
        if ended_well:
            preloading.follow_suggestions(child.scratch, self._has_core)
        shutil.rmtree(child.scratch, ignore_errors=True)


if __name__ == "__main__":
    if users_limit := int(sys.argv[2]):
        open_files.restore_limit(users_limit)
    Server(socket.socket(fileno=int(sys.argv[1])), sys.argv[3:]).serve()
    os._exit(0)  # Ansible's exit handler would complain of a directory that is already gone
