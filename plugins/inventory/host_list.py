"""Hosts named on the command line: `-i web1,web2:2222`."""

from __future__ import annotations

import os

from ...core.inventory.addresses import split_port
from ...core.inventory.plugin import InventoryContext, InventoryPlugin


class HostList(InventoryPlugin):
    def __init__(self, *, ranges: bool) -> None:
        self._ranges = ranges

    def accepts(self, source: str, context: InventoryContext) -> bool:
        return "," in source and not os.path.exists(source)

    def parse(self, source: str, context: InventoryContext) -> None:
        for entry in filter(None, map(str.strip, source.split(","))):
            if self._ranges:
                context.graph.add_hosts(entry, "ungrouped", {})
                continue
            name, port = split_port(entry)
            if name not in context.graph.hosts:
                context.graph.add_host(name, "ungrouped", port)


PLUGIN = HostList(ranges=False)
ADVANCED_PLUGIN = HostList(ranges=True)
