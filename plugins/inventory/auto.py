"""A YAML file whose `plugin` key names the inventory plugin that it configures."""

from __future__ import annotations

import os

from ...core.errors import ParseError
from ...core.inventory.plugin import InventoryContext, InventoryPlugin
from ...core.plugin_loader import inventory_loader


class Auto(InventoryPlugin):
    def accepts(self, source: str, context: InventoryContext) -> bool:
        return source.endswith((".yml", ".yaml")) and os.path.exists(source)

    def parse(self, source: str, context: InventoryContext) -> None:
        document, _ = context.loader.load_current(source)
        name = document.get("plugin") if isinstance(document, dict) else None
        if not name or not isinstance(name, str):
            raise ParseError("The file has no top-level 'plugin' key to name an inventory plugin.")
        plugin = inventory_loader.get(name)
        if plugin is self or not plugin.accepts(source, context):
            hint = "Many plugins only take files whose names end in a certain way."
            raise ParseError(f"The inventory plugin '{name}' does not accept '{source}'.", hint=hint)
        plugin.parse(source, context)


PLUGIN = Auto()
