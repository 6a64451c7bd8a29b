"""Plays, roles and tasks as a tree, with counts and durations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ...model.monitor import Monitor
from ...model.queries import is_trouble, matcher
from ...model.records import Play, State, Task
from .lines import ROLES, SYMBOLS, Line, Span, duration, gauge, joined, spread, symbol
from .painter import Painter
from .rows import RowList

_ROOM_FOR_COUNTS = 60
_COUNTED = [state for state in reversed(State) if state is not State.PENDING]


class Node(NamedTuple):
    """A play (no task), a stretch of one role (its first task and a role), or a task."""

    play: Play
    task: Task | None = None
    role: str = ""

    @property
    def is_task(self) -> bool:
        return self.task is not None and not self.role


class TaskList(RowList[Node]):
    def __init__(self, painter: Painter, monitor: Monitor) -> None:
        super().__init__(painter, id="tasks")
        self.slowest_first = False
        self.trouble_only = False
        self._monitor = monitor
        self._collapsed: set[Node] = set()
        self._members: dict[Node, list[Task]] = {}
        self._now = 0.0
        self._longest = 0.0
        self._label_width = 0

    @property
    def selected_task(self) -> Task | None:
        return self.selected.task if self.selected and self.selected.is_task else None

    @property
    def full_length(self) -> int:
        """Its rows without any filter or fold, so that the layout holds still while the operator narrows it."""
        plays = self._monitor.board.plays
        roles = (role for play in plays for role, _ in groupby(task.info.role for task in play.tasks))
        return sum(1 + len(play.tasks) for play in plays) + sum(map(bool, roles))

    def cycle_order(self) -> None:
        self.slowest_first = not self.slowest_first
        self.pin(None)

    def toggle(self) -> None:
        if self.selected:
            self._collapsed ^= {self.selected}
            self.pin(self.selected)

    def heading(self) -> Line:
        title = "Slowest tasks" if self.slowest_first else "Tasks"
        narrowed = " · trouble only" if self.trouble_only else ""
        return [(title, "bold"), (narrowed, "changed")]

    def load(self) -> Sequence[Node]:
        board = self._monitor.board
        self._now = self._monitor.now
        self._longest = max((task.elapsed(self._now) for task in board.tasks.values()), default=0.0)
        self._label_width = max((len(task.info.name) + 2 * task.depth for task in board.tasks.values()), default=0) + 16
        self._members = {}
        if not self.slowest_first:
            return [node for play in board.plays for node in self._tree(play)]
        begun = [(task, play) for play in board.plays for task in self._shown(play) if task.jobs]
        return [Node(play, task) for task, play in sorted(begun, key=lambda pair: -pair[0].elapsed(self._now))]

    def followed(self) -> int:
        play = self._monitor.board.play
        if self.slowest_first or play is None:
            return 0
        if play.task and (current := Node(play, play.task)) in self.rows:
            return self.rows.index(current)
        return max((n for n, node in enumerate(self.rows) if node.task and node.task.jobs), default=0)

    def draw(self, node: Node, width: int) -> Line:
        tasks = [node.task] if node.task and node.is_task else self._members.get(node, [])
        seconds = sum(task.elapsed(self._now) for task in tasks)
        time = duration(seconds) if any(task.jobs for task in tasks) else ""
        right: list[Span] = [(f" {time:>5} ", "muted")]
        share = seconds / self._longest if self._longest and node.is_task else 0.0
        counts_width = min(30, width // 4 + 2) if width > _ROOM_FOR_COUNTS else 0
        bar_width = max(6, width // 6, width - counts_width - self._label_width - 7)
        right += gauge(share, bar_width, "changed" if share > 0.5 else "accent", track=" ")
        if counts_width:
            counts = joined(self._counts(node.task) if node.is_task and node.task else (), (" ", ""))
            right = [*spread(counts, (), counts_width), *right]
        return spread(self._label(node, tasks), right, width)

    def _shown(self, play: Play) -> list[Task]:
        tasks = [task for task in play.tasks if not task.silent or is_trouble(task.state)]
        if self.trouble_only:
            tasks = [task for task in tasks if is_trouble(task.state)]
        if self.query_text:
            matches = matcher(self.query_text)
            tasks = [task for task in tasks if matches(task.info.name, _labels(task))]
        return tasks

    def _tree(self, play: Play) -> Iterator[Node]:
        tasks = self._members[Node(play)] = self._shown(play)
        if tasks or not (self.query_text or self.trouble_only):
            yield Node(play)
        if Node(play) in self._collapsed:
            return
        for role, stretch in groupby(tasks, key=lambda task: task.info.role):
            members = list(stretch)
            heading = Node(play, members[0], role)
            if role:
                self._members[heading] = members
                yield heading
            if heading not in self._collapsed:
                yield from (Node(play, task) for task in members)

    def _label(self, node: Node, tasks: list[Task]) -> Line:
        if node.task and node.is_task:
            return self._task_label(node.task)
        is_collapsed = node in self._collapsed
        arrow = "▸ " if is_collapsed else "▾ "
        line: list[Span]
        if node.role:
            line = [(f"  {arrow}", "muted"), (node.role, "accent")]
        else:
            line = [(arrow, "muted"), (node.play.name, "bold")]
        if is_collapsed:
            worst = max((task.state for task in tasks), default=State.PENDING)
            line += [(" ", ""), symbol(worst, self._now)]
        return line

    def _task_label(self, task: Task) -> Line:
        name = task.info.name
        depth = 0
        if not self.slowest_first:
            name = name.removeprefix(f"{task.info.role} : ")
            depth = task.depth + (2 if task.info.role else 1)
        role = "muted" if task.state <= State.SKIPPED else ""
        line = [("  " * depth, ""), symbol(task.state, self._now), (f" {name}", role)]
        if task.info.handler:
            line.append(("  handler", "muted"))
        return line

    def _counts(self, task: Task) -> Iterator[Line]:
        for state in _COUNTED:
            if task.counts[state]:
                yield [(f"{SYMBOLS[state]} {task.counts[state]} ", ROLES[state])]


def _labels(task: Task) -> list[str]:
    return [task.info.action, *(state.name for state in State if task.counts[state])]
