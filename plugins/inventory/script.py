"""An executable that prints the inventory as JSON when it is run with `--list`."""

from __future__ import annotations

import os
from typing import Any

from ...core.errors import ParseError
from ...core.inventory.graph import Graph
from ...core.inventory.plugin import InventoryContext, InventoryPlugin
from ...core.loader.json_reader import read_json
from ...core.runtime import display
from ...core.runtime.subprocesses import run_program
from ...core.values.convert import to_bool
from ...core.values.decoding import decode_text

_SECTIONS: dict[str, tuple[type, ...]] = {"hosts": (list,), "vars": (dict,), "children": (list, dict)}


class ScriptInventory(InventoryPlugin):
    def accepts(self, source: str, context: InventoryContext) -> bool:
        return os.path.isfile(source) and os.access(source, os.X_OK)

    def parse(self, source: str, context: InventoryContext) -> None:
        listing = _ask(source, ["--list"], context)
        meta = listing.pop("_meta", None)
        known = meta.get("hostvars") if isinstance(meta, dict) else None
        if not isinstance(known, dict | None):
            raise ParseError("The inventory script's `_meta.hostvars` must be a JSON object.")
        hosts = [host for name, group in listing.items() for host in _read_group(context.graph, name, group)]
        for host in dict.fromkeys(hosts):
            variables = _ask(source, ["--host", host], context) if known is None else known.get(host, {})
            if not isinstance(variables, dict):
                raise ParseError(f"The inventory script's variables for host '{host}' must be a JSON object.")
            context.graph.set_host_variables(host, variables)


def _read_group(graph: Graph, name: str, definition: object) -> list[str]:
    """Returns the group's own hosts."""
    group = graph.add_group(name)
    sections = _sections(name, definition)
    hosts = [graph.add_host(host, group) for host in sections["hosts"]]
    for variable, value in sections["vars"].items():
        graph.set_variable(group, variable, value)
    for child in sections["children"]:
        graph.add_child(group, graph.add_group(child))
    return hosts


def _sections(name: str, definition: Any) -> dict[str, Any]:
    """All three sections of a group, whichever form the script gave it in."""
    sections: dict[str, Any] = {"hosts": [], "vars": {}, "children": []}
    match definition:
        case {"hosts": _} | {"vars": _} | {"children": _}:
            sections.update(definition)
        case dict():
            display.deprecated(f"The group '{name}' has no hosts, vars or children, so it is also taken for a host.")
            sections.update(hosts=[name], vars=definition)
        case _:
            sections.update(hosts=definition)
    for key, kinds in _SECTIONS.items():
        if not isinstance(sections[key], kinds):
            raise ParseError(f"The inventory script's '{key}' of group '{name}' must be a {kinds[0].__name__}.")
    return sections


def _ask(script: str, arguments: list[str], context: InventoryContext) -> dict[str, Any]:
    text = _run(script, arguments, context)
    if not text.strip() and arguments[0] == "--host":
        return {}
    try:
        answer = read_json(text, script, trust=True, with_lines=False)
    except ValueError as error:
        raise ParseError(f"The inventory script's output for {arguments[0]} is not JSON: {error}.") from None
    if not isinstance(answer, dict):
        raise ParseError(f"The inventory script's output for {arguments[0]} must be a JSON object.")
    return answer


def _run(script: str, arguments: list[str], context: InventoryContext) -> str:
    try:
        finished = run_program([script, *arguments])
    except (OSError, ValueError) as error:
        hint = "Its first line must name an installed interpreter, with no byte order mark or Windows line end."
        raise ParseError(f"The inventory script could not be started: {error}.", hint=hint) from None
    stderr = finished.stderr.decode(errors="replace").strip()
    if finished.returncode:
        raise ParseError(f"The inventory script ended with exit code {finished.returncode}.", hint=stderr)
    show = context.settings.option(
        [("inventory_plugin_script", "always_show_stderr")], ["ANSIBLE_INVENTORY_PLUGIN_SCRIPT_STDERR"]
    )
    if stderr and (not show or to_bool(show, strict=False)):
        display.warn(stderr)
    return decode_text(finished.stdout, f"the output of {script}")


PLUGIN = ScriptInventory()
