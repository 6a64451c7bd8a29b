"""Where collections and ansible-core are installed. Nothing of theirs is imported."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache

from ..errors import CallboardError
from .loaders import registry

BUILTIN = "ansible.builtin"
LEGACY = "ansible.legacy"
SHIM_MARK = b"#!/bin/sh\n# Written by `callboard shims`.\n"
_ROOT = "ansible_collections"
_PROBE_SECONDS = 30


def find_collection(name: str) -> str | None:
    """The directory of the collection "namespace.name". The first one on the search path hides all others."""
    parts = name.split(".")
    if len(parts) != 2 or not all(part.isidentifier() for part in parts) or name in (BUILTIN, LEGACY):
        return None
    for path in search_path():
        folder = os.path.join(path, _ROOT, *parts)
        if os.path.isdir(folder):
            return folder
    return None


def search_path() -> Iterator[str]:
    """The directories that may hold `ansible_collections`. The last ones cost a process, so stop early if you can."""
    settings = registry.settings
    for folder in registry.playbook_folders:
        yield os.path.join(folder, "collections")
        # A playbook that is part of a collection sees that collection and its neighbours.
        above, found, _ = folder.rpartition(f"{os.sep}{_ROOT}{os.sep}")
        if found:
            yield above
    for path in settings.collections_paths if settings else ():
        path = os.path.abspath(os.path.expanduser(path))
        yield os.path.dirname(path) if os.path.basename(path) == _ROOT else path
    if core := core_folder():
        yield os.path.join(core, "_internal")  # it ships a collection
    if settings is None or settings.collections_scan_sys_path:
        yield from filter(os.path.isabs, sys.path)
        yield from _ansible_playbook_path(os.environ.get("PATH", ""))


@cache
def _ansible_playbook_path(path: str) -> tuple[str, ...]:
    """`sys.path` of the ansible-playbook on PATH, which pipx or the system may have installed apart from us."""
    programs = (shutil.which("ansible-playbook", path=directory) for directory in path.split(os.pathsep))
    program = next((program for program in programs if program and not is_shim(program)), None)
    if program is None or os.path.dirname(program) == os.path.dirname(sys.executable):
        return ()
    try:
        with open(program, "rb") as file:
            first_line = os.fsdecode(file.readline(1024))
        if first_line.startswith("#!") and "python" in first_line:
            command = [*first_line[2:].split(), "-c", "import sys; print(*sys.path, sep='\\n')"]
            pattern = r"^(/.*)$"
        else:
            # A shim or wrapper has no interpreter to ask, but the program itself can say where it lives.
            command = [program, "--version"]
            pattern = r"module location = (/.*)/ansible$"
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROBE_SECONDS, cwd="/")
    except (OSError, subprocess.TimeoutExpired):
        return ()
    return tuple(re.findall(pattern, os.fsdecode(done.stdout), re.MULTILINE))


def is_shim(program: str) -> bool:
    try:
        with open(program, "rb") as file:
            return file.read(len(SHIM_MARK)) == SHIM_MARK
    except OSError:
        return False


@cache
def core_folder() -> str | None:
    """The directory of the `ansible` package in our own environment."""
    for path in filter(os.path.isabs, sys.path):
        if os.path.isfile(os.path.join(path, "ansible", "release.py")):
            return os.path.join(path, "ansible")
    return None


@cache
def core_version() -> str | None:
    folder = core_folder()
    if folder is None:
        return None
    found = re.search(r"""^__version__ = ['"](.+)['"]""", read_text(os.path.join(folder, "release.py")), re.MULTILINE)
    return found[1] if found else None


def split_name(name: str) -> tuple[str, str]:
    """A full name as its collection and the rest."""
    *collection, short = name.split(".", 2)
    return ".".join(collection), short


def is_full_name(name: str) -> bool:
    return name.count(".") >= 2


def in_full(name: str, collection: str) -> str:
    """A name that is short stands for one in this collection."""
    return name if is_full_name(name) else f"{collection}.{name}"


@cache
def read_text(path: str) -> str:
    """Empty if there is no such file."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise CallboardError(f"Cannot read {path}: {error.strerror}.") from error
