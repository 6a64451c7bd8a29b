"""Runs the vars plugins, which give hosts and groups variables from outside the inventory's sources."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..plugin_loader import registry, vars_loader
from ..runtime import display
from ..values.names import warn_if_reserved
from .graph import Group, Host
from .plugin import VarsPlugin

if TYPE_CHECKING:
    from ..loader import DataLoader
    from ..settings import Settings

Layer = tuple[str, Mapping[str, Any]]

_STAGE_BY_SETTING = {"start": "inventory", "demand": "task"}
_FINDERS_OF_OPTIONAL_PLUGINS = ("callboard", "ansible-core", "entry point")


class VarsPlugins:
    """A plugin is asked once for each host or group and folder."""

    def __init__(self, settings: Settings, loader: DataLoader) -> None:
        self._settings = settings
        self._loader = loader
        self._plugins: dict[str, list[tuple[str, VarsPlugin]]] = {}
        self._answers: dict[tuple[str, str, Host | Group], list[Layer]] = {}
        self._folders_searched = -1

    def notice_new_plugins(self) -> bool:
        """True if a playbook or role has brought other plugins since the last call."""
        if self._folders_searched == len(registry.folders):
            return False
        self._folders_searched = len(registry.folders)
        before, self._plugins = self._plugins, self._find_plugins()
        return before != self._plugins

    def layers(self, stage: str, folders: Sequence[str], entities: Sequence[Host | Group]) -> list[Layer]:
        return [
            layer
            for folder in folders
            for name, plugin in self._plugins[stage]
            for entity in entities
            for layer in self._ask(name, plugin, folder, entity)
        ]

    def _ask(self, name: str, plugin: VarsPlugin, folder: str, entity: Host | Group) -> list[Layer]:
        if (key := (name, folder, entity)) not in self._answers:
            kind = "host_vars" if isinstance(entity, Host) else "group_vars"
            label = (
                f"{kind}/{entity.name}" if name.endswith("host_group_vars") else f"vars plugin {name}, {entity.name}"
            )
            self._answers[key] = [(label, found) for found in plugin.variables(self._loader, folder, entity) if found]
            for _, variables in self._answers[key]:
                warn_if_reserved(variables)
        return self._answers[key]

    def _find_plugins(self) -> dict[str, list[tuple[str, VarsPlugin]]]:
        """For each stage: the plugins of `vars_plugins/` folders, then the enabled ones."""
        enabled = {}
        for name in self._settings.vars_plugins_enabled:
            if ref := vars_loader.find(name):
                enabled[ref.path] = name, vars_loader.get(name)
            else:
                display.warn(f"The vars plugin '{name}' is enabled, but was not found.")
        found = [
            (name, vars_loader.get(name))
            for finder in registry.finders
            if finder.name not in _FINDERS_OF_OPTIONAL_PLUGINS
            for name in sorted(set(finder.names("vars")))
            if (ref := vars_loader.find(name)) and ref.path not in enabled
        ]
        plugins = [entry for entry in found if not entry[1].requires_enabling] + list(enabled.values())
        default = _STAGE_BY_SETTING.get(self._settings.run_vars_plugins, "task")
        return {
            stage: [entry for entry in plugins if (entry[1].stage(self._settings) or default) in (stage, "all")]
            for stage in _STAGE_BY_SETTING.values()
        }
