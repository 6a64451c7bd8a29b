"""Keeps the session with one network device, and serves its modules' JSON-RPC requests on a Unix socket."""

from __future__ import annotations

import pickle
import socket
from contextlib import AbstractContextManager, suppress
from http import HTTPStatus
from typing import Any
from urllib.error import HTTPError

from ansible.module_utils.connection import Connection, recv_data, send_data
from ansible.utils.jsonrpc import JsonRpcServer

from ....core.runtime import display
from . import connections, fork
from .command_clock import CommandClock
from .device_login import DeviceLogin, LogInAgain, speaks_http
from .logins import DeviceTask
from .messages import PluginSetup

_BACKLOG = 16


def serve(setup: PluginSetup, path: str) -> None:
    """Until the caller has no task for it. An empty request only has it ask."""
    session = _Session(setup, path)
    with socket.socket(socket.AF_UNIX) as listener:
        session.begin(fork.ask("task"))
        listener.bind(path)
        listener.listen(_BACKLOG)
        fork.ask("listening")
        while True:
            listener.settimeout(session.idle_seconds)
            try:
                client, _ = listener.accept()
            except TimeoutError:
                client = None
            task = fork.ask("task" if client else "idle")
            if task is None:
                break
            if client:
                with client, suppress(ConnectionError):  # the module may have been cancelled
                    client.settimeout(None)
                    while request := recv_data(client):
                        send_data(client, session.answer(task, request))
    session.close()


def log_in(setup: PluginSetup, path: str) -> None:
    """In the task's fork, which stands in for a module."""
    Connection(path).callboard_log_in()


class _OurRequests:
    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def callboard_log_in(self) -> None:
        self._connection._connect()
        if speaks_http(self._connection):  # it may not have sent anything yet
            try:
                self._connection.transport_test(self._connection.get_option("persistent_command_timeout"))
            except HTTPError as error:
                if error.code >= HTTPStatus.INTERNAL_SERVER_ERROR:
                    raise


class _Session:
    def __init__(self, setup: PluginSetup, path: str) -> None:
        self._setup = setup
        self._path = path
        self._task: DeviceTask
        self._connection: Any = None
        self._clock = CommandClock()
        self._login = DeviceLogin(self._clock)

    @property
    def idle_seconds(self) -> float:
        return max(1, int(self._connection.get_option("persistent_connect_timeout")))

    def begin(self, task: DeviceTask) -> None:
        self._task = task
        self._renew()

    def answer(self, task: DeviceTask, request: bytes) -> bytes:
        is_new = task.number != self._task.number
        self._task = task
        try:
            while True:
                try:
                    return self._answer(request, is_new)
                except LogInAgain:
                    self._renew()
                    is_new = False
        finally:
            self._login.end_request()
            self._show_messages()

    def close(self) -> None:
        if self._connection is not None:
            with suppress(Exception), self._time_limit():
                self._connection.close()

    def _answer(self, request: bytes, is_new_task: bool) -> bytes:
        if is_new_task and (self._clock.ran_out or not self._connection.connected):
            self._renew()  # after a timeout, the device may still be answering the last command
        elif is_new_task:
            self._carry_over()
        server = JsonRpcServer()
        # `register` would add to a set that all servers share.
        server._objects = [_OurRequests(self._connection), self._connection]
        with self._time_limit():
            response: str = server.handle_request(request)
        return response.encode(errors="surrogateescape")

    def _renew(self) -> None:
        self.close()
        self._connection = connections.make(self._setup, self._task.login)
        self._connection._socket_path = self._path
        self._login.attach(self._connection, self._task)
        self._clock.ran_out = False
        if self._connection.get_option("persistent_log_messages"):
            display.warn("callboard does not honour persistent_log_messages: that log would hold passwords.")

    def _carry_over(self) -> None:
        """The next task has its own options and become, and expects the device out of any configuration mode."""
        connection = self._connection
        self._login.carry_over(self._task)
        with self._time_limit():
            if hasattr(type(connection), "update_play_context"):
                connection.update_play_context(pickle.dumps(self._login.fields()))
            if hasattr(type(connection), "set_check_prompt"):
                connection.set_check_prompt(str(self._task.number))

    def _time_limit(self) -> AbstractContextManager[None]:
        return self._clock.limit(self._connection.get_option("persistent_command_timeout"), self._task.silence_timeout)

    def _show_messages(self) -> None:
        for level, text in self._connection.pop_messages():
            if level == "warning":
                display.warn(text)
            elif set(level) == {"v"}:
                display.verbose(len(level), text)
