"""Inventory and vars plugins written for Ansible, behind callboard's interfaces."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.inventory.graph import Graph, Group, Host, with_ancestors
from ...core.inventory.plugin import InventoryContext, InventoryPlugin, VarsPlugin
from ...core.loader import DataLoader
from ...core.plugin_loader import PluginRef, registry
from ...core.runtime import vault_reads
from ...core.settings import Settings
from ...core.vault import Vault
from .sidecar.client import PluginProcess, Services, plugin_setup
from .sidecar.messages import GroupRecord, PluginSetup, Snapshot


class AnsibleInventoryPlugin(InventoryPlugin):
    def __init__(self, ref: PluginRef) -> None:
        self._ref = ref

    def accepts(self, source: str, context: InventoryContext) -> bool:
        return bool(self._call("inventory:accepts", context.loader, source))

    def parse(self, source: str, context: InventoryContext) -> None:
        before = snapshot_of(context.graph)
        if context.graph.has_vaulted_source:  # it may compose new variables from those
            vault_reads.note()
        arguments = source, before, context.parsed_sources, context.extra_vars, not context.refreshing
        _apply(self._call("inventory:parse", context.loader, *arguments), context.graph)

    def _call(self, function: str, loader: DataLoader, *args: Any) -> Any:
        setup = plugin_setup(self._ref, loader)
        with PluginProcess() as process:
            return process.call(function, setup, *args, loader=loader)


def snapshot_of(graph: Graph) -> Snapshot:
    groups = {
        name: GroupRecord(dict(group.vars), list(group.hosts), list(group.children), group.priority)
        for name, group in graph.groups.items()
    }
    return Snapshot({name: dict(host.vars) for name, host in graph.hosts.items()}, groups)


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

    sees_inventory = True

    def __init__(self, ref: PluginRef) -> None:
        self._ref = ref
        self._lock = threading.Lock()
        self._process: PluginProcess | None = None
        self._setups: dict[str, PluginSetup] = {}  # by the playbook's directory
        settings = registry.settings or Settings()
        loader = DataLoader(settings, Vault(settings))
        setup = plugin_setup(ref, loader)
        with PluginProcess() as process:
            self.requires_enabling, self._stage = process.call("vars_plugins:describe", setup, loader=loader)

    def stage(self, settings: Settings) -> str | None:
        return str(self._stage) if self._stage else None

    def variables(self, loader: DataLoader, directory: str, entity: Host | Group) -> Sequence[Mapping[str, Any]]:
        return self.variables_together(loader, directory, [entity])

    def variables_together(
        self, loader: DataLoader, directory: str, entities: Sequence[Host | Group]
    ) -> Sequence[Mapping[str, Any]]:
        arguments = directory, [entity.name for entity in entities], isinstance(entities[0], Host)
        services = _Neighbours(entities).services()
        with self._lock, vault_reads.apart() as reads:
            setup = self._setups.setdefault(loader.basedir, plugin_setup(self._ref, loader))
            if self._process is None or not self._process.usable:
                self._process = PluginProcess()
            found: list[dict[str, Any]] = self._process.call(
                "vars_plugins:variables", setup, *arguments, loader=loader, services=services
            )
        if reads.vault:
            vault_reads.add_names(name for variables in found for name in variables)
        return found


class _Neighbours:
    """Describes the hosts and groups that a vars plugin reaches from those that it was given."""

    def __init__(self, entities: Sequence[Host | Group]) -> None:
        self._hosts = {entity.name: entity for entity in entities if isinstance(entity, Host)}
        self._groups = {entity.name: entity for entity in entities if isinstance(entity, Group)}

    def services(self) -> Services:
        return {
            "hosts": lambda names: [self._describe_host(self._hosts[name]) for name in names],
            "groups": lambda names: [self._describe_group(self._groups[name]) for name in names],
            "members": lambda name: _noted(self._groups[name].hosts, self._hosts),
            "children": lambda name: _noted(self._groups[name].children, self._groups),
        }

    def _describe_host(self, host: Host) -> tuple[dict[str, Any], list[str], bool]:
        groups = {group.name: group for direct in host.groups.values() for group in with_ancestors([direct])}
        return host.vars, _noted(groups, self._groups), host.implicit

    def _describe_group(self, group: Group) -> tuple[dict[str, Any], int, list[str]]:
        return group.vars, group.priority, _noted(group.parents, self._groups)


def _noted(found: Mapping[str, Any], known: dict[str, Any]) -> list[str]:
    known.update(found)
    return list(found)
