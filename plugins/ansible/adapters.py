"""Gives each kind of plugin written for Ansible the interface that callboard's loader promises."""

from __future__ import annotations

from typing import Any

from ...core.plugin_loader import PluginRef
from ...core.templating.lookup_context import Lookup, LookupContext
from .actions import action_class
from .inventory import AnsibleInventoryPlugin, AnsibleVarsPlugin
from .modules import AnsibleModule
from .sidecar.client import PluginProcess


def adapt(ref: PluginRef) -> Any:
    match ref.kind:
        case "module":
            return AnsibleModule(ref.name, ref.path)
        case "action":
            return action_class(ref)
        case "lookup":
            return _lookup(ref)
        case "inventory":
            return AnsibleInventoryPlugin(ref)
        case "vars":
            return AnsibleVarsPlugin(ref)
    from .jinja import load_function  # imports Jinja

    return load_function(ref)


def _lookup(ref: PluginRef) -> Lookup:
    def run(terms: list[Any], options: dict[str, Any], context: LookupContext) -> list[Any]:
        templar = context.templar
        with PluginProcess(ref, templar.loader, templar) as process:
            values: list[Any] = process.call("lookups:run", terms, options, dict(templar.variables))
        return [] if values is None else values

    return run
