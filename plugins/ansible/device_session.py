"""The worker's end of the fork that keeps one session with one network device."""

from __future__ import annotations

import os
import shutil
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from ...core.errors import CallboardError, CancelledError, UnansweredError
from ...core.runtime.cancellation import Cancellation
from ...core.runtime.current import current
from ...core.transport import guardian
from ...core.transport.plugins import Caller
from ...core.values import masking
from .dialogue import Dialogue
from .patience import answer_in_time
from .sidecar.client import PluginProcess, Services
from .sidecar.logins import DeviceTask
from .sidecar.messages import PluginSetup

_CLOSING_SECONDS = 5.0


class DeviceSession:
    """It is made for a task. A thread of its own serves the fork, since an async job may use it between tasks."""

    def __init__(self, setup: PluginSetup, task: DeviceTask, caller: Caller) -> None:
        directory = tempfile.mkdtemp(prefix="callboard-")
        guardian.remove_at_exit(directory)
        self.path = os.path.join(directory, "device")
        self.ended = threading.Event()
        self.is_in_use = False
        self._setup = setup
        self._lock = threading.Lock()
        self._life = Cancellation()
        self._started = threading.Event()  # it listens, or has ended
        self._is_retired = False
        self._error: CallboardError | None = None
        self.enter(task, caller)
        threading.Thread(target=self._serve, args=(caller.credentials.host,), name="device", daemon=True).start()

    @property
    def wanted_password(self) -> bool:
        return self._dialogue.wanted_login_password

    def enter(self, task: DeviceTask, caller: Caller) -> bool:
        """Claim it for a task, which must then call `serving`. False if it is over."""
        with self._lock:
            if self._is_retired:
                return False
            self.is_in_use = True
            self._task = task
            self._dialogue = Dialogue(caller)
            self._reads = current.reads
            return True

    @contextmanager
    def serving(self, caller: Caller) -> Iterator[None]:
        """If the session fails meanwhile, that is the task's error, and not what its module made of a dead socket."""
        try:
            with caller.cancellation.on_cancel(self.kill):
                self._await_start(caller.context.silence_timeout)
                try:
                    yield
                except CallboardError:
                    self._check(caller)
                    raise
                self._check(caller)
        except CancelledError:
            self.kill()
            raise
        finally:
            with self._lock:
                self.is_in_use = False
            if self._is_retired:
                self.retire()

    def retire(self) -> None:
        """Log out, once no task is using it."""
        with self._lock:
            self._is_retired = True
            if self.is_in_use or self.ended.is_set():
                return
        self._knock()
        timer = threading.Timer(_CLOSING_SECONDS, self.kill)
        timer.daemon = True
        timer.start()

    def kill(self) -> None:
        self._is_retired = True
        self._life.cancel("the session was ended")

    def _await_start(self, seconds: int) -> None:
        if not self._started.is_set():
            who = f"The connection plugin '{self._setup.name}'"
            with answer_in_time(who, seconds), current.cancellation.on_cancel(self.kill):
                self._started.wait()
                current.cancellation.check()
        if self._error:
            raise self._error

    def _check(self, caller: Caller) -> None:
        if not self._knock():
            self.ended.wait(_CLOSING_SECONDS)
        caller.cancellation.check()
        if error := self._error:  # Ansible, too, fails the task and does not call the host unreachable
            kind = UnansweredError if isinstance(error, UnansweredError) else CallboardError
            raise kind(masking.without(caller.context.secrets.values(), error.message), hint=error.hint)

    def _knock(self) -> bool:
        """Has the fork ask what it is to do. False if it no longer listens."""
        with socket.socket(socket.AF_UNIX) as link:
            link.setblocking(False)
            try:
                link.connect(self.path)
            except OSError as error:
                return isinstance(error, BlockingIOError)
        return True

    def _serve(self, host: str) -> None:
        current.bind(host, self._life)
        services: Services = {
            **{name: partial(self._for_task, name) for name in self._dialogue.services},
            "task": partial(self._current_task, is_idle=False),
            "idle": partial(self._current_task, is_idle=True),
            "listening": self._started.set,
        }
        try:
            with suppress(CancelledError), PluginProcess() as process:
                process.call("devices:serve", self._setup, self.path, services=services)
        except CallboardError as error:
            self._error = error
        finally:
            self._is_retired = True
            self._dialogue.close()
            shutil.rmtree(os.path.dirname(self.path), ignore_errors=True)
            self._started.set()
            self.ended.set()

    def _for_task(self, service: str, *args: Any) -> Any:
        try:
            return self._dialogue.services[service](*args)
        except CallboardError as error:  # before the fork is killed, and the module sees that
            self._error = error
            raise

    def _current_task(self, *, is_idle: bool) -> DeviceTask | None:
        with self._lock:
            if not self.is_in_use and (is_idle or self._is_retired):
                self._is_retired = True
                return None
            current.no_log = self._task.login.fields["no_log"]
            current.reads = self._reads
            return self._task
