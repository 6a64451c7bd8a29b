"""Changing a task while a host is held at it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import yaml

from ..errors import ParseError
from ..loader import DataLoader
from ..source import Origin, SourceStr, origin_of
from ..vault import VaultValue
from .compiler import Compiler, all_missing
from .model import Task

_TASK_LISTS = ("block", "rescue", "always", "pre_tasks", "tasks", "post_tasks", "handlers")
Path = tuple[int | str, ...]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    has_markers = "{{" in text or "{%" in text or "{#" in text
    tag = "!unsafe" if has_markers and not isinstance(text, SourceStr) else "tag:yaml.org,2002:str"
    return dumper.represent_scalar(tag, str(text), "|" if "\n" in text else None)


_Dumper.add_representer(str, _text)
_Dumper.add_multi_representer(str, _text)
_Dumper.add_multi_representer(dict, _Dumper.represent_dict)
_Dumper.add_multi_representer(list, _Dumper.represent_list)
_Dumper.add_representer(
    VaultValue, lambda dumper, value: dumper.represent_scalar("!vault", value.envelope.decode(), "|")
)


def arguments_as_yaml(task: Task) -> str:
    return yaml.dump(task.args, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)


def read_again(task: Task, compiler: Compiler, loader: DataLoader) -> Task:
    """The task as its file has it now. If that is unchanged, edits made to its arguments on the screen stay."""
    if task.origin is None or not task.data:
        return task
    entries = dict(_entries(loader.load(task.origin.path, cache=False), ()))
    old_entries = dict(_entries(loader.load(task.origin.path), ()))
    data = _find(task, entries, old_entries)
    if _comparable(data) == _comparable(task.data):
        return task
    compiler.missing.clear()
    edited = compiler.parser.parse(data, task.outer, handler=task.handler)
    if compiler.missing:
        raise all_missing(compiler.missing)
    if edited.kind != task.kind:
        raise ParseError(f"A retry cannot turn this task into '{edited.action}'.", edited.origin)
    edited.number = task.number
    return edited


def _find(task: Task, entries: dict[Path, Any], old_entries: dict[Path, Any]) -> Any:
    """By its name; failing that by its place, which is safe only if no task was added or removed."""
    named = [entry for entry in entries.values() if entry.get("name") == task.name]
    named_before = [entry for entry in old_entries.values() if entry.get("name") == task.name]
    if task.name and len(named) == 1 and len(named_before) <= 1:
        return named[0]
    places = [path for path, entry in old_entries.items() if entry is task.data]
    if not places:  # It was read again before.
        places = [path for path, entry in entries.items() if origin_of(entry) == task.origin]
    if places and entries.keys() == old_entries.keys():
        return entries[places[0]]
    file = Origin(task.origin.path) if task.origin else None
    hint = "Keep its name, or do not add or remove tasks in that file."
    raise ParseError("The held task cannot be told apart in the edited file.", file, hint)


def _entries(data: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if not isinstance(data, list):
        return
    for index, entry in enumerate(data):
        if isinstance(entry, dict):
            lists = [key for key in _TASK_LISTS if key in entry]
            if not lists:
                yield (*path, index), entry
            for key in lists:
                yield from _entries(entry[key], (*path, index, key))


def _comparable(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False)
