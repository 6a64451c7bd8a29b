"""Inventories in TOML: a table for each group, with `hosts`, `vars` and a list of `children`."""

from __future__ import annotations

import os
import re
import tomllib
from typing import Any

from ...core.errors import ParseError
from ...core.inventory.graph import Graph
from ...core.inventory.plugin import InventoryContext, InventoryPlugin
from ...core.loader.limits import too_deep
from ...core.loader.marking import hide_leaves, trust_all
from ...core.source import Origin
from .documents import sections, top_level_groups, warn_not_a_group, wrong_section_type


class TomlInventory(InventoryPlugin):
    def accepts(self, source: str, context: InventoryContext) -> bool:
        return source.endswith(".toml") and os.path.exists(source)

    def parse(self, source: str, context: InventoryContext) -> None:
        text, secret = context.loader.read_document(source)
        try:
            document = trust_all(tomllib.loads(re.sub(r"\r\n?", "\n", text)), Origin(source))
        except ValueError as error:
            raise ParseError(f"The file is not valid TOML: {error}.") from None
        except RecursionError:
            raise too_deep(Origin(source)) from None
        if secret:
            hide_leaves(document)
        for name, definition in top_level_groups(document).items():
            if not isinstance(definition, dict):
                warn_not_a_group(name, Origin(source))
                continue
            group = context.graph.add_group(name)
            for key, entries in sections(group, definition):
                _add_section(context.graph, group, key, entries)


def _add_section(graph: Graph, group: str, key: str, entries: Any) -> None:
    match key, entries:
        case "children", list():
            for child in entries:
                graph.add_child(group, graph.add_group(child))
        case "vars", dict():
            for name, value in entries.items():
                graph.set_variable(group, name, value)
        case "hosts", dict():
            for pattern, variables in entries.items():
                if not isinstance(variables, dict):
                    raise ParseError(f"The variables of host '{pattern}' must be a table.")
                graph.add_hosts(pattern, group, variables)
        case _:
            raise wrong_section_type(group, key, "list" if key == "children" else "table")


PLUGIN = TomlInventory()
