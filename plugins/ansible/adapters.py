"""Gives each kind of plugin written for Ansible the interface that callboard's loader promises."""

from __future__ import annotations

from typing import Any

from ...core.plugin_loader import PluginRef
from ...core.templating.lookup_context import Lookup, LookupContext


def adapt(ref: PluginRef) -> Any:
    if ref.kind in ("filter", "test"):
        from .jinja import load_function

        return load_function(ref)
    if ref.kind == "lookup":
        return _lookup(ref)
    if ref.kind == "action":
        from .actions import action_class

        return action_class(ref)
    from .inventory import AnsibleInventoryPlugin, AnsibleVarsPlugin

    return AnsibleInventoryPlugin(ref) if ref.kind == "inventory" else AnsibleVarsPlugin(ref)


def _lookup(ref: PluginRef) -> Lookup:
    from .sidecar.session import Session

    def run(terms: list[Any], options: dict[str, Any], context: LookupContext) -> list[Any]:
        templar = context.templar
        with Session(ref, templar.loader, templar) as session:
            values: list[Any] = session.call("lookups:run", terms, options, dict(templar.variables))
        return [] if values is None else values

    return run
