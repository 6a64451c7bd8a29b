"""Inventories in the INI-like format. No message quotes a line, since it may hold a password."""

from __future__ import annotations

import os
import re
from typing import Any

from ...core.errors import CallboardError, ParseError
from ...core.inventory.addresses import split_port
from ...core.inventory.graph import Graph
from ...core.inventory.plugin import InventoryContext, InventoryPlugin
from ...core.loader.marking import hide_leaves, trust_all
from ...core.source import Origin, trusted
from ...core.values.decoding import require_decoded
from ...core.vault.envelope import MISPLACED_HEADER

_SECTION = re.compile(r"\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?")
_CHILD = re.compile(r"([^:\]\s]+)\s*(?:#.*)?")
_NEEDS_SHELL_RULES = re.compile(r"""['"\\#]|[^\S \t]""")
_NEVER_A_LITERAL = re.compile(r"/|(?!True|False|None|set\b)[A-Za-z_][^'\"]*$|[0-9]+\.[0-9]+\.[0-9]")


class IniInventory(InventoryPlugin):
    def accepts(self, source: str, context: InventoryContext) -> bool:
        return not source.endswith(".toml") and os.path.exists(source)

    def parse(self, source: str, context: InventoryContext) -> None:
        text, secret = context.loader.read_document(source, errors="surrogateescape")  # for comments
        _Reader(context.graph, secret).read(text, source)


class _Reader:
    def __init__(self, graph: Graph, secret: bool) -> None:
        self._graph = graph
        self._secret = secret
        self._group = "ungrouped"
        self._kind = "hosts"
        self._undeclared: dict[str, ParseError] = {}  # groups that were mentioned before their own section
        self._awaited_by: dict[str, list[str]] = {}

    def read(self, text: str, path: str) -> None:
        for number, line in enumerate(text.splitlines(), 1):
            if (line := line.strip()) and line[0] not in "#;":
                origin = Origin(path, number)
                try:
                    require_decoded(line)
                    self._read_line(line, origin)
                except CallboardError as error:
                    error.origin = origin
                    raise
        for problem in self._undeclared.values():
            raise problem

    def _read_line(self, line: str, origin: Origin) -> None:
        if section := _SECTION.fullmatch(line):
            self._begin_section(self._graph.valid_group_name(section[1]), section[2] or "hosts", origin)
        elif line[0] == "[" and line[-1] == "]":
            raise ParseError("Invalid section entry.", hint="A section's name has no spaces, and at most one colon.")
        elif line.startswith("$ANSIBLE_VAULT;"):
            raise ParseError(MISPLACED_HEADER)
        elif self._kind == "hosts":
            self._read_host(line, origin)
        elif self._kind == "children":
            self._read_child(line, origin)
        elif "=" in line:
            name, _, value = line.partition("=")
            self._graph.set_variable(self._group, trusted(name.strip(), origin), self._value(value.strip(), origin))
        else:
            raise ParseError(f"Expected key=value in the section [{self._group}:vars].")

    def _begin_section(self, group: str, kind: str, origin: Origin) -> None:
        if kind not in ("hosts", "children", "vars"):
            raise ParseError(f"Section [{group}:{kind}] has unknown type: {kind}")
        self._group, self._kind = group, kind
        if kind == "vars" and group not in self._graph.groups:
            problem = ParseError(f"Section [{group}:vars] not valid for undefined group '{group}'.", origin)
            self._undeclared.setdefault(group, problem)
        self._graph.add_group(group)
        if kind != "vars":
            self._undeclared.pop(group, None)
            for parent in self._awaited_by.pop(group, ()):
                self._graph.add_child(parent, group)

    def _read_child(self, line: str, origin: Origin) -> None:
        if not (found := _CHILD.fullmatch(line)):
            raise ParseError(f"Expected group name in the section [{self._group}:children].")
        child = self._graph.valid_group_name(found[1])
        if child in self._graph.groups:
            self._graph.add_child(self._group, child)
        else:
            problem = ParseError(f"Section [{self._group}:children] includes undefined group '{child}'.", origin)
            self._undeclared.setdefault(child, problem)
            self._awaited_by.setdefault(child, []).append(self._group)

    def _read_host(self, line: str, origin: Origin) -> None:
        pattern, *assignments = _split_words(line)
        if pattern.endswith(":") and split_port(pattern, ranges=True)[1] is None:
            raise ParseError("Invalid host pattern: ending in ':' is not allowed, as a port must follow a colon.")
        if pattern == "---":
            raise ParseError("Invalid host pattern '---' supplied, '---' is normally a sign this is a YAML file.")
        variables: dict[str, Any] = {}
        for position, assignment in enumerate(assignments, 2):
            name, equals, value = assignment.partition("=")
            if not equals:
                message = f"Expected key=value host variable assignment, but word {position} of the line has no '='."
                raise ParseError(message, hint="Put quotes around a value that has spaces.")
            variables[trusted(name, origin)] = self._value(value, origin)
        self._graph.add_hosts(pattern, self._group, variables)

    def _value(self, text: str, origin: Origin) -> Any:
        value = _parse_value(text, origin)
        if self._secret:
            hide_leaves(value)
        return value


def _split_words(line: str) -> list[str]:
    if not _NEEDS_SHELL_RULES.search(line):
        return line.split()
    import shlex

    try:
        return shlex.split(line, comments=True)
    except ValueError as error:
        raise ParseError(f"Error parsing host definition: {error}.") from None


def _parse_value(text: str, origin: Origin) -> Any:
    """A Python literal if it is one, else text."""
    if _NEVER_A_LITERAL.match(text):
        return trusted(text, origin)
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        value = text
    return trust_all(value, origin)


PLUGIN = IniInventory()
