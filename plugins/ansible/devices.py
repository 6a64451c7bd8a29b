"""Network devices. Their modules run on the controller, and reach a session that a fork keeps across tasks."""

from __future__ import annotations

import itertools
import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, cast

from msgspec import structs

from ...core.errors import CallboardError
from ...core.plugin_api.connection import Target
from ...core.plugin_api.play_context import PlayContext
from ...core.runtime.current import current
from ...core.settings import Settings
from ...core.templating import Templar
from ...core.transport.options import ConfigOption
from ...core.transport.plugins import Caller, Ending
from .connections import OWNER, AnsibleConnection, is_password
from .descriptions import describe, setup_of, variable_options
from .device_session import DeviceSession
from .patience import in_turn
from .sidecar.client import task_process
from .sidecar.logins import DeviceTask

_NETWORK_OS = ConfigOption(("ansible_network_os",), kind=str)


class Device(AnsibleConnection):
    is_local = True

    def __init__(self, context: PlayContext, settings: Settings, directory: str) -> None:
        super().__init__(context, settings, directory)
        self._turn = threading.RLock()  # the device has one command line, whichever hosts delegate to it
        self._session: DeviceSession | None = None
        self._tasks = itertools.count(1)

    @classmethod
    def options_for(cls, templar: Templar) -> Mapping[str, ConfigOption]:
        options = {**super().options_for(templar), "network_os": _NETWORK_OS}
        if system := templar.variable("ansible_network_os", None):
            definitions = describe("network_os", "connection", str(system)).options
            options |= variable_options(OWNER, [each for each in definitions if not is_password(each)])
        return options

    @classmethod
    def adjust(cls, context: PlayContext) -> PlayContext:
        """As in Ansible, modules get the controller's own Python, and become is the device's business."""
        on_device = cls.full_name.endswith(".network_cli") or context.become_method.rpartition(".")[2] == "enable"
        return structs.replace(context, python=sys.executable, escalates=context.escalates and not on_device)

    @classmethod
    def identity(cls, context: PlayContext, directory: str) -> Hashable:
        return context.host, cls, context.address, context.port, context.remote_user, context.options["network_os"]

    def target(self, caller: Caller, other: Callable[[Caller], Target]) -> Target:
        controller = other(structs.replace(caller, context=self._on_controller(caller.context)))
        return cast(Target, _DeviceTarget(controller, self.full_name, lambda: self._socket(caller)))

    def close(self) -> Sequence[Ending]:
        if self._session is None:
            return []
        self._session.retire()
        return [self._session]

    def _on_controller(self, context: PlayContext) -> PlayContext:
        if context.escalates:
            raise CallboardError(
                f"The become method '{context.become_method}' would run on the controller, and not on the device.",
                hint="Set ansible_become_method to enable, or turn become off.",
            )
        return structs.replace(context, connection="local")

    @contextmanager
    def _socket(self, caller: Caller) -> Iterator[str]:
        with in_turn(self._turn):
            if self._session and self._session.is_in_use:  # by this very task, whose action now runs a module
                yield self._session.path
                return
            task = self._task(caller.context)
            if not (self._session and self._session.enter(task, caller)):
                self._session = DeviceSession(setup_of("connection", self.full_name), task, caller)
            session = self._session
            try:
                with session.serving(caller):
                    yield session.path
            finally:
                self.wants_password |= session.wanted_password

    def _task(self, context: PlayContext) -> DeviceTask:
        settings = self.settings
        login = self.login(context, network_os=context.options["network_os"], no_log=current.no_log)
        given = "become_pass" in context.secrets or settings.ask_become_pass or settings.become_password_file
        return DeviceTask(next(self._tasks), login, bool(context.become and given), context.silence_timeout)


class _DeviceTarget:
    """The controller's, with the device's socket."""

    def __init__(
        self, controller: Target, plugin: str, device_socket: Callable[[], AbstractContextManager[str]]
    ) -> None:
        self._controller = controller
        self._plugin = plugin
        self.device_socket = device_socket

    def log_in(self) -> None:
        with self.device_socket() as path:
            task_process().call("devices:log_in", setup_of("connection", self._plugin), path)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._controller, name)


def facts_module(network_os: str) -> str:
    return str(describe("facts_module", "connection", network_os) or "ansible.legacy.setup")
