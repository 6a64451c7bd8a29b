"""What the choice comes to, and the question before a real run."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType

from ...launcher.choice import nearby
from ...launcher.state import Launcher
from ...plurals import counted
from ..dialogs.base import Dialog, Hint
from ..widgets.lines import Line, one_line, some_of, wrap
from ..widgets.painter import Painter

_MOST_WARNINGS = 3
_LONGEST_WARNING = 240


def summary(launcher: Launcher, width: int) -> list[Line]:
    return [row for line in _lines(launcher) for row in wrap([(" ", ""), *line], width)]


def _lines(launcher: Launcher) -> Iterator[Line]:
    if not launcher.choice.playbooks:
        if launcher.project.playbooks:
            yield [("Choose a playbook.", "muted")]
        else:
            yield [("There is no playbook in this directory.", "bold")]
            yield [("The demo shows callboard on twelve local hosts, with no root and no network.", "muted")]
        return
    if launcher.error:
        yield [(f"✗ {one_line(launcher.error)}", "failed bold")]
    for warning in launcher.warnings[:_MOST_WARNINGS]:
        yield [(f"! {one_line(warning)[:_LONGEST_WARNING]}", "changed")]
    if launcher.inventory and launcher.inventory.unread:
        unread = some_of([nearby(path) for path in launcher.inventory.unread])
        yield [(f"! {unread} would run a program, so its hosts are not listed. i runs it.", "changed")]
    yield _counts(launcher)
    yield [("$ ", "muted"), (one_line(shlex.join(["callboard", *launcher.choice.flags()])), "accent")]


def _counts(launcher: Launcher) -> Line:
    reach = launcher.reach
    if reach is None:
        is_reading = not launcher.error and not (launcher.inventory and launcher.playbook)
        return [("Counting…" if is_reading else "The hosts and tasks cannot be counted.", "muted")]
    hosts = counted(len(reach.hosts), "host") + (" known so far" if reach.is_partial else "")
    line = [(f"{hosts}, {counted(reach.tasks, 'task')}", "bold")]
    if reach.includes:
        line.append((f", and more from {counted(reach.includes, 'include')}", ""))
    return [*line, (f"  {some_of(reach.hosts)}", "muted")]


class StartDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "start")]

    def __init__(self, painter: Painter, start: Callable[[], None]) -> None:
        super().__init__(painter)
        self._start = start

    def text(self) -> Iterator[Line]:
        yield [("Run this for real?", "accent bold"), ("  It changes the hosts, with no plan to review.", "")]

    def hints(self) -> list[Hint]:
        return [Hint("Enter", "run", "start"), Hint("Esc", "go back", "cancel")]

    def action_start(self) -> None:
        self._start()
