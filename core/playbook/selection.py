"""Which tasks a run keeps: --tags, --skip-tags and --start-at-task."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from typing import Any

from ..settings import Settings
from ..templating import Templar, has_template
from .model import Block, Scope, Task

TemplarFor = Callable[[Scope], Templar]


def tags_of(scope: Scope, templar_for: TemplarFor) -> set[str]:
    tags = list(scope.tags)
    return set(_flatten(templar_for(scope).render(tags) if has_template(tags) else tags))


def _flatten(tags: list[Any]) -> Iterator[str]:
    for tag in tags:
        if isinstance(tag, list):
            yield from _flatten(tag)
        else:
            yield str(tag)


def is_wanted(tags: set[str], settings: Settings) -> bool:
    only, skip = set(settings.tags or ["all"]), set(settings.skip_tags)
    kinds = {"tagged"} if tags - {"untagged"} else {"untagged"}
    named = tags or kinds
    chosen = "always" in tags or named & only or ("never" not in tags and only & {"all", *kinds})
    if "all" in skip:
        return bool(chosen) and "always" in tags and "always" not in skip
    return bool(chosen) and not skip & (named | kinds)


def keep(block: Block, wanted: Callable[[Task], bool]) -> Block:
    """A copy with the wanted tasks alone, and our own markers. `wanted` sees the tasks in order."""
    body, rescue, always = (
        [
            keep(item, wanted) if isinstance(item, Block) else item
            for item in section
            if isinstance(item, Block) or (item.implicit and item.kind == "meta") or wanted(item)
        ]
        for section in block.sections
    )
    return Block(body, rescue, always, role=block.role)


def keep_tagged(block: Block, settings: Settings, templar_for: TemplarFor) -> Block:
    return keep(block, lambda task: is_wanted(tags_of(task.scope, templar_for), settings))


def start_at(block: Block, pattern: str) -> Block | None:
    """The block from the first task of that name on, or None if it has none."""
    names = ((task, (task.name, task.title())) for task in block.tasks(rescues=False) if not task.implicit)
    first = next((task for task, both in names if any(n == pattern or fnmatch(n, pattern) for n in both)), None)
    if first is None:
        return None
    reached = False

    def wanted(task: Task) -> bool:
        nonlocal reached
        reached = reached or task is first
        return reached or task.implicit

    return keep(block, wanted)
