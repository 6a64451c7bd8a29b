"""The run's inventory: which hosts a pattern names, and which variables each host brings."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from ..errors import CallboardError, OptionsError
from ..loader import DataLoader
from ..runtime import display
from ..source import origin_of
from ..values.decoding import decode_text
from ..values.merge import combine
from ..values.names import warn_if_reserved
from .graph import LOCALHOST_NAMES, Graph, Group, Host
from .patterns import Matcher, split_pattern
from .plugin import InventoryContext
from .sources import parse_sources
from .vars_plugins import Layer, VarsPlugins

if TYPE_CHECKING:
    from ..settings import Settings


class Inventory:
    """It lives in the parent. What its methods return is shared, so never change it."""

    def __init__(self, settings: Settings, loader: DataLoader, extra_vars: Mapping[str, Any]) -> None:
        self._settings = settings
        self._loader = loader
        self._extra_vars = extra_vars
        self._merge = settings.hash_behaviour == "merge"
        self.sources = [_absolute(source) for source in settings.inventory if source]
        self._folders = [
            source if os.path.isdir(source) else os.path.dirname(source)
            for source in self.sources
            if "," not in source or os.path.exists(source)
        ]
        self._run_time_changes: list[Callable[[], bool]] = []
        self._limit: list[str] = []
        self._allowed: frozenset[str] | None = None  # this and the next two are caches
        self._groups: dict[str, list[str]] | None = None
        self._layers: dict[str, dict[tuple[str, ...], list[Layer]]] = {}
        self._load(refreshing=settings.flush_cache)
        self._apply_limit()

    @property
    def hosts(self) -> Mapping[str, Host]:
        """Without the implicit localhost."""
        return self._graph.hosts

    def match(self, pattern: str | Sequence[str], *, limited: bool = True, order: str | None = None) -> list[str]:
        terms = split_pattern(pattern)
        hosts = self._select(terms) if pattern else []
        if limited and self._limit:
            if self._allowed is None:
                self._allowed = frozenset(self._select(self._limit))
            hosts = [host for host in hosts if host in self._allowed]
        return _ordered(hosts, order)

    def resolve(self, name: str) -> str | None:
        """The host's name, making the implicit localhost if need be."""
        host = self._graph.find_host(name)
        return host.name if host else None

    def groups(self) -> dict[str, list[str]]:
        """The `groups` variable: the same object until something changes."""
        if self._groups is None:
            self._groups = {name: self._graph.members(name) for name in self._graph.groups}
        return self._groups

    def group_names(self, host: str) -> list[str]:
        return sorted(group.name for group in self._graph.groups_of(self._host(host)))

    def layers(self, host: str, playbook_folders: Sequence[str] | None = None) -> list[Layer]:
        """A host's (label, variables), lowest precedence first. A group's mapping is one object for all its hosts.

        `playbook_folders` hold group_vars/ and host_vars/; by default, only the playbook's own folder does.
        """
        folders = tuple(playbook_folders or [self._loader.basedir])
        if self._vars_plugins.notice_new_plugins():
            self._layers = {}
        known = self._layers.setdefault(host, {})
        if folders not in known:
            known[folders] = self._stack(self._host(host), folders)
        return known[folders]

    def add_host(self, name: str, groups: Sequence[str], variables: Mapping[str, Any]) -> bool:
        """True if anything changed."""
        return self._change(name, partial(self._add_host, name, groups, variables))

    def join_group(self, host: str, group: str, parents: Sequence[str]) -> bool:
        """True if anything changed."""
        return self._change(host, partial(self._join_group, host, group, parents))

    def refresh(self) -> None:
        """Read the sources again. What add_host and group_by did is kept."""
        localhost = self._graph.localhost
        self._load(refreshing=True)
        if localhost and localhost.implicit:
            self._graph.find_host(localhost.name)
        for change in self._run_time_changes:
            change()
        self._graph.settle()

    def _load(self, *, refreshing: bool) -> None:
        graph = Graph(self._settings)
        parse_sources(
            self.sources, InventoryContext(graph, self._loader, self._settings, self._extra_vars, refreshing, [])
        )
        vars_plugins = VarsPlugins(self._settings, self._loader)
        vars_plugins.notice_new_plugins()
        entities: list[Host | Group] = [*graph.groups.values(), *graph.hosts.values()]
        for entity in entities:
            for _, variables in vars_plugins.layers("inventory", self._folders, [entity]):
                entity.vars = combine(entity.vars, variables, self._merge)
            warn_if_reserved(entity.vars)
        self._graph, self._vars_plugins = graph, vars_plugins
        self._layers, self._groups, self._allowed = {}, None, None

    def _apply_limit(self) -> None:
        is_empty = not self._graph.members("all")
        if is_empty and self._settings.localhost_warning:
            display.warn(
                "provided hosts list is empty, only localhost is available. "
                "Note that the implicit localhost does not match 'all'"
            )
        limit = self._settings.limit or ""
        names_a_file = limit.startswith("@") and os.path.isfile(limit[1:])  # whose path may have spaces or colons
        for term in [limit] if names_a_file else split_pattern(limit):
            self._limit += _read_limit_file(term[1:]) if term.startswith("@") else [term]
        if not self.match("all") and not is_empty:
            raise CallboardError("Specified inventory, host pattern and/or --limit leaves us with no hosts to target.")

    def _select(self, terms: Sequence[str]) -> list[str]:
        graph = self._graph
        matcher = Matcher(graph.hosts, graph.groups, graph.members, self.resolve, self._settings.host_pattern_mismatch)
        return matcher.select(terms)

    def _host(self, name: str) -> Host:
        """A host that a refresh has dropped may still be in the play; it has no groups and no variables."""
        return self._graph.find_host(name) or Host(name)

    def _stack(self, host: Host, playbook_folders: Sequence[str]) -> list[Layer]:
        everything, groups = [self._graph.groups["all"]], self._graph.groups_of(host)
        from_plugins = partial(self._vars_plugins.layers, "task")
        steps: dict[str, Callable[[], list[Layer]]] = {
            "all_inventory": lambda: _inventory_layers(everything),
            "groups_inventory": lambda: _inventory_layers(groups),
            "all_plugins_inventory": lambda: from_plugins(self._folders, everything),
            "all_plugins_play": lambda: from_plugins(playbook_folders, everything),
            "groups_plugins_inventory": lambda: from_plugins(self._folders, groups),
            "groups_plugins_play": lambda: from_plugins(playbook_folders, groups),
        }
        layers = []
        for step in self._settings.precedence:
            if step in steps:
                layers += steps[step]()
            else:
                display.warn(f"Ignoring unknown variable precedence entry: {step}")
        own = host.vars | {
            "inventory_hostname": host.name,
            "inventory_hostname_short": host.short_name,
            "group_names": sorted(group.name for group in groups),
        }
        layers.append((f"inventory host {host.name}", own))
        return layers + from_plugins([*self._folders, *playbook_folders], [host])

    def _change(self, host: str, change: Callable[[], bool]) -> bool:
        changed = change()
        self._run_time_changes.append(change)  # even one that changed nothing may, after a refresh
        if changed:
            self._graph.settle()
            self._layers.pop(host, None)
            self._groups = self._allowed = None
        return changed

    def _add_host(self, name: str, groups: Sequence[str], variables: Mapping[str, Any]) -> bool:
        graph = self._graph
        changed = name not in graph.hosts
        host = graph.hosts[graph.add_host(name, "all" if changed else None)]
        if (combined := combine(host.vars, variables, self._merge)) != host.vars:
            host.vars, changed = combined, True
        for group in groups:
            changed |= graph.join(host, graph.groups[graph.add_group(group)])
        return changed

    def _join_group(self, name: str, group: str, parents: Sequence[str]) -> bool:
        graph = self._graph
        if (host := graph.find_host(name)) is None:  # a refresh dropped it
            return False
        group = graph.add_group(group)
        adopted = [graph.add_child(graph.add_group(parent), group) for parent in parents]
        if any(adopted):
            self._layers = {}
        return graph.join(host, graph.groups[group]) or any(adopted)


def match_in_groups(pattern: str | Sequence[str], groups: Mapping[str, Sequence[str]]) -> list[str]:
    """Match against the `groups` variable, which is all that a worker has of the inventory."""
    hosts = dict.fromkeys(host for members in groups.values() for host in members)

    def resolve(name: str) -> str | None:
        return next((host for host in hosts if host in LOCALHOST_NAMES), name) if name in LOCALHOST_NAMES else None

    return Matcher(hosts, groups, groups.__getitem__, resolve, "warning").select(split_pattern(pattern))


def _absolute(source: str) -> str:
    return source if "," in source and not os.path.exists(source) else os.path.abspath(os.path.expanduser(source))


def _inventory_layers(groups: Sequence[Group]) -> list[Layer]:
    return [(f"inventory group {group.name}", group.vars) for group in groups if group.vars]


def _read_limit_file(path: str) -> list[str]:
    try:
        with open(path, "rb") as file:
            terms = [term for line in decode_text(file.read(), path).splitlines() if (term := line.strip())]
    except IsADirectoryError:
        raise CallboardError(f'Limit starting with "@" must be a file, not a directory: {path}') from None
    except OSError as error:
        raise CallboardError(f"Unable to find limit file {path}: {error.strerror}.") from None
    if not terms:
        display.warn(f"The limit file {path} is empty, so it leaves out no host.")
    return terms


def _ordered(hosts: list[str], order: str | None) -> list[str]:
    if order in ("sorted", "reverse_sorted"):
        hosts.sort(reverse=order == "reverse_sorted")
    elif order == "reverse_inventory":
        hosts.reverse()
    elif order == "shuffle":
        import random

        random.shuffle(hosts)
    elif order not in (None, "inventory"):
        hint = "Use inventory, reverse_inventory, sorted, reverse_sorted or shuffle."
        raise OptionsError(f"Invalid 'order' specified for inventory hosts: {order}", origin_of(order), hint)
    return hosts
