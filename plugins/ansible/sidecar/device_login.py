"""Gets a network device's passwords at the moment it wants them, and reports how each fared."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.error import HTTPError

from ....core.questions import QuestionKind, Verdict
from .. import runtime
from . import connections, fork
from .command_clock import CommandClock
from .logins import DeviceTask

_LOGIN = QuestionKind.SSH_PASSWORD
_ENABLE = QuestionKind.BECOME


class LogInAgain(BaseException):
    """A password was refused before the request had any effect. Not an `Exception`, so that it passes catch-alls."""


def speaks_http(connection: Any) -> bool:
    return str(connection.transport).endswith("httpapi")


class DeviceLogin:
    """It wraps the methods through which a plugin logs in, whenever a module's request first makes it do so."""

    def __init__(self, clock: CommandClock) -> None:
        self._clock = clock
        self._connection: Any = None
        self._task: DeviceTask
        self._was_refused = False
        self._password: str | None = None
        self._is_unjudged = False
        self._is_accepted = False
        self._is_connecting = False

    def attach(self, connection: Any, task: DeviceTask) -> None:
        self._connection = connection
        self._task = task
        self._password = None
        self._is_unjudged = self._is_accepted = False
        connection._connect = partial(self._connect, connection._connect)
        if speaks_http(self._connection):
            connection.send = partial(self._send, connection.send)
        if terminal := vars(connection).get("_terminal"):
            terminal.on_become = partial(self._enable, terminal.on_become)

    def carry_over(self, task: DeviceTask) -> None:
        self._task = task
        connections.configure(self._connection, task.login, self._password)

    def fields(self) -> dict[str, Any]:
        return self._task.login.fields | {"password": self._password, "become_pass": self._http_enable_password()}

    def end_request(self) -> None:
        """No other host may wait for a verdict that a later request would bring."""
        if self._is_unjudged:
            self._is_unjudged = False
            fork.ask("judge", _LOGIN, Verdict.UNTRIED)

    def _obtain(self, kind: QuestionKind) -> str:
        with self._clock.stopped():
            return str(fork.ask("obtain", kind))

    def _supply_password(self) -> None:
        if (self._task.login.sends_password or self._was_refused) and not (self._is_accepted or self._is_unjudged):
            self._password = self._obtain(_LOGIN)
            self._is_unjudged = True
            connections.configure(self._connection, self._task.login, self._password)

    def _accept(self) -> None:
        if not self._is_accepted:
            self._is_accepted, self._is_unjudged = True, False
            fork.ask("judge", _LOGIN, Verdict.ACCEPTED)

    def _refuse(self, reason: str) -> LogInAgain:
        self._was_refused, self._is_unjudged = True, False
        fork.ask("refused", reason)
        return LogInAgain()

    def _connect(self, connect: Callable[[], Any]) -> Any:
        if self._connection.connected:
            return connect()
        self._is_accepted = False
        self._connection._play_context.become_pass = self._http_enable_password()
        self._supply_password()
        self._is_connecting = True
        try:
            connected = connect()
        except Exception as error:
            if self._is_accepted or not connections.is_refusal(error):
                raise
            raise self._refuse(runtime.describe(error)) from None
        finally:
            self._is_connecting = False
        if not speaks_http(self._connection):
            self._accept()
        return connected

    def _send(self, send: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """An HTTP server judges the password with the first request. A login's own may fail with any status."""
        if self._is_accepted:
            return send(*args, **options)
        self._supply_password()
        try:
            answer = send(*args, **options)
        except HTTPError as error:
            self._judge_status(error.code)
            raise
        self._judge_status(answer[0].code)
        return answer

    def _judge_status(self, status: int) -> None:
        if self._is_accepted:
            return
        if status == HTTPStatus.UNAUTHORIZED or (self._is_connecting and status == HTTPStatus.FORBIDDEN):
            raise self._refuse(f"The device answered with the HTTP status {status}.")
        if not self._is_connecting:
            self._accept()

    def _http_enable_password(self) -> str | None:
        """It goes inside each request, where there is no prompt to answer and no verdict to read."""
        if not (speaks_http(self._connection) and self._task.sends_become_password):
            return None
        password = self._obtain(_ENABLE)
        fork.ask("judge", _ENABLE, Verdict.UNTRIED)
        return password

    def _enable(self, on_become: Callable[..., Any], passwd: object = None) -> None:
        self._accept()
        shell = self._connection._ssh_shell = _AnsweringShell(self._connection._ssh_shell, self._obtain)
        try:
            on_become(passwd=shell.stand_in)
        except Exception:
            if not shell.has_answered:
                raise
            fork.ask("judge", _ENABLE, Verdict.REJECTED)
            if self._connection.get_option("become_errors") != "fail":
                raise
            raise LogInAgain from None
        finally:
            self._connection._ssh_shell = shell.channel
        fork.ask("judge", _ENABLE, Verdict.ACCEPTED)


class _AnsweringShell:
    """A terminal plugin answers the prompt of `enable` with a stand-in. This sends the password in its place."""

    def __init__(self, channel: Any, obtain: Callable[[QuestionKind], str]) -> None:
        self.channel = channel
        self.stand_in = secrets.token_hex(12)
        self.has_answered = False
        self._obtain = obtain

    def sendall(self, data: bytes) -> Any:
        if self.stand_in.encode() in data:
            if self.has_answered:
                raise PermissionError("The device asked for the password again.")
            password = self._obtain(_ENABLE)
            self.has_answered = True
            data = data.replace(self.stand_in.encode(), password.encode(errors="surrogateescape"))
        return self.channel.sendall(data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.channel, name)
