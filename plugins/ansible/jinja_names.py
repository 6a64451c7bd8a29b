"""Which file defines a filter or test, and what it needs. One file may define many, under any names."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable
from functools import cache

from ...core.errors import CallboardError
from ...core.plugin_loader import PluginRef
from ...core.plugin_loader.search import core_folder
from ...core.runtime import display
from . import folders

# The class that a plugin file defines, and the method that lists what it offers.
ENTRY_POINTS = {"filter": ("FilterModule", "filters"), "test": ("TestModule", "tests")}

_IN_COLLECTION = re.compile(r"/(ansible_collections/\w+/\w+/plugins/(?:filter|test)/.+)\.py$")
_IMPORTS_ANSIBLE = re.compile(rb"^\s*(?:from|import)\s+ansible", re.MULTILINE)
# Published collections whose filters and tests keep no state and leave their process alone.
_PURE_PACKAGES = tuple(
    f"ansible_collections.{name}." for name in ("ansible.netcommon", "ansible.utils", "community.general")
)
_ASKS_ANSIBLES_LOADERS = "ansible_collections.community.general.plugins.test.a_module"


def is_pure(path: str) -> bool:
    """Whether a file's functions are known to need no process of their own."""
    name = package_name(path) or ""
    return name.startswith(("ansible.", *_PURE_PACKAGES)) and name != _ASKS_ANSIBLES_LOADERS


def needs_core(path: str) -> bool:
    return bool(package_name(path) or _IMPORTS_ANSIBLE.search(_source(path)))


def package_name(path: str) -> str | None:
    """The name by which a file of a collection or of ansible-core is imported."""
    if match := _IN_COLLECTION.search(path):
        return match[1].replace("/", ".")
    core = core_folder()
    if core and path.startswith(core + os.sep):
        return "ansible." + os.path.relpath(path, core).removesuffix(".py").replace(os.sep, ".")
    return None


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
    try:
        return frozenset(_computed_names(path, kind))
    except CallboardError as error:
        display.warn(f"The {kind} plugin file {path} is skipped. {error}")
        return frozenset()


def _computed_names(path: str, kind: str) -> Iterable[str]:
    if is_pure(path):
        from .jinja import plugin_table  # imports Jinja

        return plugin_table(path, kind)
    from .sidecar.client import PluginProcess, plugin_setup  # the bridge to ansible-core

    setup = plugin_setup(PluginRef(kind, os.path.basename(path), "", path), None, needs_core=needs_core(path))
    with PluginProcess() as process:
        names: list[str] = process.call("filters:names", setup, path)
    return names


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
