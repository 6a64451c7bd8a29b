"""Hosts, the groups that hold them, and the variables that inventory sources gave each."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..errors import LimitError, ParseError
from ..runtime import display
from ..values.merge import combine
from ..values.names import check_variable_name
from .addresses import MAX_HOSTS, expand_ranges, is_ip_address, split_port

if TYPE_CHECKING:
    from ..settings import Settings

LOCALHOST_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
MAX_GROUP_DEPTH = 128
MAX_VALUES_FROM_RANGES = 500_000  # each host that a range names counts, and so does each variable that it is given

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
    """Change it through its methods only, and call `settle` when a round of changes is done."""

    def __init__(self, settings: Settings) -> None:
        self._merge = settings.hash_behaviour == "merge"
        self._name_policy = settings.force_valid_group_names
        self.hosts: dict[str, Host] = {}
        self.groups: dict[str, Group] = {name: Group(name) for name in ("all", "ungrouped")}
        self.localhost: Host | None = None
        self._source_vars: dict[str, Any] = {}
        self._unsettled: dict[str, Host] = {}
        self._values_from_ranges = 0
        self._depths: dict[str, int] = {}
        self._lineages: dict[tuple[str, ...], list[Group]] = {}
        self.begin_source(None)
        self.add_child("all", "ungrouped")

    def begin_source(self, source: str | None) -> None:
        """Hosts that are added from now on came from there."""
        folder = source and (os.path.dirname(source) if os.path.exists(source) else "None")  # as in Ansible
        self._source_vars = {"inventory_file": source, "inventory_dir": folder}

    def add_group(self, name: object) -> str:
        """Returns the group's name, which `force_valid_group_names` may have changed."""
        valid = _checked_name(name, "group")
        if valid not in self.groups:
            valid = self.valid_group_name(valid)
            if valid not in self.groups:
                self.groups[valid] = Group(valid)
                self._shape_changed()
        return valid

    def valid_group_name(self, name: str) -> str:
        if self._name_policy == "ignore" or not _INVALID_IN_GROUP_NAME.search(name):
            return name
        if self._name_policy != "silently":
            outcome = "but not replaced" if self._name_policy == "never" else "and automatically replaced"
            display.warn(f"Invalid characters were found in group names {outcome}, use -vvvv to see details")
            display.verbose(4, f"The group name '{name}' has invalid characters.")
        return name if self._name_policy == "never" else _INVALID_IN_GROUP_NAME.sub("_", name)

    def add_host(self, name: object, group: str | None = None, port: int | None = None) -> str:
        """The port counts only for a host that is new."""
        valid = _checked_name(name, "host")
        if group and group not in self.groups:
            raise ParseError(f"Could not find group {group} in inventory.")
        host = self.hosts.get(valid) or self._new_host(valid, port)
        if group:
            self.join(host, self.groups[group])
        return valid

    def add_hosts(self, pattern: str, group: str, variables: Mapping[str, Any]) -> None:
        """Add what a line such as `web[1:3]:2222` stands for."""
        address, port = split_port(pattern, ranges=True) if ":" in pattern else (pattern, None)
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
        if group not in self.groups:
            raise ParseError(f"{group} is not a known group.")
        if child in self.groups:
            return self._adopt(self.groups[group], self.groups[child])
        if child in self.hosts:
            return self.join(self.hosts[child], self.groups[group])
        raise ParseError(f"{child} is not a known host nor group.")

    def join(self, host: Host, group: Group) -> bool:
        if host.name in group.hosts:
            return False
        group.hosts[host.name] = self._unsettled[host.name] = host
        host.groups[group.name] = group
        return True

    def set_variable(self, owner: str, name: str, value: Any) -> None:
        """Set a variable of the group, or else the host, of that name."""
        entity = self.groups.get(owner) or self.hosts.get(owner)
        if entity is None:
            raise ParseError(f"Could not identify group or host named {owner}.")
        check_variable_name(name, strict=False)
        if name == "ansible_group_priority" and isinstance(entity, Group):
            self._set_priority(entity, value)
        elif name in entity.vars:
            entity.vars = combine(entity.vars, {name: value}, self._merge)
        else:
            entity.vars[name] = value

    def remove_host(self, name: str) -> None:
        if host := self.hosts.pop(name, None):
            self._unsettled.pop(name, None)
            for group in host.groups.values():
                del group.hosts[name]
            if host is self.localhost:
                self.localhost = None

    def remove_group(self, name: str) -> None:
        if name in ("all", "ungrouped") or not (group := self.groups.pop(name, None)):
            return
        for host in group.hosts.values():
            del host.groups[name]
            self._unsettled[host.name] = host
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

    def settle(self) -> None:
        """Put every group under `all`, and exactly the hosts without a group in `ungrouped`."""
        everything, ungrouped = self.groups["all"], self.groups["ungrouped"]
        for name, group in self.groups.items():
            if not group.parents and group is not everything:
                self._adopt(everything, group)
            if name in self.hosts:
                display.warn(f"Found both group and host with same name: {name}")
        for host in list(self._unsettled.values()):
            if any(group is not ungrouped for group in self.groups_of(host)):
                ungrouped.hosts.pop(host.name, None)
                host.groups.pop("ungrouped", None)
            elif not host.implicit:
                self.join(host, ungrouped)
        self._unsettled = {}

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
            depths = self._depths = self._depths or self._measure_depths()
            groups = [each for each in _reachable(host.groups.values(), lambda g: g.parents) if each.name != "all"]
            self._lineages[key] = sorted(groups, key=lambda group: (depths[group.name], group.priority, group.name))
        return self._lineages[key]

    def _new_host(self, name: str, port: int | None) -> Host:
        if len(self.hosts) >= MAX_HOSTS:
            raise LimitError(f"The inventory has more hosts than the limit of {MAX_HOSTS:,}.")
        host = self.hosts[name] = self._unsettled[name] = Host(name)
        host.vars = {"ansible_port": int(port), **self._source_vars} if port else dict(self._source_vars)
        if name in LOCALHOST_NAMES:
            if self.localhost:
                first = self.localhost.name
                display.warn(f"A duplicate localhost-like entry was found ({name}). First found localhost was {first}")
            self.localhost = self.localhost or host
        return host

    def _adopt(self, parent: Group, child: Group) -> bool:
        if child.name in parent.children:
            return False
        if child is parent or (child.children and child in _reachable([parent], lambda group: group.parents)):
            message = f"Adding group '{child.name}' as child to '{parent.name}' creates a recursive dependency loop."
            raise ParseError(message)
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
        self._depths, self._lineages = {}, {}

    def _measure_depths(self) -> dict[str, int]:
        """The longest way down to each group."""
        depths: dict[str, int] = {}
        level = {name: group for name, group in self.groups.items() if not group.parents}
        for depth in range(MAX_GROUP_DEPTH + 1):
            depths.update(dict.fromkeys(level, depth))
            if not (level := {name: child for group in level.values() for name, child in group.children.items()}):
                return depths
        raise LimitError(f"The inventory's groups are nested deeper than the limit of {MAX_GROUP_DEPTH} levels.")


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
        raise ParseError(f"Invalid empty {kind} name provided.")
    if not isinstance(name, str):
        raise ParseError(
            f"Invalid {kind} name supplied, expected a string but got {name!r}.", hint="Put quotes around it."
        )
    return str(name)  # a name is never a template
