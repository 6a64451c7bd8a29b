"""The options of connection and become plugins written for Ansible, as callboard resolves them for each task.

We pass on the variables that a plugin's documentation names. Ansible then adds the environment and ansible.cfg.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Mapping
from typing import Any

from ...core.errors import CallboardError
from ...core.plugin_loader import PluginRef, registry
from ...core.settings import Settings
from ...core.transport.options import ConfigOption
from ...core.values.plain_data import to_plain
from .patience import answer_in_time, in_turn, silence_timeout
from .sidecar.client import PluginProcess, plugin_setup
from .sidecar.logins import Definition
from .sidecar.messages import PluginSetup

_SECRET = re.compile(r"(?:pass|password|passphrase|token|secret|secret_access_key|secret_key|api_key)$")

_answers: dict[tuple[str, str], Any] = {}
_turns: dict[tuple[str, str], threading.RLock] = {}


def setup_of(kind: str, name: str) -> PluginSetup:
    return plugin_setup(PluginRef(kind, name, finder="", path=""), None)


def describe(function: str, kind: str, name: str) -> Any:
    """What that function of the sidecar's `descriptions.py` says. A worker asks once, unless it fails."""
    key = function, name
    if key in _answers:
        return _answers[key]
    setup = setup_of(kind, name)
    seconds = silence_timeout(registry.settings or Settings())
    try:
        with answer_in_time("It", seconds), in_turn(_turns.setdefault(key, threading.RLock())):
            if key not in _answers:
                with PluginProcess() as process:
                    _answers[key] = process.call(f"descriptions:{function}", setup)
    except CallboardError as error:
        raise CallboardError(f"The {kind} plugin '{name}' cannot be used: {error}") from error
    return _answers[key]


def config_option(definition: Definition, **fields: Any) -> ConfigOption:
    return ConfigOption(definition.variables, definition.ini, definition.env, kind=str, **fields)


def variable_options(owner: str, definitions: Iterable[Definition]) -> dict[str, ConfigOption]:
    """One for each variable. `owner` keeps a connection's secrets apart from those of become."""
    return {
        f"{owner}:{variable}": ConfigOption((variable,), kind=str if secret else object, secret=secret)
        for definition in definitions
        for secret in [bool(_SECRET.search(definition.name))]
        for variable in definition.variables
    }


def variables_of(owner: str, *resolved: Mapping[str, Any]) -> dict[str, Any]:
    """The values that `variable_options` have found."""
    return {
        key.removeprefix(f"{owner}:"): to_plain(value)
        for values in resolved
        for key, value in values.items()
        if key.startswith(f"{owner}:") and value is not None
    }
