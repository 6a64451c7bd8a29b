"""What inventory and vars plugins implement. Their loaders return an instance, which only the parent calls."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from ..loader import DataLoader
from ..settings import Settings
from .graph import Graph, Group, Host


class InventoryContext(Struct, frozen=True):
    graph: Graph  # what earlier sources gave, and where this one's hosts go
    loader: DataLoader
    settings: Settings
    extra_vars: Mapping[str, Any]
    refreshing: bool  # meta: refresh_inventory or --flush-cache: a plugin's own cache must not be used
    parsed_sources: list[str]


class InventoryPlugin(ABC):
    @abstractmethod
    def accepts(self, source: str, context: InventoryContext) -> bool:
        """A quick look at the source, which is a file's absolute path or a list such as "a,b"."""

    @abstractmethod
    def parse(self, source: str, context: InventoryContext) -> None:
        """Add to `context.graph`. After a CallboardError the next plugin is tried; a LimitError ends the run."""


class VarsPlugin(ABC):
    # A plugin in a `vars_plugins/` directory runs without being named in `vars_plugins_enabled`, unless it sets this.
    requires_enabling = False
    # It is asked about all of a host's groups in one call, and again about a host that has joined a group.
    sees_inventory = False

    def stage(self, settings: Settings) -> str | None:
        """When it runs: "inventory", "task" or "all". None leaves that to `run_vars_plugins`."""
        return None

    @abstractmethod
    def variables(self, loader: DataLoader, directory: str, entity: Host | Group) -> Sequence[Mapping[str, Any]]:
        """The variables for a host or group, lowest precedence first. `directory` is an inventory's or a playbook's."""

    def variables_together(
        self, loader: DataLoader, directory: str, entities: Sequence[Host | Group]
    ) -> Sequence[Mapping[str, Any]]:
        return [found for entity in entities for found in self.variables(loader, directory, entity)]
