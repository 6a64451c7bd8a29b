"""Has a become plugin build its command, and recognise its prompt."""

from __future__ import annotations

import secrets
from typing import Any

from ....core.errors import CallboardError
from . import fork
from .logins import Escalation
from .messages import PluginSetup
from .values import from_ansible

_last_built: dict[str, Any] = {}  # by name: a plugin's prompt may be made anew with each command


def wrap(setup: PluginSetup, escalation: Escalation, command: str) -> str:
    """Some plugins forbid or hide the prompt unless they have a password, so they are given a stand-in."""
    plugin, wrapped = build(escalation, command, secrets.token_hex(12))
    _last_built[setup.name] = plugin
    return wrapped


def is_prompt(setup: PluginSetup, line: str) -> bool:
    """The line comes without the space that some prompts end in."""
    plugin = _last_built[setup.name]
    return any(plugin.check_password_prompt(text.encode()) for text in (line, f"{line} "))


def build(escalation: Escalation, command: str, password: str | None) -> tuple[Any, str]:
    """The plugin, and what runs `command` through it."""
    shell = fork.ansible_loader("shell").get("sh")
    shell.executable = escalation.executable
    plugin = fork.load_plugin(escalation.setup)

    def built_with(password: str | None) -> str:
        plugin.set_options(var_options=escalation.variables, direct=escalation.options)
        if plugin.has_option("become_pass"):
            plugin.set_option("become_pass", password)
        return str(from_ansible(plugin.build_become_command(command, shell)))

    if password and (stand_in := secrets.token_hex(12)) in built_with(stand_in):
        name = escalation.setup.name
        raise CallboardError(f"The become plugin '{name}' would put the password on a command line, for all to read.")
    return plugin, built_with(password)
