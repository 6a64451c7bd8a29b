"""Inventory and vars plugins written for Ansible, behind callboard's interfaces."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.inventory.graph import Graph, Group, Host
from ...core.inventory.plugin import InventoryContext, InventoryPlugin, VarsPlugin
from ...core.loader import DataLoader
from ...core.plugin_loader import PluginRef, registry
from ...core.runtime import vault_reads
from ...core.settings import Settings
from ...core.vault import Vault
from .sidecar.client import PluginProcess
from .sidecar.messages import GroupRecord, Snapshot


class AnsibleInventoryPlugin(InventoryPlugin):
    def __init__(self, ref: PluginRef) -> None:
        self._ref = ref

    def accepts(self, source: str, context: InventoryContext) -> bool:
        with PluginProcess(self._ref, context.loader) as process:
            return bool(process.call("inventory:accepts", source))

    def parse(self, source: str, context: InventoryContext) -> None:
        before = _snapshot(context.graph)
        if context.graph.has_vaulted_source:  # it may compose new variables from those
            vault_reads.note()
        with PluginProcess(self._ref, context.loader) as process:
            cached = not context.refreshing
            after = process.call("inventory:parse", source, before, context.parsed_sources, context.extra_vars, cached)
        _apply(after, context.graph)


def _snapshot(graph: Graph) -> Snapshot:
    groups = {
        name: GroupRecord(group.vars, list(group.hosts), list(group.children), group.priority)
        for name, group in graph.groups.items()
    }
    return Snapshot({name: host.vars for name, host in graph.hosts.items()}, groups)


def _apply(after: Snapshot, graph: Graph) -> None:
    for name in graph.hosts.keys() - after.hosts.keys():
        graph.remove_host(name)
    for name in graph.groups.keys() - after.groups.keys():
        graph.remove_group(name)
    for name, variables in after.hosts.items():
        graph.set_host_variables(graph.add_host(name), variables)
    names = {name: graph.add_group(name) for name in after.groups}
    for name, record in after.groups.items():
        group = graph.groups[names[name]]
        for variable, value in record.variables.items():
            graph.set_variable(group.name, variable, value)
        if record.priority != group.priority:
            graph.set_variable(group.name, "ansible_group_priority", record.priority)
        for child in record.children:
            graph.add_child(group.name, names[child])
        for host in record.hosts:
            graph.join(graph.hosts[host], group)


class AnsibleVarsPlugin(VarsPlugin):
    """It is asked about every host and group, so one fork serves it for the whole run."""

    def __init__(self, ref: PluginRef) -> None:
        self._ref = ref
        self._lock = threading.Lock()
        self._process: PluginProcess | None = None
        settings = registry.settings or Settings()
        with PluginProcess(ref, DataLoader(settings, Vault(settings))) as process:
            self.requires_enabling, self._stage = process.call("inventory:describe_vars_plugin")

    def stage(self, settings: Settings) -> str | None:
        return str(self._stage) if self._stage else None

    def variables(self, loader: DataLoader, folder: str, entity: Host | Group) -> Sequence[Mapping[str, Any]]:
        groups = list(entity.groups) if isinstance(entity, Host) else None
        with self._lock:
            process = self._process or PluginProcess(self._ref, loader)
            self._process = process
            try:
                with vault_reads.apart() as reads:
                    found = process.call("inventory:variables", folder, entity.name, entity.vars, groups)
                if reads.vault:
                    vault_reads.add_names(found)
                return [found]
            except BaseException:
                self._process = None
                process.close()
                raise
