"""Which file defines a filter or test. One file may define many, and its name need not be any of theirs."""

from __future__ import annotations

import ast
import os
from functools import cache

from ...core.errors import CallboardError
from ...core.runtime import display
from . import folders

# The class that a plugin file defines, and the method that lists what it offers.
ENTRY_POINTS = {"filter": ("FilterModule", "filters"), "test": ("TestModule", "tests")}


def defining_file(places: list[str], kind: str, name: str) -> str | None:
    for folder in places:
        paths = [os.path.join(folder, file) for file in folders.plugin_files(folder) if file.endswith(".py")]
        # The likely files come first, so that the others need be neither parsed nor imported.
        paths.sort(key=lambda path: (os.path.basename(path) != f"{name}.py", name.encode() not in _source(path)))
        for path in paths:
            if name in _names(path, kind):
                return path
    return None


@cache
def _source(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


@cache
def _names(path: str, kind: str) -> frozenset[str]:
    if ENTRY_POINTS[kind][0].encode() not in _source(path):
        return frozenset()
    if (names := _written_names(path, kind)) is not None:
        return names
    from .jinja import plugin_table

    try:
        return frozenset(plugin_table(path, kind))
    except CallboardError as error:
        display.warn(f"Skipping {kind} plugin ({path}). {error}")
        return frozenset()


def _written_names(path: str, kind: str) -> frozenset[str] | None:
    """The names, if the file simply returns a literal table. Most do, which spares importing ansible-core."""
    class_name, method_name = ENTRY_POINTS[kind]
    try:
        tree = ast.parse(_source(path))
    except (SyntaxError, ValueError):
        return None
    classes = (node for node in tree.body if isinstance(node, ast.ClassDef) and node.name == class_name)
    methods = [n for found in classes for n in found.body if isinstance(n, ast.FunctionDef) and n.name == method_name]
    statements = [n for method in methods for n in method.body if not isinstance(n, ast.Expr)]
    match statements:
        case [ast.Return(value=ast.Dict(keys=keys))] if all(isinstance(key, ast.Constant) for key in keys):
            return frozenset(str(key.value) for key in keys if isinstance(key, ast.Constant))
        case [ast.Return(value=ast.Call(func=ast.Name(id="dict"), args=[], keywords=words))] if all(
            w.arg for w in words
        ):
            return frozenset(str(word.arg) for word in words)
    return None
