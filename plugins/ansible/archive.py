"""Packs a Python module for its hosts: one archive that all modules share, and one of what this module adds."""

from __future__ import annotations

import hashlib
import importlib.machinery
import importlib.util
import marshal
import os
import threading
import zlib
from functools import cache
from typing import Any

from msgspec import Struct

from ...core.agent.bundles import BytecodeBundle
from ...core.plugin_api.connection import Bundle
from ...core.plugin_loader.search import core_folder
from . import folders
from .folders import read_file
from .imports import SourceFile
from .module_utils import CORE_UTILS, Closure

# What every module needs, with the files that `basic` and a respawn import by a computed name.
_SHARED_NAMES = (
    "basic",
    "_internal._ansiballz._loader",
    "_internal._json._profiles._module_legacy_c2m",
    "_internal._json._profiles._module_legacy_m2c",
)
# One copy of these serves every task, until something that they read as they load changes (see `Freshness`).
_PRELOADED = (*_SHARED_NAMES, "common.respawn", "urls", "facts", "facts.default_collectors", "facts.ansible_collector")
# Importing these has effects, or reads the environment or the host.
_NEVER_PRELOADED = (
    *("__future__", "antigravity", "this", "readline", "rlcompleter", "tkinter", "turtle", "site"),
    *("distutils", "optparse", "pdb", "xml.sax"),
)
_OUR_FILES = ("launch", "apt_lists", "apt_check")
_UNCHECKED_PYC_HEADER = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)

_building = threading.Lock()


class Archive(Struct, frozen=True):
    sources: tuple[Bundle, ...]
    bytecode: tuple[Bundle, ...]  # spares a host with our version of Python the compiling
    library: str  # the directory that it is unpacked into; modules that replace a core file get their own
    preload: tuple[str, ...]
    names: frozenset[str]


def archive_for(module: SourceFile) -> Archive:
    user_folders = tuple(folders.legacy_folders("module_utils"))
    with _building:  # all hosts ask at the same moment
        return _build(module, user_folders)


@cache
def _build(module: SourceFile, user_folders: tuple[str, ...]) -> Archive:
    shared, shared_sources, shared_bytecode = _shared(user_folders)
    closure = shared.copy()
    closure.add(module)
    resources = closure.add_resources()
    added = [file for name, file in closure.files.items() if name not in shared.files]
    sources, bytecode = _pack(added, resources)
    preload = sorted(name for name in closure.standard_library if not name.startswith(_NEVER_PRELOADED))
    if not closure.hides_core_file:
        stateless = [f"{CORE_UTILS}.{short}" for short in _PRELOADED]
        preload += [name for name in stateless if name in closure.files]
    return Archive(
        sources=(shared_sources, sources),
        bytecode=(shared_bytecode, bytecode),
        library=sources.key if closure.hides_core_file else "shared",
        preload=tuple(preload),
        names=frozenset(closure.files),
    )


@cache
def _shared(user_folders: tuple[str, ...]) -> tuple[Closure, Bundle, Bundle]:
    closure = Closure(user_folders)
    for short in _SHARED_NAMES:
        closure.add_name(f"{CORE_UTILS}.{short}")
    # A module that starts another Python needs these on disk too.
    remote = os.path.join(os.path.dirname(__file__), "remote")
    ours = [SourceFile(f"callboard_{name}", read_file(f"{remote}/{name}.py")) for name in _OUR_FILES]
    sources, bytecode = _pack([*closure.files.values(), *ours], {})
    return closure, sources, bytecode


def _pack(files: list[SourceFile], resources: dict[str, bytes]) -> tuple[Bundle, Bundle]:
    sources = resources | {file.archive_path: file.text for file in files}
    bytecode = {}
    for file in files:
        if code := _compile(file):
            bytecode[importlib.util.cache_from_source(file.archive_path, optimization="")] = code
    return _bundle(Bundle, sources), _bundle(BytecodeBundle, bytecode)


def _bundle(kind: type[Bundle], files: dict[str, bytes]) -> Bundle:
    data = zlib.compress(marshal.dumps(files, 2), 1)
    return kind(hashlib.sha256(data).hexdigest()[:20], data=data)


class _ReadingLoader(importlib.machinery.SourceFileLoader):
    """Uses the bytecode that the installer left, and adds none to the user's directories."""

    def set_data(self, path: str, data: Any, *, _mode: int = 0o666) -> None:
        if path.startswith(f"{core_folder()}{os.sep}"):
            super().set_data(path, data, _mode=_mode)


def _compile(file: SourceFile) -> bytes:
    try:
        if file.path:
            code = _ReadingLoader(file.name, file.path).get_code(file.name)
        else:
            code = compile(file.text, file.archive_path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return b""  # the host's Python has the last word on syntax
    return _UNCHECKED_PYC_HEADER + marshal.dumps(code)
