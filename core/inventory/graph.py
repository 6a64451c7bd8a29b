"""Hosts, the groups that hold them, and the variables that inventory sources gave each."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..errors import LimitError, ParseError
from ..runtime import display, vault_reads
from ..runtime.current import Reads
from ..settings import Settings
from ..values.merge import combine
from ..values.names import check_variable_name
from .addresses import MAX_HOSTS, expand_ranges, is_ip_address, split_port

LOCALHOST_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
MAX_GROUP_DEPTH = 128
MAX_VALUES_FROM_RANGES = 500_000  # each host that a range names counts, and so does each variable that it is given

_NO_SOURCE = {"inventory_file": None, "inventory_dir": None}
_INVALID_IN_GROUP_NAME = re.compile(r"^\d|\W")


class Group:
    __slots__ = ("children", "hosts", "name", "parents", "priority", "vars")

    def __init__(self, name: str) -> None:
        self.name = name
        self.vars: dict[str, Any] = {}
        self.priority = 1
        self.hosts: dict[str, Host] = {}  # like `children` and `parents`, the direct ones only
        self.children: dict[str, Group] = {}
        self.parents: dict[str, Group] = {}


class Host:
    __slots__ = ("groups", "implicit", "name", "vars")

    def __init__(self, name: str, *, implicit: bool = False) -> None:
        self.name = name
        self.vars: dict[str, Any] = {}
        self.groups: dict[str, Group] = {}  # the direct ones only: see `Graph.groups_of`
        self.implicit = implicit

    @property
    def short_name(self) -> str:
        return self.name if is_ip_address(self.name) else self.name.partition(".")[0]


class Graph:
    """Change it through its methods only, and call `complete` when a round of changes is done."""

    def __init__(self, settings: Settings) -> None:
        self._merge = settings.hash_behaviour == "merge"
        self._name_policy = settings.force_valid_group_names
        self.hosts: dict[str, Host] = {}
        self.groups: dict[str, Group] = {name: Group(name) for name in ("all", "ungrouped")}
        self.localhost: Host | None = None
        self._source_vars: Mapping[str, str | None] = _NO_SOURCE
        self._source_reads = Reads()
        self.has_vaulted_source = False
        self._regrouped: dict[str, Host] = {}  # hosts that may have to enter or leave `ungrouped`
        self._values_from_ranges = 0
        self._depths: dict[str, int] = {}
        self._lineages: dict[tuple[str, ...], list[Group]] = {}
        self.add_child("all", "ungrouped")

    @contextmanager
    def reading(self, source: str) -> Iterator[None]:
        """Hosts that are added meanwhile came from that source."""
        directory = os.path.dirname(source) if os.path.exists(source) else "None"  # as in Ansible
        self._source_vars = {"inventory_file": source, "inventory_dir": directory}
        try:
            with vault_reads.apart() as self._source_reads:
                yield
        finally:
            self.has_vaulted_source |= self._source_reads.vault
            self._source_reads = Reads()
            self._source_vars = _NO_SOURCE

    def add_group(self, name: object) -> str:
        """Returns the group's name, which `force_valid_group_names` may have changed."""
        valid = self.valid_group_name(_checked_name(name, "group"))
        if valid not in self.groups:
            self.groups[valid] = Group(valid)
            self._shape_changed()
        return valid

    def valid_group_name(self, name: str) -> str:
        if self._name_policy == "ignore" or not _INVALID_IN_GROUP_NAME.search(name):
            return name
        if self._name_policy != "silently":
            outcome = "They are kept" if self._name_policy == "never" else "They are corrected with underscores"
            display.warn(f"Some group names are not valid as variable names. {outcome}; -vvvv lists them.")
            display.verbose(4, f"The group name '{name}' has invalid characters.")
        return name if self._name_policy == "never" else _INVALID_IN_GROUP_NAME.sub("_", name)

    def add_host(self, name: object, group: str | None = None, port: int | None = None) -> str:
        """The port counts only for a host that is new."""
        valid = _checked_name(name, "host")
        parent = self._group(group) if group else None
        if valid not in self.hosts:
            self._new_host(valid, port)
        if parent:
            self.join(self.hosts[valid], parent)
        return valid

    def add_hosts(self, pattern: str, group: str, variables: Mapping[str, Any]) -> None:
        """Add what a line such as `web[1:3]:2222` stands for."""
        address, port = split_port(pattern, ranges=True)
        names = expand_ranges(address)
        if len(names) > 1:
            self._values_from_ranges += len(names) * (1 + len(variables))
        if self._values_from_ranges > MAX_VALUES_FROM_RANGES:
            raise LimitError(f"Host ranges give more hosts and variables than the limit of {MAX_VALUES_FROM_RANGES:,}.")
        for name in names:
            self.set_host_variables(self.add_host(name, group, port), variables)

    def set_host_variables(self, host: str, variables: Mapping[str, Any]) -> None:
        """As in Ansible, a group of the same name gets them instead."""
        for name, value in variables.items():
            self.set_variable(host, name, value)

    def add_child(self, group: str, child: str) -> bool:
        """Put a group, or else a host, of that name in a group. True if it was not there."""
        parent = self._group(group)
        member = self._group_or_host(child)
        return self._link(parent, member) if isinstance(member, Group) else self.join(member, parent)

    def join(self, host: Host, group: Group) -> bool:
        if host.name in group.hosts:
            return False
        group.hosts[host.name] = self._regrouped[host.name] = host
        host.groups[group.name] = group
        return True

    def set_variable(self, owner: str, name: str, value: Any) -> None:
        """Set a variable of the group, or else the host, of that name."""
        entity = self._group_or_host(owner)
        check_variable_name(name, strict=False)
        if self._source_reads.vault:
            vault_reads.add_names([name])
        if name == "ansible_group_priority" and isinstance(entity, Group):
            self._set_priority(entity, value)
        elif name in entity.vars:
            entity.vars = combine(entity.vars, {name: value}, self._merge)
        else:
            entity.vars[name] = value

    def remove_host(self, name: str) -> None:
        if host := self.hosts.pop(name, None):
            self._regrouped.pop(name, None)
            for group in host.groups.values():
                del group.hosts[name]
            if host is self.localhost:
                self.localhost = None

    def remove_group(self, name: str) -> None:
        if name in ("all", "ungrouped") or name not in self.groups:
            return
        group = self.groups.pop(name)
        for host in group.hosts.values():
            del host.groups[name]
            self._regrouped[host.name] = host
        for parent in group.parents.values():
            del parent.children[name]
        for child in group.children.values():
            del child.parents[name]
        self._shape_changed()

    def find_host(self, name: str) -> Host | None:
        """Any name for localhost gives the first such host, which is made if the inventory has none."""
        if name in self.hosts or name not in LOCALHOST_NAMES:
            return self.hosts.get(name)
        if self.localhost is None:
            self.localhost = Host(str(name), implicit=True)
            self.localhost.vars = {"ansible_python_interpreter": sys.executable, "ansible_connection": "local"}
        return self.localhost

    def complete(self) -> None:
        """Put every group under `all`, and exactly the hosts without a group in `ungrouped`."""
        everything, ungrouped = self.groups["all"], self.groups["ungrouped"]
        for name, group in self.groups.items():
            if not group.parents and group is not everything:
                self._link(everything, group)
            if name in self.hosts:
                display.warn(f"'{name}' is the name of both a group and a host.")
        for host in list(self._regrouped.values()):
            if any(group is not ungrouped for group in self.groups_of(host)):
                ungrouped.hosts.pop(host.name, None)
                host.groups.pop("ungrouped", None)
            elif not host.implicit:
                self.join(host, ungrouped)
        self._regrouped = {}

    def members(self, group: str) -> list[str]:
        """A group's own hosts, then its children's, level by level."""
        names: dict[str, Host] = {}
        for each in _reachable([self.groups[group]], lambda parent: parent.children):
            names.update(each.hosts)
        if group == "all" and self.localhost and self.localhost.implicit:
            names.pop(self.localhost.name, None)
        return list(names)

    def groups_of(self, host: Host) -> list[Group]:
        """Its groups and their ancestors, without `all`, in the order in which their variables apply."""
        key = tuple(host.groups)
        if key not in self._lineages:
            if not self._depths:
                self._depths = self._measure_depths()
            depths = self._depths
            groups = [group for group in with_ancestors(host.groups.values()) if group.name != "all"]
            self._lineages[key] = sorted(groups, key=lambda group: (depths[group.name], group.priority, group.name))
        return self._lineages[key]

    def _group(self, name: str) -> Group:
        if name not in self.groups:
            raise ParseError(f"The inventory has no group '{name}'.")
        return self.groups[name]

    def _group_or_host(self, name: str) -> Group | Host:
        found = self.groups.get(name) or self.hosts.get(name)
        if found is None:
            raise ParseError(f"The inventory has no group or host '{name}'.")
        return found

    def _new_host(self, name: str, port: int | None) -> None:
        if len(self.hosts) >= MAX_HOSTS:
            raise LimitError(f"The inventory has more hosts than the limit of {MAX_HOSTS:,}.")
        host = self.hosts[name] = self._regrouped[name] = Host(name)
        if port:
            host.vars["ansible_port"] = int(port)
        host.vars.update(self._source_vars)
        if name in LOCALHOST_NAMES:
            if self.localhost is None:
                self.localhost = host
            else:
                display.warn(f"Both '{self.localhost.name}' and '{name}' name this machine. The first is localhost.")

    def _link(self, parent: Group, child: Group) -> bool:
        if child.name in parent.children:
            return False
        if child is parent or (child.children and child in with_ancestors([parent])):
            raise ParseError(f"The group '{child.name}' would contain itself if it were a child of '{parent.name}'.")
        parent.children[child.name] = child
        child.parents[parent.name] = parent
        self._shape_changed()
        return True

    def _set_priority(self, group: Group, value: Any) -> None:
        try:
            group.priority = int(value)
        except (TypeError, ValueError, OverflowError):
            raise ParseError(f"The ansible_group_priority of group '{group.name}' must be a whole number.") from None
        self._shape_changed()

    def _shape_changed(self) -> None:
        self._depths = {}
        self._lineages = {}

    def _measure_depths(self) -> dict[str, int]:
        """The longest way down to each group."""
        depths: dict[str, int] = {}
        level = {name: group for name, group in self.groups.items() if not group.parents}
        for depth in range(MAX_GROUP_DEPTH + 1):
            depths.update(dict.fromkeys(level, depth))
            level = {name: child for group in level.values() for name, child in group.children.items()}
            if not level:
                return depths
        raise LimitError(f"The inventory's groups are nested deeper than the limit of {MAX_GROUP_DEPTH} levels.")


def with_ancestors(groups: Iterable[Group]) -> list[Group]:
    return _reachable(groups, lambda group: group.parents)


def _reachable(start: Iterable[Group], neighbours: Callable[[Group], Mapping[str, Group]]) -> list[Group]:
    found = list(start)
    seen = set(found)
    for group in found:
        for neighbour in neighbours(group).values():
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found


def _checked_name(name: object, kind: str) -> str:
    if not name:
        raise ParseError(f"A {kind}'s name is empty.")
    if not isinstance(name, str):
        raise ParseError(f"A {kind}'s name must be a string, and {name!r} is not.", hint="Put quotes around it.")
    return str(name)  # a name is never a template
