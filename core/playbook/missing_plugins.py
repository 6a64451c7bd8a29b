"""Warns, before the first task, of plugins that tasks name but that are not installed.

These are warnings and not errors because Ansible looks for them only when the task runs: it may be
skipped, or an earlier task may install the collection.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ..errors import CallboardError
from ..plugin_loader import registry
from ..plugin_loader.search import find_collection
from ..runtime import display
from ..source import SourceStr, origin_of
from ..templating import is_template
from .model import Block, Task
from .play import Play

_NAME = r"((?!ansible\.(?:builtin|legacy)\.)\w+\.\w+)(\.\w+)"
_USES = {
    "filter": rf"\|\s*{_NAME}",
    "test": rf"\bis\s+(?:not\s+)?{_NAME}",
    "lookup": rf"""\b(?:lookup|query|q)\(\s*['"]{_NAME}""",
}
_KEYWORD_KINDS = {"connection": "connection", "become_method": "become"}


def warn_of_missing_plugins(play: Play) -> None:
    checked: set[tuple[str, str]] = set()
    for task in Block(play.sections).tasks():
        if task.scope.when:
            continue
        for kind, name, place in _named_plugins(task):
            if (kind, name) not in checked:
                checked.add((kind, name))
                _check(kind, name, place)


def _check(kind: str, name: str, place: object) -> None:
    loader = registry.loaders[kind]
    try:
        if kind in _USES:
            # Looking inside a collection for a filter would import it, so only a missing collection is foreseen.
            if find_collection(name.rpartition(".")[0]):
                return
        elif loader.find(name):
            return
        error = loader.missing(name)
    except CallboardError as refusal:
        error = refusal
    display.warn(f"A task will fail if it runs: {error}", origin_of(place))


def _named_plugins(task: Task) -> Iterator[tuple[str, str, object]]:
    for keyword, kind in _KEYWORD_KINDS.items():
        for name in task.scope.keywords.get(keyword, ())[:1]:
            if isinstance(name, str) and not is_template(name) and name not in ("local", "ssh", "sudo"):
                yield kind, name, name
    for text in _templates([task.args, task.own.get("loop")]):
        for kind, pattern in _USES.items():
            for code in re.findall(r"\{[{%].*?[%}]\}", text, re.DOTALL):
                for collection, short in re.findall(pattern, code):
                    yield kind, collection + short, text


def _templates(value: Any) -> Iterator[str]:
    if isinstance(value, SourceStr) and value.count(".") >= 2 and is_template(value):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _templates(item)
