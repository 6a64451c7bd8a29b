"""The run's inventory: which hosts a pattern names, and which variables each host brings."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from ..errors import CallboardError, OptionsError, suggest
from ..loader import DataLoader
from ..runtime import display
from ..settings import Settings
from ..source import origin_of
from ..values.decoding import decode_text
from ..values.merge import combine
from ..values.names import warn_if_reserved
from .graph import LOCALHOST_NAMES, Graph, Group, Host
from .patterns import Matcher, split_pattern
from .plugin import InventoryContext
from .sources import parse_sources
from .vars_plugins import Layer, VarsPlugins

Amendments = Mapping[str, dict[str, Any]]  # variables, by the name of a host or group

_ORDERS: dict[str, Callable[[list[str]], list[str]]] = {
    "inventory": list,
    "reverse_inventory": lambda hosts: hosts[::-1],
    "sorted": sorted,
    "reverse_sorted": lambda hosts: sorted(hosts, reverse=True),
    "shuffle": lambda hosts: random.sample(hosts, len(hosts)),
}


class Inventory:
    """It lives in the parent. What its methods return is shared, so never change it."""

    def __init__(self, settings: Settings, loader: DataLoader, extra_vars: Mapping[str, Any]) -> None:
        self._settings = settings
        self._loader = loader
        self._extra_vars = extra_vars
        self._merge = settings.hash_behaviour == "merge"
        self.sources = [_absolute(source) for source in settings.inventory if source]
        self._directories = [
            source if os.path.isdir(source) else os.path.dirname(source)
            for source in self.sources
            if not _is_host_list(source)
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

    @property
    def graph(self) -> Graph:
        return self._graph

    def match(self, pattern: str | Sequence[str], *, limited: bool = True, order: str | None = None) -> list[str]:
        terms = split_pattern(pattern)
        hosts = self._select(terms) if pattern else []
        if limited and self._limit:
            if self._allowed is None:
                self._allowed = frozenset(self._select(self._limit))
            hosts = [host for host in hosts if host in self._allowed]
        return _ordered(hosts, "inventory" if order is None else order)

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

    def layers(self, host: str, playbook_directories: Sequence[str] | None = None) -> list[Layer]:
        """A host's (label, variables), lowest precedence first. A group's mapping is one object for all its hosts.

        `playbook_directories` hold group_vars/ and host_vars/; by default, only the playbook's own directory does.
        """
        directories = tuple(playbook_directories or [self._loader.basedir])
        if self._vars_plugins.notice_new_plugins():
            self._layers = {}
        known = self._layers.setdefault(host, {})
        if directories not in known:
            known[directories] = self._stack(self._host(host), directories)
        return known[directories]

    def add_host(self, name: str, groups: Sequence[str], variables: Mapping[str, Any]) -> bool:
        """True if anything changed."""
        return self._change(name, partial(self._add_host, name, groups, variables))

    def join_group(self, host: str, group: str, parents: Sequence[str]) -> bool:
        """True if anything changed."""
        return self._change(host, partial(self._join_group, host, group, parents))

    def amend(self, hosts: Amendments, groups: Amendments) -> None:
        """Give hosts and groups these variables, in place of their own of the same names. A refresh drops them."""
        graph = self._graph
        for name, variables in hosts.items():
            if host := graph.find_host(name):
                host.vars = host.vars | variables
        for name, variables in groups.items():
            if group := graph.groups.get(name):
                group.vars = {key: value for key, value in group.vars.items() if key not in variables}
                for key, value in variables.items():
                    graph.set_variable(name, key, value)
        self._layers = {}

    def refresh(self) -> None:
        """Read the sources again. What add_host and group_by did is kept."""
        localhost = self._graph.localhost
        self._load(refreshing=True)
        if localhost and localhost.implicit:
            self._graph.find_host(localhost.name)
        for change in self._run_time_changes:
            change()
        self._graph.complete()

    def _load(self, *, refreshing: bool) -> None:
        graph = Graph(self._settings)
        context = InventoryContext(
            graph=graph,
            loader=self._loader,
            settings=self._settings,
            extra_vars=self._extra_vars,
            refreshing=refreshing,
            parsed_sources=[],
        )
        parse_sources(self.sources, context)
        vars_plugins = VarsPlugins(self._settings, self._loader)
        vars_plugins.notice_new_plugins()
        entities: list[Host | Group] = [*graph.groups.values(), *graph.hosts.values()]
        for entity in entities:
            for _, variables in vars_plugins.layers("inventory", self._directories, [entity]):
                entity.vars = combine(entity.vars, variables, self._merge)
            warn_if_reserved(entity.vars)
        self._graph = graph
        self._vars_plugins = vars_plugins
        self._layers = {}
        self._groups = self._allowed = None

    def _apply_limit(self) -> None:
        is_empty = not self._graph.members("all")
        if is_empty and self._settings.localhost_warning:
            display.warn("The inventory has no hosts. A play can still name 'localhost', which 'all' leaves out.")
        limit = self._settings.limit or ""
        names_a_file = limit.startswith("@") and os.path.isfile(limit[1:])  # whose path may have spaces or colons
        terms = [limit] if names_a_file else split_pattern(limit)
        for term in terms:
            self._limit += _read_limit_file(term[1:]) if term.startswith("@") else [term]
        if not self.match("all") and not is_empty:
            hint = suggest(limit, [*self._graph.hosts, *self._graph.groups])
            raise CallboardError(f"--limit '{limit}' leaves none of the inventory's hosts.", hint=hint)

    def _select(self, terms: Sequence[str]) -> list[str]:
        graph = self._graph
        matcher = Matcher(
            hosts=graph.hosts,
            groups=graph.groups,
            members=graph.members,
            resolve=self.resolve,
            on_mismatch=self._settings.host_pattern_mismatch,
            suggests=terms is self._limit,
        )
        return matcher.select(terms)

    def _host(self, name: str) -> Host:
        """A host that a refresh has dropped may still be in the play; it has no groups and no variables."""
        return self._graph.find_host(name) or Host(name)

    def _stack(self, host: Host, playbook_directories: Sequence[str]) -> list[Layer]:
        everything = [self._graph.groups["all"]]
        groups = self._graph.groups_of(host)
        from_plugins = partial(self._vars_plugins.layers, "task")
        steps: dict[str, Callable[[], list[Layer]]] = {
            "all_inventory": lambda: _inventory_layers(everything),
            "groups_inventory": lambda: _inventory_layers(groups),
            "all_plugins_inventory": lambda: from_plugins(self._directories, everything),
            "all_plugins_play": lambda: from_plugins(playbook_directories, everything),
            "groups_plugins_inventory": lambda: from_plugins(self._directories, groups),
            "groups_plugins_play": lambda: from_plugins(playbook_directories, groups),
        }
        layers = []
        for step in self._settings.precedence:
            if step in steps:
                layers += steps[step]()
            else:
                display.warn(f"The precedence setting has the unknown entry '{step}', which is left out.")
        own = host.vars | {
            "inventory_hostname": host.name,
            "inventory_hostname_short": host.short_name,
            "group_names": sorted(group.name for group in groups),
        }
        layers.append((f"inventory host {host.name}", own))
        return layers + from_plugins([*self._directories, *playbook_directories], [host])

    def _change(self, host: str, change: Callable[[], bool]) -> bool:
        changed = change()
        self._run_time_changes.append(change)  # even one that changed nothing may, after a refresh
        if changed:
            self._graph.complete()
            self._layers.pop(host, None)
            self._groups = self._allowed = None
        return changed

    def _add_host(self, name: str, groups: Sequence[str], variables: Mapping[str, Any]) -> bool:
        graph = self._graph
        changed = name not in graph.hosts
        host = graph.hosts[graph.add_host(name, "all" if changed else None)]
        combined = combine(host.vars, variables, self._merge)
        if combined != host.vars:
            host.vars = combined
            changed = True
        for group in groups:
            changed |= graph.join(host, graph.groups[graph.add_group(group)])
        return changed

    def _join_group(self, name: str, group: str, parents: Sequence[str]) -> bool:
        graph = self._graph
        host = graph.find_host(name)
        if host is None:  # a refresh dropped it
            return False
        group = graph.add_group(group)
        linked = [graph.add_child(graph.add_group(parent), group) for parent in parents]
        if any(linked):
            self._layers = {}
        return graph.join(host, graph.groups[group]) or any(linked)


def match_in_groups(
    pattern: str | Sequence[str], groups: Mapping[str, Sequence[str]], on_mismatch: str = "warning"
) -> list[str]:
    """Match against the `groups` variable, which is all that a worker has of the inventory."""
    hosts = dict.fromkeys(host for members in groups.values() for host in members)

    def resolve(name: str) -> str | None:
        if name not in LOCALHOST_NAMES:
            return None
        return next((host for host in hosts if host in LOCALHOST_NAMES), name)

    matcher = Matcher(hosts=hosts, groups=groups, members=groups.__getitem__, resolve=resolve, on_mismatch=on_mismatch)
    return matcher.select(split_pattern(pattern))


def _absolute(source: str) -> str:
    return source if _is_host_list(source) else os.path.abspath(os.path.expanduser(source))


def _is_host_list(source: str) -> bool:
    return "," in source and not os.path.exists(source)


def _inventory_layers(groups: Sequence[Group]) -> list[Layer]:
    return [(f"inventory group {group.name}", group.vars) for group in groups if group.vars]


def _read_limit_file(path: str) -> list[str]:
    try:
        with open(path, "rb") as file:
            lines = decode_text(file.read(), path).splitlines()
    except OSError as error:
        raise CallboardError(f"Could not read the limit file {path}: {error.strerror}.") from None
    terms = [line.strip() for line in lines if line.strip()]
    if not terms:
        display.warn(f"The limit file {path} is empty, so it leaves out no host.")
    return terms


def _ordered(hosts: list[str], order: str) -> list[str]:
    if order not in _ORDERS:
        raise OptionsError(f"A play's order cannot be '{order}'.", origin_of(order), f"Use {', '.join(_ORDERS)}.")
    return _ORDERS[order](hosts)
