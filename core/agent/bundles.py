"""Turning directories of code into bundles, and bundles into what the agent installs."""

from __future__ import annotations

import marshal
import os
from collections.abc import Mapping
from functools import cache
from importlib.machinery import SourceFileLoader

from ..plugin_api.connection import Bundle

_files: dict[str, dict[str, str]] = {}  # for each bundle that was made from a directory: module name to path


class BytecodeBundle(Bundle, frozen=True):
    """Data that only our own version of Python can use. Any other host gets it empty."""


@cache
def source_bundle(package: str, directory: str) -> Bundle:
    """The .py files under a `remote/` directory, importable on the host as `package`."""
    paths = {}
    for parent, directories, names in os.walk(directory):
        directories[:] = [name for name in directories if name.isidentifier() and name != "__pycache__"]
        for name in names:
            if name.endswith(".py"):
                path = os.path.join(parent, name)
                module = os.path.relpath(path, directory).removesuffix(".py").replace(os.sep, ".")
                paths[f"{package}.{module}"] = path
    sources = {f"{package}.__init__": ""}
    for name, path in paths.items():
        with open(path, encoding="utf-8") as file:
            sources[name] = file.read()
    key = f"{package}@{directory}"
    _files[key] = paths
    return Bundle(key, sources)


def modules_of(bundle: Bundle, *, compiled: bool) -> dict[str, str | bytes]:
    """Compiling is most of what it costs to start an agent, so a host with our own Python gets our bytecode."""
    modules: dict[str, str | bytes] = {str(name): str(source) for name, source in (bundle.sources or {}).items()}
    if compiled and bundle.key in _files:
        modules.update(_bytecode(bundle.key))
    return modules


def encode_bundle(bundle: Bundle, *, compiled: bool) -> bytes:
    data = bundle.data
    if isinstance(bundle, BytecodeBundle) and not compiled:
        data = b""
    return marshal.dumps((str(bundle.key), modules_of(bundle, compiled=compiled), data), 4)


@cache
def _bytecode(key: str) -> Mapping[str, bytes]:
    return {name: marshal.dumps(SourceFileLoader(name, path).get_code(name)) for name, path in _files[key].items()}
