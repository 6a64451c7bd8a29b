"""Runs a connection plugin for one task, as Ansible does: it logs in, runs commands, moves files and closes."""

from __future__ import annotations

import logging
import os
import re
import sys
import sysconfig
from typing import Any

from ansible.errors import AnsibleAuthenticationFailure, AnsibleError
from ansible.utils.display import Display

from ....core.errors import CallboardError
from ....core.questions import QuestionKind, Verdict
from ....core.runtime import display
from .. import runtime
from . import become, fork
from .logins import Escalation, Login, Outcome
from .messages import PluginSetup
from .task import Fields

_REFUSED = re.compile(r"authenticat|unauthorized|permission denied \(|access denied|login failed|\b401\b", re.I)
_BECOME_VERDICT = re.compile(r"(Missing|Incorrect) \S+ password")

_open: dict[int, Any] = {}  # by the caller's number for each


class _Prompted(BaseException):
    """Stops a plugin before it answers a prompt with nothing. Not an `Exception`, so that it passes catch-alls."""


class _LibraryLog(logging.Handler):
    """libssh and paramiko log errors even in a login that goes well."""

    def emit(self, record: logging.LogRecord) -> None:
        display.verbose(3, record.getMessage())


def make(setup: PluginSetup, login: Login) -> Any:
    """The plugin, not yet connected."""
    name = setup.name.removeprefix("ansible.legacy.")
    logging.lastResort = _LibraryLog(logging.WARNING)
    # Ansible's ssh plugin, and those built on it, look for their askpass program beside this one.
    sys.argv[0] = os.path.join(sysconfig.get_path("scripts"), "ansible-playbook")
    identity = {"task_uuid": f"callboard-{os.getpid()}", "ansible_playbook_pid": str(os.getppid())}
    connection = fork.ansible_loader("connection").get(name, Fields(**login.fields), new_stdin=None, **identity)
    connection.connection_lock = lambda: fork.ask("lock")
    connection.connection_unlock = lambda: fork.ask("unlock")
    Display.prompt_until = lambda _, msg, private=False, **options: fork.ask("prompt", str(msg), private).encode()
    configure(connection, login, None)
    if getattr(connection._shell, "_IS_WINDOWS", False):
        raise CallboardError(f"Windows hosts are not supported (the connection is '{name}').")
    return connection


def configure(connection: Any, login: Login, password: str | None) -> None:
    connection._play_context.password = password
    variables = login.variables | ({"ansible_password": password} if password else {})
    if connection.allow_extras:
        variables["_extras"] = login.variables
    keywords = {name: login.fields[name] for name in ("remote_user", "port", "timeout") if login.fields[name]}
    for plugin in filter(None, (connection._shell, vars(connection).get("_sub_plugin", {}).get("obj"), connection)):
        plugin.set_options(task_keys=keywords, var_options=variables)
    if hasattr(type(connection), "ssh_type_conn"):
        connection.ssh_type_conn.set_options(task_keys=keywords, var_options=variables)


def is_refusal(error: Exception) -> bool:
    """Whether a login has failed for want of the right password. Few plugins say so by the error's type."""
    return isinstance(error, AnsibleAuthenticationFailure) or bool(_REFUSED.search(runtime.describe(error)))


def log_in(setup: PluginSetup, number: int, login: Login, is_first: bool) -> bool:
    """Returns whether the plugin can be given a command's input."""
    sends_password = login.sends_password
    while number not in _open:
        connection = make(setup, login)
        takes_password = "ansible_password" in _variable_names(connection)
        if sends_password and takes_password:
            configure(connection, login, fork.ask("obtain", QuestionKind.SSH_PASSWORD))
        try:
            connection._connect()
            if takes_password and (is_first or sends_password):  # some log in only when they have a command
                connection.exec_command("true", sudoable=False)
        except Exception as error:
            if not (takes_password and is_refusal(error)):
                raise
            fork.ask("refused", runtime.describe(error))
            sends_password = True
        else:
            fork.ask("judge", QuestionKind.SSH_PASSWORD, Verdict.ACCEPTED)
            _open[number] = connection
    return bool(_open[number].is_pipelining_enabled())


def execute(setup: PluginSetup, number: int, command: str, stdin: bytes) -> tuple[int, bytes, bytes]:
    return _execute(_open[number], command, stdin, None)


def escalate(
    setup: PluginSetup, number: int, escalation: Escalation, command: str, stdin: bytes, password: str | None
) -> Outcome:
    plugin, wrapped = become.build(escalation, command, password)
    outcome = Outcome()
    _watch_for_prompt(plugin, outcome, can_answer=password is not None)
    try:
        outcome.rc, outcome.stdout, outcome.stderr = _execute(_open[number], wrapped, stdin, plugin)
    except _Prompted:
        outcome.lacks_password = True
    except AnsibleError as error:
        verdict = _BECOME_VERDICT.search(str(error))
        if not verdict:
            raise
        outcome.stderr = f"{plugin.name}: {verdict[0]}".encode()
        outcome.lacks_password = verdict[1] == "Missing"
    outcome.lacks_password |= any(map(plugin.check_missing_password, (outcome.stdout, outcome.stderr)))
    return outcome


def put(setup: PluginSetup, number: int, local: str, remote: str) -> None:
    _open[number].put_file(local, remote)


def fetch(setup: PluginSetup, number: int, remote: str, local: str) -> None:
    _open[number].fetch_file(remote, local)


def close(setup: PluginSetup, number: int) -> None:
    if connection := _open.pop(number, None):
        connection.close()


def _execute(connection: Any, command: str, stdin: bytes, become_plugin: Any) -> tuple[int, bytes, bytes]:
    connection.set_become_plugin(become_plugin)
    rc, stdout, stderr = connection.exec_command(command, in_data=stdin or None, sudoable=become_plugin is not None)
    return int(rc or 0), _as_bytes(stdout), _as_bytes(stderr)


def _as_bytes(output: Any) -> bytes:
    """Plugins give bytes, text or a file."""
    if hasattr(output, "read"):
        output = output.read()
    return output.encode(errors="surrogateescape") if isinstance(output, str) else bytes(output or b"")


def _watch_for_prompt(plugin: Any, outcome: Outcome, *, can_answer: bool) -> None:
    check_success, check_prompt = plugin.check_success, plugin.check_password_prompt
    started = False

    def watch_success(output: bytes) -> bool:
        nonlocal started
        succeeded = bool(check_success(output))
        started |= succeeded
        return succeeded

    def watch_prompt(output: bytes) -> bool:
        if started or not check_prompt(output):
            return False
        if not can_answer:
            raise _Prompted
        outcome.prompted = True
        return True

    plugin.check_success, plugin.check_password_prompt = watch_success, watch_prompt


def _variable_names(connection: Any) -> set[str]:
    options = connection.option_definitions.values()
    return {entry["name"] for option in options for entry in option.get("vars") or ()}
