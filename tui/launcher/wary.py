"""Reads a project without running any of its programs: no inventory or password script, no lookup, no plugin."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from ...core.errors import CallboardError
from ...core.inventory.plugin import InventoryContext, InventoryPlugin
from ...core.plugin_loader import PluginFinder, PluginRef, registry, short_name
from ...core.settings import Settings
from ...plugins.finders import BundledFinder
from .project import is_dynamic

_STATIC_INVENTORIES = ("host_list", "advanced_host_list", "yaml", "ini", "toml")


def be_wary(settings: Settings, unread: list[str]) -> Settings:
    """For the rest of this process's life. `unread` gets the inventories that only a program could give."""
    registry.finders[:] = [_WaryFinder(finder, _Unread(unread)) for finder in registry.finders]
    static = (name for name in settings.inventory_enabled if short_name(name) in _STATIC_INVENTORIES)
    return replace(
        settings,
        inventory_enabled=("script", *static),
        vars_plugins_enabled=("host_group_vars",),
        vault_password_files=(),
        vault_ids=(),
        jinja2_extensions=(),
    )


class _Unread(InventoryPlugin):
    """In the place of the script plugin. It goes first, or the INI plugin would make hosts of a script's lines."""

    def __init__(self, sources: list[str]) -> None:
        self._sources = sources

    def accepts(self, source: str, context: InventoryContext) -> bool:
        return is_dynamic(source)

    def parse(self, source: str, context: InventoryContext) -> None:
        self._sources.append(source)


class _WaryFinder:
    def __init__(self, finder: PluginFinder, unread: _Unread) -> None:
        self.name = finder.name
        self._finder = finder
        self._unread = unread
        self._is_ours = isinstance(finder, BundledFinder)

    def find(self, kind: str, name: str) -> PluginRef | None:
        if kind in ("inventory", "vars") and not self._is_ours:
            return None
        return self._finder.find(kind, name)

    def load(self, ref: PluginRef) -> Any:
        if ref.kind == "inventory" and short_name(ref.name) == "script":
            return self._unread
        if ref.kind == "lookup" or not self._is_ours:
            raise CallboardError(f"Only a run may use the {ref.kind} '{short_name(ref.name)}'.")
        return self._finder.load(ref)

    def names(self, kind: str) -> Iterable[str]:
        return self._finder.names(kind)

    def advice(self, kind: str, name: str) -> str:
        return self._finder.advice(kind, name)
