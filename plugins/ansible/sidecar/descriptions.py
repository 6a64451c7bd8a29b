"""Reads what a connection or become plugin says of itself."""

from __future__ import annotations

from typing import Any

from ansible import constants
from ansible.plugins.connection import NetworkConnectionBase

from ....core.errors import CallboardError
from . import fork
from .logins import Definition, Description
from .messages import PluginSetup
from .values import from_ansible

_DEVICE_HELPERS = ("cliconf", "netconf", "httpapi")
_DEVICE_TRANSPORTS = ("ansible.netcommon.libssh", "ansible.netcommon.paramiko_ssh", "paramiko_ssh")


def become(setup: PluginSetup) -> Description:
    plugin = _plugin_class(setup)
    return Description(_definitions("become", plugin), needs_terminal=plugin.require_tty or not plugin.pipelining)


def connection(setup: PluginSetup) -> Description:
    plugin = _plugin_class(setup)
    if ".ps1" in plugin.module_implementation_preferences:
        raise CallboardError("It is for Windows hosts, which are not supported.")
    is_device = bool(plugin.force_persistence) or issubclass(plugin, NetworkConnectionBase)
    helpers = _options_of("shell", "sh")
    if plugin.transport == "ansible.netcommon.network_cli":
        helpers += [option for name in _DEVICE_TRANSPORTS for option in _options_of("connection", name)]
    prefix = getattr(plugin, "extras_prefix", None) or f"ansible_{setup.name.rpartition('.')[2]}_"
    return Description(
        _definitions("connection", plugin),
        helpers,
        is_device=is_device,
        default_user=plugin.default_user,
        extras_prefix=prefix if plugin.allow_extras else "",
    )


def network_os(setup: PluginSetup) -> Description:
    return Description([option for kind in _DEVICE_HELPERS for option in _options_of(kind, setup.name)])


def facts_module(setup: PluginSetup) -> Any:
    return from_ansible(constants.config.get_config_value("CONNECTION_FACTS_MODULES").get(setup.name))


def _plugin_class(setup: PluginSetup) -> Any:
    plugin = fork.load_plugin(setup, class_only=True)
    if not setup.name.startswith("ansible.legacy."):
        fork.suggest_preloading(setup.kind, [setup.name])
    return plugin


def _options_of(kind: str, name: str) -> list[Definition]:
    """None if there is no such plugin. If one is needed and broken, the connection says so."""
    try:
        plugin = fork.ansible_loader(kind).get(name, class_only=True)
    except Exception:
        return []
    if plugin is None:
        return []
    fork.suggest_preloading(kind, [name])
    return _definitions(kind, plugin)


def _definitions(kind: str, plugin: Any) -> list[Definition]:
    documented = from_ansible(constants.config.get_configuration_definitions(kind, plugin._load_name))
    return [
        Definition(
            name,
            variables=tuple(entry["name"] for entry in option.get("vars") or ()),
            ini=tuple((entry["section"], entry["key"]) for entry in option.get("ini") or ()),
            env=tuple(entry["name"] for entry in option.get("env") or ()),
            default=option.get("default"),
        )
        for name, option in documented.items()
    ]
