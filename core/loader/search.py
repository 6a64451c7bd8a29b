"""Where Ansible looks for the files that a playbook names."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

_ROLE_ENTRY_FILES = tuple(
    os.path.join(folder, f"main{extension}") for folder in ("tasks", "meta") for extension in (".yml", ".yaml", "")
)


def candidates(search_path: Sequence[str], folder: str, name: str, basedir: str) -> list[str]:
    """Each place where `name` may be, best first. `folder` is `files`, `templates` or `vars`."""
    if name.startswith(("~", os.sep)):
        return [os.path.normpath(os.path.join(basedir, os.path.expanduser(os.path.expandvars(name))))]
    names = [name] if name.split("/")[0] == folder else [os.path.join(folder, name), name]
    places = []
    for entry in search_path:
        base = os.path.normpath(os.path.join(basedir, entry))
        parent = os.path.dirname(base)
        if parent.endswith("/tasks") and _is_role(os.path.dirname(parent)):
            places += [os.path.join(os.path.dirname(parent), folder, name), os.path.join(parent, name)]
        places += [os.path.join(base, relative) for relative in names]
    return places + [os.path.join(basedir, relative) for relative in names]


def _is_role(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in _ROLE_ENTRY_FILES)


def vars_files(folder: str, name: str, extensions: Sequence[str], allow_dir: bool) -> list[str]:
    """Only the first of `name`, `name.yml` and so on that exists counts."""
    for extension in ("", *extensions):
        path = os.path.join(folder, name + (extension if "." in extension or not extension else f".{extension}"))
        if os.path.isdir(path):
            if allow_dir:
                return list(_files_under(path, extensions, ()))
        elif os.path.exists(path):
            return [path]
    return []


def _files_under(folder: str, extensions: Sequence[str], above: tuple[str, ...]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in above:  # a link back to a folder that is being read
        return
    for name in sorted(os.listdir(folder)):
        if name.startswith(".") or name.endswith("~"):
            continue
        path, extension = os.path.join(folder, name), os.path.splitext(name)[1]
        if os.path.isdir(path) and not extension:
            yield from _files_under(path, extensions, (*above, real))
        elif os.path.isfile(path) and (not extension or extension in extensions):
            yield path
