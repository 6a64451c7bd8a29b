"""Plugin files on disk: beside playbooks and roles, on the configured paths and inside collections."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from functools import cache

from ...core.errors import CallboardError
from ...core.plugin_loader import registry
from ...core.settings import Settings

_ADJACENT_NAMES = {"module": "library", "module_utils": "module_utils"}


def legacy_folders(kind: str) -> Iterator[str]:
    """The directories that hold plugins outside any collection, in the order in which they are searched."""
    name = _ADJACENT_NAMES.get(kind, f"{kind}_plugins")
    for folder in registry.folders:
        path = os.path.join(folder, name)
        if os.path.isdir(path):
            yield path
    if registry.settings is None:
        return
    for configured in registry.settings.plugin_paths.get(kind, ()):
        path = os.path.abspath(os.path.expanduser(configured))
        if os.path.isdir(path):
            if kind != "module_utils":  # its subdirectories are packages, not more places to search
                yield from _subfolders(path)
            yield path


@cache
def _subfolders(folder: str) -> tuple[str, ...]:
    root = glob.escape(folder)
    found = sorted(glob.glob(f"{root}/*/")) + sorted(glob.glob(f"{root}/*/*/"))
    return tuple(path.rstrip("/") for path in found if "__pycache__" not in path)


def collection_folder(root: str, kind: str, short: str) -> tuple[str, str]:
    """The directory and file stem for a name inside a collection, where dots stand for subdirectories."""
    *inner, stem = short.split(".")
    return os.path.join(root, "plugins", "modules" if kind == "module" else kind, *inner), stem


def plugin_file(folder: str, kind: str, stem: str) -> str | None:
    """A module may be in any language, with any extension or none. Every other plugin is a Python file."""
    if not stem or os.sep in stem or stem == "__init__":
        return None
    python = os.path.join(folder, stem + ".py")
    if os.path.isfile(python):
        return python
    if kind != "module":
        return None
    for name in plugin_files(folder):
        path = os.path.join(folder, name)
        if stem in (name, os.path.splitext(name)[0]) and os.path.isfile(path):
            return path
    return None


def plugin_files(folder: str) -> list[str]:
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    ignored = (registry.settings or Settings()).module_ignore_exts
    return sorted(name for name in names if not name.startswith(("__", ".")) and not name.endswith(ignored))


def read_file(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise CallboardError(f"Cannot read {path}: {error.strerror}.") from error


def is_for_windows(module_path: str) -> bool:
    """A PowerShell module, or the Python file that only holds its documentation."""
    stem, extension = os.path.splitext(module_path)
    if extension != ".py" or not os.path.exists(stem + ".ps1"):
        return extension == ".ps1"
    return b"module_utils" not in read_file(module_path)
