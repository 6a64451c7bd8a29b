"""Where a host is in its play: a pure state machine over immutable cursors.

A block runs its body. A failure there goes to its rescue, if it has one. Its `always` runs in every case.
A failure that was not rescued then passes to the block around it; past the outermost, the host is done.
Includes and handlers are blocks that are entered from the task that brought them.

A failure takes a host out of one block only, and `advance` works out the rest. Until the host moves, a second failure
does nothing more, and `forgive` lets it go on from there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...playbook.model import Block, Task

BODY, RESCUE, ALWAYS = range(3)
_WAY_OUT = Block([])  # where a failed host waits, between the block that it has left and the one around it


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
                cursor = _unwind(outer) if failing else outer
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
    if cursor is None or is_on_way_out(cursor):
        return cursor
    if flush := flush_level(cursor):  # a handler's failure is that of the task that flushed it
        return fail(flush.outer)
    if recovery := _recovery(cursor):
        return recovery
    if cursor.block.kind != "reuse" and all(level.block.kind == "list" for level in _outwards(cursor.outer)):
        return None
    rest = cursor.outer if cursor.block.kind == "block" else _past_plain_tasks(cursor)
    return Cursor(_WAY_OUT, rest, cursor.position, failing=True)


def _recovery(cursor: Cursor) -> Cursor | None:
    """The section of this very block that follows a failure."""
    if cursor.section == BODY and cursor.block.sections[RESCUE]:
        return cursor._replace(section=RESCUE, done=0)
    if cursor.section != ALWAYS and cursor.block.sections[ALWAYS]:
        return cursor._replace(section=ALWAYS, done=0, failing=True)
    return None


def _unwind(cursor: Cursor | None) -> Cursor | None:
    return next(filter(None, map(_recovery, _outwards(cursor))), None)


def _past_plain_tasks(cursor: Cursor) -> Cursor:
    """In a file, the tasks between two blocks fail as one."""
    items = cursor.block.sections[BODY]
    for index, item in enumerate(items[cursor.done :], cursor.done):
        if isinstance(item, Block) and item.kind == "block":
            return cursor._replace(done=index)
    return cursor._replace(done=len(items))


def forgive(cursor: Cursor | None) -> Cursor | None:
    """Let a failed host go on from where it is."""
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


def before_next(cursor: Cursor, wanted: Callable[[Task], bool]) -> tuple[Cursor, Task] | None:
    """The next such task, and the place from which it comes next."""
    while upcoming := advance(cursor, lambda item, holder: False):
        if wanted(upcoming.task):
            return cursor, upcoming.task
        cursor = upcoming.cursor
    return None


def would_be_rescued(cursor: Cursor | None) -> bool:
    return any(level.section == BODY and level.block.sections[RESCUE] for level in _outwards(cursor))


def is_on_way_out(cursor: Cursor) -> bool:
    return cursor.block is _WAY_OUT


def top_block_has_rescue(cursor: Cursor | None) -> bool:
    top = _top_level(cursor)
    return bool(top and top.block.sections[RESCUE])


def is_nested_in_top_rescue(cursor: Cursor | None) -> bool:
    top = _top_level(cursor)
    return bool(cursor and top and top.section == RESCUE and cursor.section != RESCUE)


def is_top_block_failing(cursor: Cursor | None) -> bool:
    top = _top_level(cursor)
    return bool(top and top.failing)


def _top_level(cursor: Cursor | None) -> Cursor | None:
    levels = [level for level in _outwards(cursor) if level.block.kind != "list"]
    return levels[-1] if levels else None


def flush_level(cursor: Cursor | None) -> Cursor | None:
    """The place among the handlers, if the host is running them."""
    return next((level for level in _outwards(cursor) if level.block.flush), None)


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
