"""Inventories in YAML or JSON: groups, each with `hosts`, `vars` and `children`."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from ...core.errors import CallboardError, ParseError
from ...core.inventory.graph import Graph
from ...core.inventory.plugin import InventoryContext, InventoryPlugin
from ...core.source import origin_of
from .documents import sections, top_level_groups, warn_not_a_group, wrong_section_type


class YamlInventory(InventoryPlugin):
    def accepts(self, source: str, context: InventoryContext) -> bool:
        own = context.settings.option(
            [("inventory_plugin_yaml", "yaml_valid_extensions")], ["ANSIBLE_INVENTORY_PLUGIN_EXTS"]
        )
        extensions = [part.strip() for part in own.split(",")] if own else context.settings.yaml_extensions
        return os.path.splitext(source)[1] in ("", *extensions) and os.path.exists(source)

    def parse(self, source: str, context: InventoryContext) -> None:
        document, _ = context.loader.load_current(source)
        for name, definition in top_level_groups(document).items():
            _add_group(context.graph, name, definition)


def _add_group(graph: Graph, name: Any, definition: object) -> Any:
    """Returns the name under which a parent finds it."""
    if not isinstance(definition, dict | None):
        warn_not_a_group(name, origin_of(name))
        return name
    group = graph.add_group(name)
    # A section of the wrong type is refused before any entry is added.
    contents = {key: _as_dictionary(group, key, entries) for key, entries in sections(group, definition or {})}
    for key, entries in contents.items():
        for entry, value in entries.items():
            try:
                _ENTRY_READERS[key](graph, group, entry, value)
            except CallboardError as error:
                if error.origin is None:
                    error.origin = origin_of(entry, entries)
                raise
    return group


def _as_dictionary(group: str, key: str, entries: object) -> dict[Any, Any]:
    match entries:
        case dict():
            return entries
        case str():
            return {entries: None}
        case None:
            return {}
    raise wrong_section_type(group, key, "dictionary")


def _add_child(graph: Graph, group: str, name: Any, definition: object) -> None:
    graph.add_child(group, _add_group(graph, name, definition))


def _add_hosts(graph: Graph, group: str, pattern: object, variables: Any) -> None:
    if not isinstance(pattern, str):
        raise ParseError(f"A host's name must be a string, and {pattern} is not.", hint="Put quotes around it.")
    if variables and not isinstance(variables, dict):
        raise ParseError(f"The variables of host '{pattern}' must be a dictionary.")
    graph.add_hosts(pattern, group, variables or {})


_ENTRY_READERS: dict[str, Callable[[Graph, str, Any, Any], None]] = {
    "hosts": _add_hosts,
    "children": _add_child,
    "vars": Graph.set_variable,
}

PLUGIN = YamlInventory()
