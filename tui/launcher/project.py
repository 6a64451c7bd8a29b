"""Finds a project's playbooks and inventories by a glance at its files, since parsing them all would take seconds."""

from __future__ import annotations

import os
import re
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import PurePath

from msgspec import Struct

from ...core.values.decoding import decode_text

MOST_ENTRIES = 20_000  # for a start in a home directory
_DEEPEST = 3
_GLANCE_BYTES = 2**16
_YAML = (".yml", ".yaml")
_PASSED_OVER = {"roles", "group_vars", "host_vars", "collections", "ansible_collections", "molecule", "library"}
_PASSED_OVER |= {"tasks", "handlers", "vars", "defaults", "meta", "files", "templates", "node_modules", "venv"}
_INVENTORY_WORDS = {"hosts", "inventory", "inventories", "environments", "production", "prod", "staging"}
_FIRST_ENTRY = re.compile(r"(?:[ \t]*(?:#.*|---.*|%.*)?\n)*( *-(?: *\n)? +)")
_PLAY_KEY = r"""["']?(?:hosts|(?:ansible\.builtin\.)?import_playbook)["']? *:"""
_INVENTORY_KEY = re.compile(r"(?m)^(?: +(?:hosts|children)|plugin) *:")


class Project(Struct):
    playbooks: list[str]
    inventories: list[str]
    is_cut_short: bool


def scan() -> Project:
    """Of the current directory. Those nearest to it come first, and inventories that would run a program last."""
    files = list(_files())
    playbooks = [path for path in files if path.endswith(_YAML) and _is_playbook(path)]
    inventories = [path for path in files if path not in playbooks and _is_inventory(path)]
    parts = Counter(os.path.dirname(path) for path in inventories)
    inventories += [f"{directory}/" for directory, count in parts.items() if directory and count > 1]
    inventories.sort(key=lambda path: (is_dynamic(path), _nearness(path)))
    return Project(sorted(playbooks, key=_nearness), inventories, len(files) >= MOST_ENTRIES)


def is_dynamic(source: str) -> bool:
    """Whether it is an inventory script, or the settings of an inventory plugin."""
    text = _glance(source)
    if source.endswith(_YAML):
        return bool(re.search(r"""(?m)^["']?plugin["']? *:""", text))
    return os.access(source, os.X_OK) and text.startswith(("#!", "\x7fELF"))


def _files() -> Iterator[str]:
    waiting, seen = deque([""]), 0
    while waiting:
        directory = waiting.popleft()
        for entry in _entries(directory):
            path = os.path.join(directory, entry.name)
            if not entry.is_dir(follow_symlinks=False):
                yield path
                if (seen := seen + 1) == MOST_ENTRIES:
                    return
            elif path.count("/") < _DEEPEST and entry.name not in _PASSED_OVER:
                waiting.append(path)


def _entries(directory: str) -> list[os.DirEntry[str]]:
    try:
        return [entry for entry in os.scandir(directory or ".") if not entry.name.startswith(".")]
    except OSError:
        return []


def _is_playbook(path: str) -> bool:
    text = _glance(path)
    first = _FIRST_ENTRY.match(text)
    if text.startswith("[") or (first and text.startswith("{", first.end())):  # JSON, or YAML's flow style
        return bool(re.search(rf"[{{,]\s*{_PLAY_KEY}", text))
    if first is None:
        return False
    column = len(first[1].rpartition("\n")[2])  # of a play's keys
    return bool(re.search(rf"(?m)^[ -]{{{column}}}{_PLAY_KEY}", text))


def _is_inventory(path: str) -> bool:
    name = PurePath(path)
    if _INVENTORY_WORDS.isdisjoint(re.split(r"[/._-]", path)) or name.stem.isupper():
        return False
    if name.suffix in _YAML:
        return bool(_INVENTORY_KEY.search(_glance(path)))
    return is_dynamic(path) or (name.suffix in ("", ".ini", ".toml") and bool(_glance(path)))


def _glance(path: str) -> str:
    """Empty for what is no readable file, such as a pipe."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return decode_text(file.read(_GLANCE_BYTES), path, errors="replace").replace("\r\n", "\n")
    except OSError:
        return ""


def _nearness(path: str) -> tuple[int, str]:
    return path.rstrip("/").count("/"), path
