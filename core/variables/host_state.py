"""All that is known of one host. A change makes a new state, so a running task keeps a steady view."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from ..values.layers import Layer
from . import facts

Store = Literal["facts", "included", "assigned", "overrides"]
STORES: tuple[Store, ...] = ("facts", "included", "assigned", "overrides")
_ABSENT = object()


class Facts:
    """Facts with their form as variables, which is worked out once and only if needed."""

    def __init__(self, values: Mapping[str, Any], inject: bool) -> None:
        self.values = values
        self.inject = inject

    @cached_property
    def variables(self) -> dict[str, Any]:
        return facts.as_variables(self.values, self.inject)


class HostState(Struct, frozen=True):
    inventory: tuple[Layer, ...]  # lowest precedence first
    facts: Facts
    included: Mapping[str, Any] = {}  # include_vars
    assigned: Mapping[str, Any] = {}  # set_fact and register
    overrides: Mapping[str, Any] = {}  # set by the operator during a hold
    # The names that were changed, in a list that all of a host's states share, and its length at this one.
    # So a worker's update needs no look at the thousands that stayed.
    log: list[str] = []
    logged: int = 0

    def store(self, name: Store) -> Mapping[str, Any]:
        return self.facts.values if name == "facts" else getattr(self, name)

    def changed(self, name: Store, values: Mapping[str, Any], removed: tuple[str, ...] = ()) -> HostState:
        merged = dict(self.store(name))
        merged.update(values)
        for key in removed:
            merged.pop(key, None)
        self.log.extend((*values, *removed))
        return replace(
            self, logged=len(self.log), **{name: Facts(merged, self.facts.inject) if name == "facts" else merged}
        )


class HostUpdate(Struct, frozen=True):
    """What a worker lacks to have a host's present state."""

    host: str
    inventory: tuple[Layer, ...] | None
    stores: tuple[tuple[Store, dict[str, Any], tuple[str, ...]], ...]  # values set, and names removed

    def apply(self, state: HostState) -> HostState:
        if self.inventory is not None:
            state = replace(state, inventory=self.inventory)
        for name, values, removed in self.stores:
            state = state.changed(name, values, removed)
        return replace(state, log=[])  # only the parent reads it


def difference(host: str, old: HostState, new: HostState) -> HostUpdate:
    stores = []
    for store in STORES:
        before, after = old.store(store), new.store(store)
        if before is after or not (before or after):
            continue
        names = new.log[old.logged : new.logged] if old.log is new.log else [*before, *after]
        values = {name: after[name] for name in names if name in after and before.get(name, _ABSENT) is not after[name]}
        stores.append((store, values, tuple({name for name in names if name in before and name not in after})))
    return HostUpdate(host, None if old.inventory is new.inventory else new.inventory, tuple(stores))


def blank_state(inject_facts: bool) -> HostState:
    return HostState((), Facts({}, inject_facts))
