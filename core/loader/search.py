"""Where a task's files and a host's or role's vars files are looked for. tests/conformance has the recorded order."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

_MAIN_FILES = [f"{part}/main{ending}" for part in ("tasks", "meta") for ending in (".yml", ".yaml", "")]


def search_directories(
    search_path: Sequence[str], basedir: str, kind: str, *, lookup_in_role: bool = False
) -> list[str]:
    """The directories that may hold a file of this kind (`files`, `templates`, `vars` or none), best first."""
    directories = []
    for entry in search_path:
        parent = os.path.dirname(entry)
        if os.path.basename(parent) == "tasks" and (lookup_in_role or looks_like_role(entry)):
            if kind:
                directories.append(os.path.join(os.path.dirname(parent), kind))
            directories.append(parent)
        directories += [os.path.join(entry, kind), entry]
    return list(dict.fromkeys([*directories, os.path.join(basedir, kind), basedir]))


def looks_like_role(directory: str) -> bool:
    """Whether it or its parent has a role's main file. A playbook's directory may have one too."""
    roots = (directory, os.path.dirname(directory))
    return any(os.path.exists(os.path.join(root, main)) for root in roots for main in _MAIN_FILES)


def vars_files(stem: str, extensions: Sequence[str]) -> list[str]:
    """The first that exists of `stem` and `stem` with each extension. A directory stands for its vars files."""
    spellings = [stem]
    for extension in extensions:
        spellings.append(stem + extension if "." in extension else f"{stem}.{extension}")
    found = next(filter(os.path.exists, spellings), None)
    if found is None:
        return []
    if not os.path.isdir(found):
        return [found]
    files = []
    unread = [Path(found)]
    while unread:
        for path in unread.pop().iterdir():
            extension = os.path.splitext(path)[1]
            if _is_hidden_or_backup(path):
                continue
            if path.is_file() and extension in ("", *extensions):
                files.append(path)
            elif path.is_dir() and not extension and not _links_to_ancestor(path):
                unread.append(path)
    return [str(path) for path in sorted(files)]  # paths sort part by part: b/z.yml comes before b.yml


def _is_hidden_or_backup(path: Path) -> bool:
    return path.name.startswith(".") or path.name.endswith("~")


def _links_to_ancestor(directory: Path) -> bool:
    return any(directory.samefile(ancestor) for ancestor in directory.parents)
