"""A shell behind a become method that puts a terminal between us and its command, as machinectl does."""

from __future__ import annotations

import io
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import structs

from ..agent.bootstrap import SHELL_STARTED, noise_in
from ..errors import CallboardError
from ..plugin_api.connection import Completed
from .file_access import grant_failure, grant_script, needs_grant
from .handover import REMOTE, Upload
from .plugins import Caller
from .target import ConnectionSource, HostTarget


class TerminalShell:
    """Commands are raw ones, and the login agent brings their input."""

    take_file = None

    def __init__(self, pool: ConnectionSource, caller: Caller) -> None:
        self._caller = caller
        self._as_become_user = HostTarget(pool, caller)
        login = structs.replace(caller.context, escalates=False)
        self._as_login_user = HostTarget(pool, structs.replace(caller, context=login))

    def connect(self) -> None:
        self._as_login_user.connect()

    def run(self, command: str) -> Completed:
        return self._as_become_user.raw(command)

    def run_script(self, script: str, stdin: bytes) -> Completed:
        with self.handed_over(lambda: io.BytesIO(stdin)) as path:
            done = self.run(f"{{ {script}; }} <{shlex.quote(path)}")
        if SHELL_STARTED not in done.stdout:
            raise CallboardError((done.stderr or done.stdout).decode(errors="replace").strip())
        return done

    @contextmanager
    def handed_over(self, content: Upload) -> Iterator[str]:
        path = str(self._as_login_user.call(f"{REMOTE}:store", {"private": True}, upload=content))
        try:
            if needs_grant(context := self._caller.context):
                done = self._as_login_user.raw(grant_script(context, path), executable=context.shell)
                if done.rc:
                    raise grant_failure(context, noise_in(done.stderr or done.stdout))
            yield path
        finally:
            if self._caller.cancellation.reason is None:
                with suppress(CallboardError):  # the agent removes what is left when it ends
                    self._as_login_user.call(f"{REMOTE}:discard", {"path": path})
