"""The inventory and the variables as plugins reach them through a play, and what they have changed there."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from ansible.inventory.host import Host
from ansible.inventory.manager import InventoryManager
from ansible.vars.manager import VariableManager as RealVariableManager

from ...callbacks.records import Settlement, Variables
from ..fork import ask
from ..inventory import build
from ..messages import Snapshot
from ..values import from_ansible, task_variables, to_ansible
from .stand_ins import StandIn


class Watched:
    """Tells which variables were set since it last told."""

    def __init__(self, variables: Mapping[str, Any]) -> None:
        self._seen: dict[str, bytes] = {}
        self.changes(variables)

    def changes(self, variables: Mapping[str, Any]) -> Variables:
        ours = _ours(variables)
        before, self._seen = self._seen, {name: pickle.dumps(value) for name, value in ours.items()}
        return {name: value for name, value in ours.items() if before.get(name) != self._seen[name]}


class VariableManager(StandIn):
    _stands_for = RealVariableManager
    _label = "variable manager"

    def __init__(self, loader: Any, limit: str | None) -> None:
        self._loader = loader
        self._limit = limit
        self._settlement = Settlement()
        self.use_inventory(Snapshot({}, {}))

    def use_inventory(self, snapshot: Snapshot) -> None:
        self._inventory = InventoryManager(self._loader, parse=False)
        self._inventory._inventory = build(snapshot)
        self._inventory.get_host("localhost")  # an implicit one comes into being now, and not as a change
        self._inventory.subset(self._limit)
        self._watched = {owner: Watched(variables) for owner, variables in self._owners()}

    def use_batch(self, names: Iterable[str]) -> None:
        self._inventory.remove_restriction()
        if hosts := list(map(self.host, names)):
            self._inventory.restrict_to_hosts(hosts)

    def host(self, name: str) -> Any:
        return self._inventory.get_host(name) or Host(name)

    def take_settlement(self) -> Settlement:
        settlement, self._settlement = self._settlement, Settlement()
        for (is_group, name), variables in self._owners():
            if changes := self._watched.setdefault((is_group, name), Watched({})).changes(variables):
                (settlement.groups if is_group else settlement.hosts)[name] = changes
        return settlement

    def other_changes(self) -> list[str]:
        """The names of the extra variables that were set."""
        return list(self._extra_watch.changes(self.extra_vars)) if "extra_vars" in vars(self) else []

    def _owners(self) -> Iterable[tuple[tuple[bool, str], Mapping[str, Any]]]:
        inventory = self._inventory
        for host in filter(None, (*inventory.hosts.values(), inventory.localhost)):
            yield (False, from_ansible(host.name)), host.vars
        for name, group in inventory.groups.items():
            yield (True, from_ansible(name)), group.vars | {"ansible_group_priority": group.priority}

    @cached_property
    def extra_vars(self) -> Variables:
        values: Variables = to_ansible(ask("extra_vars"))
        self._extra_watch = Watched(values)
        return values

    @property
    def _extra_vars(self) -> Variables:
        return self.extra_vars

    @cached_property
    def _hostvars(self) -> Any:
        return self.get_vars()["hostvars"]

    def get_vars(self, play: Any = None, host: Any = None, task: Any = None, **options: Any) -> Variables:
        """They are those of now, which may be later than the event."""
        play = play or (task and task.get_play())
        return task_variables(
            ask("variables", play and play._number, host and from_ansible(host.name), task and task._number)
        )

    def set_host_variable(self, host: Any, varname: str, value: Any) -> None:
        self._settlement.included.setdefault(from_ansible(str(host)), {}).update(_ours({varname: value}))

    def set_nonpersistent_facts(self, host: Any, facts: Mapping[str, Any]) -> None:
        self._settlement.assigned.setdefault(from_ansible(str(host)), {}).update(_ours(facts))


def _ours(variables: Mapping[str, Any]) -> Variables:
    converted: Variables = from_ansible(variables, keep_trust=True, keep_encrypted=True)
    return converted
