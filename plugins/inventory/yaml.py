"""Inventories in YAML or JSON: groups, each with `hosts`, `vars` and `children`."""

from __future__ import annotations

import os
from typing import Any

from ...core.errors import CallboardError, ParseError
from ...core.inventory.graph import Graph
from ...core.inventory.plugin import InventoryContext, InventoryPlugin
from ...core.runtime import display
from ...core.source import origin_of

_SECTIONS = ("vars", "children", "hosts")


class YamlInventory(InventoryPlugin):
    def accepts(self, source: str, context: InventoryContext) -> bool:
        own = context.settings.option(
            [("inventory_plugin_yaml", "yaml_valid_extensions")], ["ANSIBLE_INVENTORY_PLUGIN_EXTS"]
        )
        extensions = [part.strip() for part in own.split(",")] if own else context.settings.yaml_extensions
        return os.path.splitext(source)[1] in ("", *extensions) and os.path.exists(source)

    def parse(self, source: str, context: InventoryContext) -> None:
        document, _ = context.loader.load_current(source)
        if not document:
            raise ParseError("Parsed empty YAML file")
        if not isinstance(document, dict):
            raise ParseError("YAML inventory has invalid structure, it should be a dictionary.")
        if document.get("plugin"):
            raise ParseError("Plugin configuration YAML file, not YAML inventory")
        for name, definition in document.items():
            _read_group(context.graph, name, definition)


def _read_group(graph: Graph, name: Any, definition: Any) -> Any:
    if not isinstance(definition, dict | None):
        display.warn(f"Skipping '{name}' as this is not a valid group definition", origin_of(name))
        return name
    group = graph.add_group(name)
    for key, entries in _sections(group, definition or {}):
        for entry, value in entries.items():
            try:
                if key == "vars":
                    graph.set_variable(group, entry, value)
                elif key == "children":
                    graph.add_child(group, _read_group(graph, entry, value))
                else:
                    _read_host(graph, group, entry, value)
            except CallboardError as error:
                error.origin = error.origin or origin_of(entry, entries)
                raise
    return group


def _sections(group: str, definition: dict[Any, Any]) -> list[tuple[str, dict[Any, Any]]]:
    sections = []
    for key, entries in definition.items():
        if key not in _SECTIONS:
            valid = 'only "vars", "children" and "hosts" are valid'
            display.warn(f"Skipping unexpected key ({key}) in group ({group}), {valid}", origin_of(key))
        elif isinstance(entries, str):
            sections.append((key, {entries: None}))
        elif isinstance(entries, dict):
            sections.append((key, entries))
        elif entries is not None:
            raise ParseError(f'Invalid "{key}" entry for "{group}" group, requires a dictionary.', origin_of(key))
    return sections


def _read_host(graph: Graph, group: str, pattern: Any, variables: Any) -> None:
    if not isinstance(pattern, str):
        raise ParseError(f"Host pattern {pattern} must be a string. Enclose integers/floats in quotation marks.")
    if variables and not isinstance(variables, dict):
        raise ParseError(f"The variables of host '{pattern}' must be a dictionary.")
    graph.add_hosts(pattern, group, variables or {})


PLUGIN = YamlInventory()
