"""A fork notes what it had to import. The sidecar then imports that, so that later forks share it."""

from __future__ import annotations

import importlib
import os
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

LIBRARY = "library"
_INSTALLED = tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib", "purelib", "platlib"))
_NOTES = ".imported"


def suggest(scratch: str, kind: str, names: list[str]) -> None:
    """`kind` is LIBRARY for Python modules, or else a kind of plugin."""
    if names:
        with suppress(OSError), open(os.path.join(scratch, _NOTES), "a") as file:
            file.writelines(f"{kind} {name}\n" for name in names)


def libraries(modules: Iterable[str]) -> list[str]:
    """The installed ones. What a plugin's own files set up on import, such as a random generator, is never shared."""
    found = []
    for name in modules:
        path = getattr(sys.modules.get(name), "__file__", None)
        if isinstance(path, str) and path.startswith(_INSTALLED) and not name.startswith("ansible_collections"):
            found.append(name)
    return found


def follow_suggestions(scratch: str, has_core: bool) -> None:
    with suppress(OSError), open(os.path.join(scratch, _NOTES)) as file:
        for line in file:
            kind, _, name = line.strip().partition(" ")
            if has_core or (kind == LIBRARY and name.partition(".")[0] != "ansible"):
                _preload(kind, name)


@cache
def _preload(kind: str, name: str) -> None:
    directory = os.getcwd()
    environment = dict(os.environ)
    with suppress(Exception, SystemExit):
        if kind == LIBRARY:
            importlib.import_module(name)
        else:
            getattr(importlib.import_module("ansible.plugins.loader"), f"{kind}_loader").get(name, class_only=True)
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(environment)
