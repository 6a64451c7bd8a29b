"""Which tasks a run keeps: --tags, --skip-tags and --start-at-task."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatch
from typing import Any

from msgspec.structs import replace

from ..errors import suggest
from ..runtime import display
from ..settings import Settings
from ..tags import SPECIAL_TAGS, is_wanted
from ..templating import Templar, has_template, is_template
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


def keep(block: Block, wanted: Callable[[Task], bool]) -> Block:
    """A copy with the wanted tasks alone, and our own markers. `wanted` sees the tasks in order."""
    body, rescue, always = (_keep_items(section, wanted) for section in block.sections)
    return Block(body, rescue, always, role=block.role, kind=block.kind)


def _keep_items(items: Iterable[Task | Block], wanted: Callable[[Task], bool]) -> list[Task | Block]:
    kept: list[Task | Block] = []
    for item in items:
        if isinstance(item, Block):
            kept.append(keep(item, wanted))
        elif (item.implicit and item.kind == "meta") or wanted(item):
            kept.append(item)
    return kept


def keep_tagged(block: Block, settings: Settings, templar_for: TemplarFor, seen_tags: set[str]) -> Block:
    seen_before = set(seen_tags)

    def wanted(task: Task) -> bool:
        scope = task.scope
        # As in Ansible, the first time that a role's dependencies are chosen, its own tags are not yet rendered.
        unrendered = [tag for tag in scope.dependents_tags if is_template(tag) and tag not in seen_before]
        if unrendered:
            scope = replace(scope, tags=tuple(tag for tag in scope.tags if id(tag) not in map(id, unrendered)))
        tags = tags_of(scope, templar_for).union(unrendered)
        seen_tags.update(tags)
        return is_wanted(tags, settings)

    return keep(block, wanted)


def warn_of_unknown_tags(settings: Settings, seen_tags: set[str]) -> None:
    """Only at the end, since a dynamic include may bring any tag."""
    for tag in (*settings.tags, *settings.skip_tags):
        if tag not in seen_tags and tag not in SPECIAL_TAGS:
            display.warn(f"No task that this run reached has the tag '{tag}'. {suggest(tag, seen_tags)}".rstrip())


def start_at(block: Block, pattern: str) -> Block | None:
    """The block from the first task of that name on, or None if it has none."""
    first = next((task for task in block.tasks(rescues=False) if _is_named(task, pattern)), None)
    if first is None:
        return None
    reached = False

    def wanted(task: Task) -> bool:
        nonlocal reached
        reached = reached or task is first
        return reached or task.implicit

    return keep(block, wanted)


def _is_named(task: Task, pattern: str) -> bool:
    if task.implicit:
        return False
    return any(name == pattern or fnmatch(name, pattern) for name in (task.name, task.title()))
