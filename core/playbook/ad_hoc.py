"""A task that was typed as a module and its arguments: for `callboard exec`, and on the screen."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from ..errors import OptionsError
from ..loader import DataLoader
from ..plugin_loader import short_name
from ..settings.model import AdHocTask
from ..source import Origin, trusted

# Callback plugins know an ad hoc run by these.
PLAYBOOK_NAME = "__adhoc_playbook__"
_PLAY_NAME = "Ansible Ad-Hoc"
_NEED_A_COMMAND = ("command", "shell", "raw", "script")
_TYPED = Origin("<typed>")


def ad_hoc_play(wanted: AdHocTask, loader: DataLoader) -> dict[str, Any]:
    if short_name(wanted.module) in _NEED_A_COMMAND and not wanted.arguments.strip():
        is_playbook = wanted.pattern.endswith((".yml", ".yaml"))
        hint = "A playbook is run by `callboard PLAYBOOK`." if is_playbook else "Give it with -a."
        raise OptionsError(f"The {wanted.module} module needs a command.", hint=hint)
    # Under `action`, a module that does not exist fails each host, as it does for `ansible`.
    ((module, arguments),) = typed_task(wanted.module, wanted.arguments, loader).items()
    task: dict[str, Any] = {"action": module, "args": arguments}
    if isinstance(arguments, str):
        task = {"action": trusted(f"{module} {arguments}", _TYPED)}
    if wanted.background:
        task |= {"async": wanted.background, "poll": loader.settings.poll_interval}
    return {"name": _PLAY_NAME, "hosts": wanted.pattern, "gather_facts": False, "tasks": [task]}


def typed_task(module: str, arguments: str, loader: DataLoader) -> dict[str, Any]:
    """The arguments are in a task's one-line form, or JSON."""
    if short_name(module) == "import_playbook":
        raise OptionsError("'import_playbook' is not a task.", hint="A playbook is run by `callboard PLAYBOOK`.")
    if len(module.split()) != 1:
        raise OptionsError(f"'{module}' is not a module's name.", hint="Give the arguments apart from it.")
    with suppress(ValueError):
        if isinstance(json.loads(arguments), dict):
            return {trusted(module, _TYPED): loader.parse(arguments, _TYPED.path)}
    return {trusted(module, _TYPED): trusted(arguments, _TYPED)}
