"""Runs vars plugins."""

from __future__ import annotations

from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from ansible.inventory import group as ansible_group
from ansible.inventory.host import Host

from . import fork
from .messages import PluginSetup
from .values import from_ansible, to_ansible


@cache
def _plugin(setup: PluginSetup) -> tuple[Any, Any]:
    return fork.load_plugin(setup), fork.data_loader(setup)


def describe(setup: PluginSetup) -> tuple[bool, str | None]:
    """Whether it must be enabled by name, and the stage at which it wants to run."""
    plugin, _ = _plugin(setup)
    stage = None
    with suppress(AttributeError, KeyError):
        stage = from_ansible(plugin.get_option("stage"))
    return bool(getattr(plugin, "REQUIRES_ENABLED", False)), stage


def variables(setup: PluginSetup, directory: str, names: list[str], of_hosts: bool) -> list[Any]:
    plugin, loader = _plugin(setup)
    if hasattr(plugin, "get_vars"):
        inventory = _Inventory()
        entities = inventory.hosts(names) if of_hosts else inventory.groups(names)
        found = [plugin.get_vars(loader, directory, entities)]
    else:
        found = list(map(plugin.get_host_vars if of_hosts else plugin.get_group_vars, names))
    return [from_ansible(each or {}, keep_trust=True, keep_encrypted=True) for each in found]


class _Inventory:
    """The caller's hosts and groups as they are now. Each is fetched when the plugin gets to it."""

    def __init__(self) -> None:
        self._hosts: dict[str, Any] = {}
        self._groups: dict[str, Group] = {}

    def hosts(self, names: list[str]) -> list[Any]:
        for name, (own, groups, implicit) in _fetch("hosts", names, self._hosts).items():
            host = self._hosts[name] = Host(name)
            host.vars = to_ansible(own)
            host.implicit = implicit
            host.groups = self.groups(groups)
        return [self._hosts[name] for name in names]

    def groups(self, names: list[str]) -> list[Group]:
        for name, (own, priority, parents) in _fetch("groups", names, self._groups).items():
            self._groups[name] = Group(name, self, to_ansible(own), priority, parents)
        return [self._groups[name] for name in names]


def _fetch(kind: str, names: list[str], known: dict[str, Any]) -> dict[str, Any]:
    wanted = [name for name in names if name not in known]
    return dict(zip(wanted, fork.ask(kind, wanted), strict=True)) if wanted else {}


class Group(ansible_group.Group):  # type: ignore[misc]
    def __init__(self, name: str, inventory: _Inventory, own: dict[str, Any], priority: int, parents: list[str]):
        super().__init__("unchecked")  # the caller has checked the real name
        for fetched in ("hosts", "child_groups", "parent_groups", "depth"):
            delattr(self, fetched)
        self.name = name
        self.vars = own
        self.priority = priority
        self._inventory = inventory
        self._parents = parents

    @cached_property
    def hosts(self) -> list[Any]:
        return self._inventory.hosts(fork.ask("members", self.name))

    @cached_property
    def child_groups(self) -> list[Group]:
        return self._inventory.groups(fork.ask("children", self.name))

    @cached_property
    def parent_groups(self) -> list[Group]:
        return self._inventory.groups(self._parents)

    @cached_property
    def depth(self) -> int:
        return max((parent.depth + 1 for parent in self.parent_groups), default=0)
