"""Runs the vars plugins, which give hosts and groups variables from outside the inventory's sources."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from itertools import product
from typing import Any

from ..loader import DataLoader
from ..plugin_loader import registry, vars_loader
from ..runtime import display
from ..settings import Settings
from ..values.names import warn_if_reserved
from .graph import Group, Host
from .plugin import VarsPlugin

Layer = tuple[str, Mapping[str, Any]]

_STAGE_BY_SETTING = {"start": "inventory", "demand": "task"}
_FINDERS_OF_OPTIONAL_PLUGINS = ("callboard", "ansible-core", "entry point")


class VarsPlugins:
    """A plugin is asked once for each host or group and directory."""

    def __init__(self, settings: Settings, loader: DataLoader) -> None:
        self._settings = settings
        self._loader = loader
        self._plugins: dict[str, list[tuple[str, VarsPlugin]]] = {}
        self._answers: dict[tuple[object, ...], list[Layer]] = {}
        self._directories_searched = -1

    def notice_new_plugins(self) -> bool:
        """True if a playbook or role has brought other plugins since the last call."""
        if self._directories_searched == len(registry.folders):
            return False
        self._directories_searched = len(registry.folders)
        before = self._plugins
        self._plugins = self._find_plugins()
        return before != self._plugins

    def layers(self, stage: str, directories: Sequence[str], entities: Sequence[Host | Group]) -> list[Layer]:
        layers = []
        for directory, (name, plugin) in product(directories, self._plugins[stage]):
            if not plugin.sees_inventory:
                for entity in entities:
                    layers += self._ask(name, plugin, directory, (entity,))
            elif entities:
                layers += self._ask(name, plugin, directory, tuple(entities))
        return layers

    def _ask(self, name: str, plugin: VarsPlugin, directory: str, entities: tuple[Host | Group, ...]) -> list[Layer]:
        first = entities[0]
        memberships = tuple(first.groups) if plugin.sees_inventory and isinstance(first, Host) else ()
        key = (name, directory, entities, memberships)
        if key not in self._answers:
            label = _label(name, entities)
            found = plugin.variables_together(self._loader, directory, entities)
            self._answers[key] = [(label, variables) for variables in found if variables]
            for _, variables in self._answers[key]:
                warn_if_reserved(variables)
        return self._answers[key]

    def _find_plugins(self) -> dict[str, list[tuple[str, VarsPlugin]]]:
        """For each stage: the plugins of `vars_plugins/` directories, then the enabled ones."""
        enabled = {}
        for name in self._settings.vars_plugins_enabled:
            if ref := vars_loader.find(name):
                enabled[ref.path] = name, vars_loader.get(name)
            else:
                display.warn(f"The vars plugin '{name}' is enabled, but was not found.")
        plugins = _always_on(except_paths=enabled) + list(enabled.values())
        by_stage: dict[str, list[tuple[str, VarsPlugin]]] = {"inventory": [], "task": []}
        default_stage = _STAGE_BY_SETTING.get(self._settings.run_vars_plugins, "task")
        for name, plugin in plugins:
            wanted = plugin.stage(self._settings) or default_stage
            for stage, chosen in by_stage.items():
                if wanted in (stage, "all"):
                    chosen.append((name, plugin))
        return by_stage


def _always_on(except_paths: Container[object]) -> list[tuple[str, VarsPlugin]]:
    plugins = []
    for finder in registry.finders:
        if finder.name in _FINDERS_OF_OPTIONAL_PLUGINS:
            continue
        for name in sorted(set(finder.names("vars"))):
            ref = vars_loader.find(name)
            if ref and ref.path not in except_paths:
                plugins.append((name, vars_loader.get(name)))
    return [(name, plugin) for name, plugin in plugins if not plugin.requires_enabling]


def _label(plugin: str, entities: Sequence[Host | Group]) -> str:
    names = ", ".join(entity.name for entity in entities)
    if not plugin.endswith("host_group_vars"):
        return f"vars plugin {plugin}, {names}"
    kind = "host_vars" if isinstance(entities[0], Host) else "group_vars"
    return f"{kind}/{names}"
