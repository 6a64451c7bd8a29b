"""Where a host is in its play: a pure state machine over immutable cursors.

A block runs its body. A failure there goes to its rescue, if it has one. Its `always` runs in every case.
A failure that was not rescued then passes to the block around it; past the outermost, the host is done.
Includes and handlers are blocks that are entered from the task that brought them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...playbook.model import Block, Task

BODY, RESCUE, ALWAYS = range(3)


class Cursor(NamedTuple):
    block: Block
    outer: Cursor | None = None
    place: tuple[int, ...] = ()  # where the block stands in the play
    section: int = BODY
    done: int = 0  # items of the section that have been started
    failing: bool = False

    @property
    def position(self) -> tuple[int, ...]:
        """Equal for hosts at the same task, and lower for an earlier task."""
        return (*self.place, self.section, self.done)

    def outwards(self) -> Iterator[Cursor]:
        cursor: Cursor | None = self
        while cursor:
            yield cursor
            cursor = cursor.outer


def advance(cursor: Cursor | None, passes_over: Callable[[Task | Block, Block], bool]) -> tuple[Task, Cursor] | None:
    """The next task, and the cursor at it. `passes_over` is asked about each item, with the block that holds it."""
    while cursor:
        block, outer, place, section, done, failing = cursor
        if done == len(block.sections[section]):
            if section != ALWAYS and block.sections[ALWAYS]:
                cursor = Cursor(block, outer, place, ALWAYS, 0, failing)
            else:
                cursor = fail(outer) if failing else outer
            continue
        item = block.sections[section][done]
        cursor = Cursor(block, outer, place, section, done + 1, failing)
        if passes_over(item, block):
            continue
        if isinstance(item, Task):
            return item, cursor
        cursor = Cursor(item, cursor, cursor.position)
    return None


def fail(cursor: Cursor | None) -> Cursor | None:
    while cursor:
        if cursor.section == BODY and cursor.block.sections[RESCUE]:
            return cursor._replace(section=RESCUE, done=0)
        if cursor.section != ALWAYS and cursor.block.sections[ALWAYS]:
            return cursor._replace(section=ALWAYS, done=0, failing=True)
        cursor = cursor.outer
    return None


def forgive(cursor: Cursor | None) -> Cursor | None:
    """Let a host that is in an `always` after a failure go on past it."""
    forgiven = None
    for level in reversed(list(cursor.outwards()) if cursor else []):
        forgiven = level._replace(outer=forgiven, failing=False)
    return forgiven


def enter(cursor: Cursor, blocks: list[tuple[int, Block]]) -> Cursor:
    """Run these next. Each has a number, by which hosts that were given different ones keep in step."""
    position = cursor.position
    for number, block in reversed(blocks):
        cursor = Cursor(block, cursor, (*position, number))
    return cursor


def leave_role(cursor: Cursor, key: int) -> Cursor | None:
    return next((c.outer for c in cursor.outwards() if c.block.role and c.block.role.key == key), cursor)


def would_be_rescued(cursor: Cursor) -> bool:
    return any(c.section == BODY and c.block.sections[RESCUE] for c in cursor.outwards())


def is_flushing(cursor: Cursor) -> bool:
    return any(c.block.flush for c in cursor.outwards())


def tasks_left(cursor: Cursor | None) -> int:
    """If nothing fails, and no include or handler adds any."""
    count = 0
    while cursor:
        remaining = cursor.block.remaining
        count += remaining[cursor.section][cursor.done] + (remaining[ALWAYS][0] if cursor.section != ALWAYS else 0)
        cursor = cursor.outer
    return count
