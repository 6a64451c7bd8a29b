"""Inventories in TOML: a table for each group, with `hosts`, `vars` and a list of `children`."""

from __future__ import annotations

import os
import re
from typing import Any

from ...core.errors import ParseError
from ...core.inventory.graph import Graph
from ...core.inventory.plugin import InventoryContext, InventoryPlugin
from ...core.loader.limits import too_deep
from ...core.loader.marking import hide_leaves, trust_all
from ...core.runtime import display
from ...core.source import Origin

_SECTIONS = {"vars": dict, "hosts": dict, "children": list}


class TomlInventory(InventoryPlugin):
    def accepts(self, source: str, context: InventoryContext) -> bool:
        return source.endswith(".toml") and os.path.exists(source)

    def parse(self, source: str, context: InventoryContext) -> None:
        import tomllib

        text, secret = context.loader.read_document(source)
        try:
            document = trust_all(tomllib.loads(re.sub(r"\r\n?", "\n", text)), Origin(source))
        except ValueError as error:
            raise ParseError(f"TOML file ({source}) is invalid: {error}") from None
        except RecursionError:
            raise too_deep(Origin(source)) from None
        if secret:
            hide_leaves(document)
        if not document:
            raise ParseError("Parsed empty TOML file")
        if document.get("plugin"):
            raise ParseError("Plugin configuration TOML file, not TOML inventory")
        for name, definition in document.items():
            if isinstance(definition, dict):
                _read_group(context.graph, context.graph.add_group(name), definition)
            else:
                display.warn(f"Skipping '{name}' as this is not a valid group definition", Origin(source))


def _read_group(graph: Graph, group: str, definition: dict[str, Any]) -> None:
    for key, entries in definition.items():
        if key not in _SECTIONS:
            display.warn(
                f'Skipping unexpected key "{key}" in group "{group}", only "vars", "children" and "hosts" are valid'
            )
        elif not isinstance(entries, _SECTIONS[key]):
            raise ParseError(f'Invalid "{key}" entry for "{group}" group, requires a {_SECTIONS[key].__name__}.')
        else:
            for entry in definition[key]:
                if key == "children":
                    graph.add_child(group, graph.add_group(entry))
                elif key == "vars":
                    graph.set_variable(group, entry, definition[key][entry])
                elif isinstance(variables := definition[key][entry], dict):
                    graph.add_hosts(entry, group, variables)
                else:
                    raise ParseError(f"The variables of host '{entry}' must be a table.")


PLUGIN = TomlInventory()
