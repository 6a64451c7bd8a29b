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
    names = _written_names(path, kind)
    if names is not None:
        return names
    from .jinja import plugin_table  # imports Jinja

    try:
        return frozenset(plugin_table(path, kind))
    except CallboardError as error:
        display.warn(f"The {kind} plugin file {path} is skipped. {error}")
        return frozenset()


def _written_names(path: str, kind: str) -> frozenset[str] | None:
    """The names, if the file simply returns a literal table. Most do, which spares importing ansible-core."""
    class_name, method_name = ENTRY_POINTS[kind]
    try:
        tree = ast.parse(_source(path))
    except (SyntaxError, ValueError):
        return None
    statements = []
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and node.name == class_name:
            for method in node.body:
                if isinstance(method, ast.FunctionDef) and method.name == method_name:
                    statements += [statement for statement in method.body if not isinstance(statement, ast.Expr)]
    match statements:
        case [ast.Return(value=ast.Dict(keys=keys))]:
            names = [str(key.value) for key in keys if isinstance(key, ast.Constant)]
            return frozenset(names) if len(names) == len(keys) else None
        case [ast.Return(value=ast.Call(func=ast.Name(id="dict"), args=[], keywords=keywords))]:
            names = [keyword.arg for keyword in keywords if keyword.arg]
            return frozenset(names) if len(names) == len(keywords) else None
    return None
