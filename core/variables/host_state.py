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

    def store(self, name: Store) -> Mapping[str, Any]:
        return self.facts.values if name == "facts" else getattr(self, name)

    def changed(self, name: Store, values: Mapping[str, Any], removed: tuple[str, ...] = ()) -> HostState:
        merged = {**self.store(name), **values}
        for key in removed:
            merged.pop(key, None)
        if name == "facts":
            return replace(self, facts=Facts(merged, self.facts.inject))
        return replace(self, **{name: merged})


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
        return state


def difference(host: str, old: HostState, new: HostState) -> HostUpdate:
    stores = []
    for name in STORES:
        before, after = old.store(name), new.store(name)
        if before is not after and (before or after):
            values = {key: value for key, value in after.items() if key not in before or before[key] is not value}
            stores.append((name, values, tuple(key for key in before if key not in after)))
    return HostUpdate(host, None if old.inventory is new.inventory else new.inventory, tuple(stores))


def blank_state(inject_facts: bool) -> HostState:
    return HostState((), Facts({}, inject_facts))
