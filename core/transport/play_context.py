"""Makes a task's PlayContext from its variables, keywords and settings, by Ansible's precedence."""

from __future__ import annotations

import os
import pwd
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from ..errors import CallboardError
from ..plugin_api.play_context import PYTHONS, PlayContext
from ..runtime import vault_reads
from ..settings import Settings
from ..templating import Templar
from ..values import masking
from .options import ConfigOption, as_list
from .plugins import connection_plugin

_DISCOVERY_MODES = ("auto", "auto_silent", "auto_legacy", "auto_legacy_silent")
_WINDOWS_SHELLS = ("powershell", "cmd")
_BARE_NAME = re.compile(r"(?:(?:\S*/)?env +)?([\w.+-]+)")

SILENCE = ConfigOption(("callboard_silence_timeout",), env=("CALLBOARD_SILENCE_TIMEOUT",), default=60, kind=int)
_GENERAL = {
    "connection": ConfigOption(("ansible_connection",), setting="connection", kind=str),
    "become": ConfigOption(("ansible_become",), setting="become", kind=bool),
    "executable": ConfigOption(("ansible_shell_executable",), setting="executable", kind=str),
    "shell_type": ConfigOption(("ansible_shell_type",), kind=str),
    "remote_tmp": ConfigOption(("ansible_remote_tmp",), setting="remote_tmp", kind=str),
    "python": ConfigOption(("ansible_python_interpreter",), setting="interpreter_python", kind=str),
    "pythons": ConfigOption(("ansible_interpreter_python_fallback",)),
    "silence": SILENCE,
}
_TIMEOUT_KEYS = (("defaults", "timeout"), ("ssh_connection", "timeout"))
_TIMEOUT_VARIABLES = ("ANSIBLE_TIMEOUT", "ANSIBLE_SSH_TIMEOUT")
_BECOME_METHOD = {"become_method": ConfigOption(("ansible_become_method",), setting="become_method", kind=str)}


def make_play_context(
    settings: Settings, host: str, keywords: Mapping[str, Any], templar: Templar, lock_descriptor: int
) -> PlayContext:
    """`templar` has the variables of `host`, which is the delegate if there is one."""
    secrets: dict[str, str] = {}

    def resolve(options: Mapping[str, ConfigOption]) -> dict[str, Any]:
        values = {}
        for name, option in options.items():
            if not option.secret:
                values[name] = option.resolve(name, settings, keywords, templar)
                continue
            with vault_reads.apart():  # a password goes to the login alone, and into no result
                value = option.resolve(name, settings, keywords, templar)
            if value:
                masking.add_sensitive(value)
                secrets[name] = value
        return values

    general = resolve(_GENERAL)
    if general["shell_type"] in _WINDOWS_SHELLS:
        raise CallboardError(f"Windows hosts are not supported (ansible_shell_type is {general['shell_type']}).")
    connection = connection_plugin(general["connection"])
    options = resolve(connection.options_for(templar))
    user = options.get("remote_user") or None
    method = settings.become_method
    become_options = {}
    if general["become"]:
        method = resolve(_BECOME_METHOD)["become_method"]
        become_options = resolve(connection.become_plugin(method).options)
    become_user = become_options.get("become_user") or "root"
    same_user = become_user == (controller_user() if connection.is_local else user)
    context = PlayContext(
        host=str(host),
        connection=general["connection"],
        address=options.get("address") or str(host),
        port=options.get("port"),
        remote_user=user,
        options=options,
        become=general["become"],
        become_method=method,
        become_user=become_user,
        become_options=become_options,
        secrets=secrets,
        escalates=general["become"] and (settings.become_allow_same_user or not same_user),
        executable=general["executable"] or "/bin/sh",
        remote_tmp=general["remote_tmp"],
        python="" if general["python"] in _DISCOVERY_MODES else general["python"],
        pythons=as_list(general["pythons"]) or PYTHONS,
        silence_timeout=max(1, general["silence"], options.get("least_silence_timeout") or 0),
        lock_descriptor=lock_descriptor,
    )
    return connection.adjust(context)


def python_places(python: str, path: str) -> tuple[str, ...]:
    """Ansible starts the interpreter in the task's environment, so the task's PATH finds a bare name."""
    bare = _BARE_NAME.fullmatch(python)
    return tuple(os.path.join(directory or ".", bare[1]) for directory in path.split(":")) if bare else ()


def connection_variables(
    settings: Settings, host: str, keywords: Mapping[str, Any], variables: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """What a task's templates see of the connection, where no variable of that name is set.

    `variables` are the task's own: ansible_host and ansible_ssh_host, and their like, stand in for each other.
    """
    timeout = None if "timeout" in settings.from_flags else settings.option(_TIMEOUT_KEYS, _TIMEOUT_VARIABLES)
    with_ssh_alias = {
        "host": host,
        "user": keywords.get("remote_user", settings.remote_user),
        "port": keywords.get("port", settings.remote_port),
        "private_key_file": settings.private_key_file,
        "timeout": int(timeout) if timeout and timeout.isdecimal() else settings.timeout,
        "pipelining": False,
    }
    fallbacks = {
        "ansible_connection": keywords.get("connection", settings.connection),
        "ansible_shell_executable": settings.executable,
        "ansible_module_compression": "ZIP_DEFLATED",
    }
    for name, default in with_ssh_alias.items():
        usual, older = f"ansible_{name}", f"ansible_ssh_{name}"
        fallbacks[usual] = default
        if variables is not None:
            fallbacks[usual] = fallbacks[older] = variables.get(older, variables.get(usual, default))
    return {name: value for name, value in fallbacks.items() if value is not None}


@cache
def controller_user() -> str:
    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return ""
