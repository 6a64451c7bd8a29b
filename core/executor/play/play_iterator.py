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


class NextTask(NamedTuple):
    task: Task
    cursor: Cursor  # at that task


def advance(cursor: Cursor | None, passes_over: Callable[[Task | Block, Block], bool]) -> NextTask | None:
    """`passes_over` is asked about each item, with the block that holds it."""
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
            return NextTask(item, cursor)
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
    for level in reversed(list(_outwards(cursor))):
        forgiven = level._replace(outer=forgiven, failing=False)
    return forgiven


def enter(cursor: Cursor, blocks: list[tuple[int, Block]]) -> Cursor:
    """Run these next. Each has a number, by which hosts that were given different ones keep in step."""
    position = cursor.position
    for number, block in reversed(blocks):
        cursor = Cursor(block, cursor, (*position, number))
    return cursor


def leave_role(cursor: Cursor, key: int) -> Cursor | None:
    for level in _outwards(cursor):
        if level.block.role and level.block.role.key == key:
            return level.outer
    return cursor


def would_be_rescued(cursor: Cursor | None) -> bool:
    return any(level.section == BODY and level.block.sections[RESCUE] for level in _outwards(cursor))


def is_flushing(cursor: Cursor | None) -> bool:
    return any(level.block.flush for level in _outwards(cursor))


def tasks_left(cursor: Cursor | None) -> int:
    """If nothing fails, and no include or handler adds any."""
    count = 0
    for level in _outwards(cursor):
        remaining = level.block.remaining
        count += remaining[level.section][level.done]
        if level.section != ALWAYS:
            count += remaining[ALWAYS][0]
    return count


def _outwards(cursor: Cursor | None) -> Iterator[Cursor]:
    while cursor:
        yield cursor
        cursor = cursor.outer
