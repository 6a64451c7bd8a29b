"""Inventories in the INI-like format. No message quotes a line, since it may hold a password."""

from __future__ import annotations

import ast
import os
import re
import shlex
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from ...core.errors import CallboardError, ParseError
from ...core.inventory.graph import Graph
from ...core.inventory.plugin import InventoryContext, InventoryPlugin
from ...core.loader.marking import hide_leaves, trust_all
from ...core.source import Origin, trusted
from ...core.values.decoding import require_decoded
from ...core.vault.envelope import MISPLACED_HEADER

# `literal_eval` warns of odd escapes in a value, under this name. `catch_warnings` is not safe beside other threads.
warnings.filterwarnings("ignore", module="<unknown>")

_NEEDS_SHELL_RULES = re.compile(r"""['"\\#]|[^\S \t]""")
_NEVER_A_LITERAL = re.compile(r"/|(?!True|False|None|set\b)[A-Za-z_][^'\"]*$|[0-9]+\.[0-9]+\.[0-9]")


class IniInventory(InventoryPlugin):
    def accepts(self, source: str, context: InventoryContext) -> bool:
        return not source.endswith(".toml") and os.path.exists(source)

    def parse(self, source: str, context: InventoryContext) -> None:
        text, secret = context.loader.read_document(source, errors="surrogateescape")  # for comments
        graph = context.graph
        sections = _split_sections(text, source, graph)
        defined = set(graph.groups) | {section.group for section in sections if section.kind != "vars"}
        builder = _Builder(graph, secret)
        for section in sections:
            builder.add(section)
        _check_references(sections, defined, graph)


class _Section(NamedTuple):
    group: str
    kind: str
    origin: Origin
    lines: list[tuple[str, Origin]]


def _split_sections(text: str, path: str, graph: Graph) -> list[_Section]:
    """Nothing is refused here, because the hosts above a faulty line still count."""
    sections = [_Section("ungrouped", "hosts", Origin(path), [])]
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if header := _header(line):
            group, kind = header
            sections.append(_Section(graph.valid_group_name(group), kind, Origin(path, number), []))
        elif line and not line.startswith(("#", ";")):
            sections[-1].lines.append((line, Origin(path, number)))
    return sections


def _header(line: str) -> tuple[str, str] | None:
    """The group and the kind of `[group:kind]`."""
    if not line.startswith("["):
        return None
    title, closed, rest = line[1:].partition("]")
    group, kind = title.split(":", 1) if ":" in title else (title, "hosts")
    if closed and _is_comment(rest) and re.fullmatch(r"\S+", group) and re.fullmatch(r"\w+", kind):
        return group, kind
    return None


def _child_name(line: str) -> str:
    """Empty if the line is no group's name. A '#' belongs to the name unless only a comment explains what follows."""
    name = re.split(r"[]:\s]", line, maxsplit=1)[0]
    if _is_comment(line.removeprefix(name)):
        return name
    return name.rpartition("#")[0]


def _is_comment(rest: str) -> bool:
    return rest.lstrip()[:1] in ("", "#")


def _check_references(sections: Sequence[_Section], defined: set[str], graph: Graph) -> None:
    """A group that is given variables or a parent needs a section of hosts or children, here or in an earlier file."""
    for section in sections:
        references = []
        if section.kind == "vars":
            references = [(section.group, section.origin)]
        elif section.kind == "children":
            references = [(graph.valid_group_name(_child_name(line)), origin) for line, origin in section.lines]
        for group, origin in references:
            if group not in defined:
                message = f"[{section.group}:{section.kind}] refers to the undefined group '{group}'."
                raise ParseError(message, origin, f"Add a section [{group}], which may be empty.")


@contextmanager
def _errors_at(origin: Origin) -> Iterator[None]:
    try:
        yield
    except CallboardError as error:
        error.origin = origin
        raise


class _Builder:
    """Puts sections into the graph."""

    def __init__(self, graph: Graph, secret: bool) -> None:
        self._graph = graph
        self._secret = secret
        self._parents: defaultdict[str, list[str]] = defaultdict(list)
        self._line_readers = {"hosts": self._add_hosts, "children": self._add_child, "vars": self._add_variable}

    def add(self, section: _Section) -> None:
        with _errors_at(section.origin):
            require_decoded(section.group)
            self._add_group(section)
        read_line = self._line_readers[section.kind]
        for line, origin in section.lines:
            with _errors_at(origin):
                require_decoded(line)
                _refuse_other_syntax(line)
                read_line(section.group, line, origin)

    def _add_group(self, section: _Section) -> None:
        if section.kind not in self._line_readers:
            message = f"The section [{section.group}:{section.kind}] is of an unknown type."
            raise ParseError(message, hint="After the colon, write hosts, children or vars.")
        self._graph.add_group(section.group)
        if section.kind != "vars":
            self._link_to_parents(section.group)

    def _add_child(self, group: str, line: str, origin: Origin) -> None:
        name = _child_name(line)
        if not name:
            raise ParseError(f"Each line of [{group}:children] must be one group's name.")
        child = self._graph.valid_group_name(name)
        self._parents[child].append(group)
        if child in self._graph.groups:
            self._link_to_parents(child)

    def _link_to_parents(self, child: str) -> None:
        """A child is linked only once it exists, which decides the order of its parents' hosts."""
        for parent in self._parents.pop(child, ()):
            self._graph.add_child(parent, child)

    def _add_variable(self, group: str, line: str, origin: Origin) -> None:
        name, equals, value = line.partition("=")
        if not equals:
            raise ParseError(f"Each line of [{group}:vars] must be key=value.")
        self._graph.set_variable(group, trusted(name.strip(), origin), self._value(value.strip(), origin))

    def _add_hosts(self, group: str, line: str, origin: Origin) -> None:
        pattern, *words = _split_words(line)
        pairs = [word.split("=", 1) for word in words]
        if fault := _host_line_fault(pattern, pairs):
            raise ParseError(fault)
        variables: dict[str, Any] = {trusted(name, origin): self._value(value, origin) for name, value in pairs}
        self._graph.add_hosts(pattern, group, variables)

    def _value(self, text: str, origin: Origin) -> Any:
        value = _parse_value(text, origin)
        if self._secret:
            hide_leaves(value)
        return value


def _refuse_other_syntax(line: str) -> None:
    if line.startswith("$ANSIBLE_VAULT;"):
        raise ParseError(MISPLACED_HEADER)
    if line.startswith("[") and line.endswith("]"):
        raise ParseError("A section's header is malformed.", hint="It has no spaces, and at most one colon.")


def _host_line_fault(pattern: str, pairs: list[list[str]]) -> str | None:
    if pattern == "---" or pattern.endswith(":"):
        return "A host's name cannot be '---' or end in a colon. Is this YAML, or is a port missing?"
    for position, pair in enumerate(pairs, 2):
        if len(pair) == 1:
            return f"In a host's line, word {position} is not key=value. Put quotes around a value that has spaces."
    return None


def _split_words(line: str) -> list[str]:
    if not _NEEDS_SHELL_RULES.search(line):
        return line.split()
    try:
        return shlex.split(line, comments=True)
    except ValueError as error:
        raise ParseError(f"A host's line cannot be split into words: {error}.") from None


def _parse_value(text: str, origin: Origin) -> Any:
    """A Python literal if it is one, else text."""
    if _NEVER_A_LITERAL.match(text):
        return trusted(text, origin)
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        value = text
    return trust_all(value, origin)


PLUGIN = IniInventory()
