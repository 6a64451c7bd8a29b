"""Gives each kind of plugin written for Ansible the interface that callboard's loader promises."""

from __future__ import annotations

from functools import partial
from typing import Any

from ...core.plugin_loader import PluginRef
from ...core.templating.exports import export_for_lookup
from ...core.templating.lookup_context import Lookup, LookupContext
from ...core.templating.values import takes_markers
from ...core.transport.plugins import BaseConnection
from .actions import action_class
from .become import become_class
from .caches import AnsibleFactCache
from .descriptions import describe
from .inventory import AnsibleInventoryPlugin, AnsibleVarsPlugin
from .modules import AnsibleModule
from .sidecar.client import plugin_setup, task_process


def adapt(ref: PluginRef) -> Any:
    match ref.kind:
        case "module":
            return AnsibleModule(ref.name, ref.path)
        case "action":
            return action_class(ref)
        case "become":
            return become_class(ref.name)
        case "connection":
            return _connection(ref)
        case "cache":
            return partial(AnsibleFactCache, ref)
        case "lookup":
            return _lookup(ref)
        case "inventory":
            return AnsibleInventoryPlugin(ref)
        case "vars":
            return AnsibleVarsPlugin(ref)
    from .jinja import load_function  # imports Jinja

    return load_function(ref)


def _connection(ref: PluginRef) -> type[BaseConnection]:
    class Undescribed(BaseConnection):
        """Loading runs none of the plugin's code, since it holds up the look-ups of all other hosts."""

        @classmethod
        def for_tasks(cls, name: str) -> type[BaseConnection]:
            from .connections import described  # with the ssh plugin, for its options
            from .devices import Device
            from .plugin_shell import ShellConnection

            is_device = describe("connection", "connection", ref.name).is_device
            return described(Device if is_device else ShellConnection, ref.name)

    return Undescribed


def _lookup(ref: PluginRef) -> Lookup:
    @takes_markers  # the plugin's own marks are read where it is imported
    def run(terms: list[Any], options: dict[str, Any], context: LookupContext) -> list[Any]:
        templar = context.templar
        setup = plugin_setup(ref, templar.loader)
        arguments = export_for_lookup(terms), export_for_lookup(options)
        process = task_process()
        packed = map(process.references.pack, arguments)
        found = process.call("lookups:run", setup, *packed, dict(templar.variables), templar=templar)
        values: list[Any] = process.references.unpack(found)
        return values

    return run
