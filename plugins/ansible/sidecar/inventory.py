"""Runs inventory plugins."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ansible.errors import AnsibleError
from ansible.inventory.data import InventoryData
from ansible.plugins import inventory as inventory_plugins
from ansible.template import trust_as_template

from . import fork
from .messages import GroupRecord, PluginSetup, Snapshot
from .values import from_ansible, to_ansible


def accepts(setup: PluginSetup, source: str) -> bool:
    return bool(fork.load_plugin(setup).verify_file(source))


def parse(
    setup: PluginSetup, source: str, before: Snapshot, parsed: list[str], extra_vars: Any, cached: bool
) -> Snapshot:
    """The inventory's shape after this source, with only the variables that it set."""
    data = build(before)
    data.processed_sources = parsed
    data.current_source = source
    earlier = {(type(each), each.name): dict(each.vars) for each in (*data.hosts.values(), *data.groups.values())}
    inventory_plugins.load_extra_vars = lambda loader: to_ansible(extra_vars)
    loader = fork.data_loader(setup)
    plugin = _named_as_in(source, fork.load_plugin(setup), loader)
    plugin.parse(data, loader, source, cache=cached)
    with suppress(AttributeError):  # it has no cache
        plugin.update_cache_if_changed()

    def new_variables(entity: Any) -> Any:
        old = earlier.get((type(entity), entity.name), {})
        new = {name: value for name, value in entity.vars.items() if name not in old or old[name] is not value}
        return from_ansible(_trust(new) if plugin.trusted_by_default else new, keep_trust=True, keep_encrypted=True)

    hosts = {from_ansible(name): new_variables(host) for name, host in data.hosts.items()}
    groups = {from_ansible(name): _record(group, new_variables(group)) for name, group in data.groups.items()}
    return Snapshot(hosts, groups)


def _named_as_in(source: str, plugin: Any, loader: Any) -> Any:
    """A plugin refuses a file whose `plugin` key is not the name by which it was loaded."""
    with suppress(AnsibleError, TypeError, KeyError):
        named = fork.ansible_loader("inventory").get(str(loader.load_from_file(source, cache="none")["plugin"]))
        if type(named) is type(plugin):
            return named
    return plugin


def _record(group: Any, variables: dict[str, Any]) -> GroupRecord:
    hosts = [from_ansible(host.name) for host in group.hosts]
    children = [from_ansible(child.name) for child in group.child_groups]
    return GroupRecord(variables, hosts, children, group.priority)


def build(snapshot: Snapshot) -> Any:
    data = InventoryData()
    for name, record in snapshot.groups.items():
        group = data.groups[data.add_group(name)]
        group.vars = to_ansible(record.variables)
        group.priority = record.priority
    for name, own in snapshot.hosts.items():
        data.hosts[data.add_host(name)].vars = to_ansible(own)
    for name, record in snapshot.groups.items():
        for child in record.children:
            data.groups[name].add_child_group(data.groups[child])
    for name, record in snapshot.groups.items():
        for host in record.hosts:
            data.groups[name].add_host(data.hosts[host])
    return data


def _trust(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _trust(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_trust(item) for item in value]
    return trust_as_template(value) if isinstance(value, str) else value
