"""The bottom line: the keys that matter now."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..model.monitor import Monitor
from ..model.source import place_of_error
from .keys import BY_ACTION
from .panes import Panes
from .widgets.hosts import Alike
from .widgets.lines import Line, Span, hint, joined, spread, width_of
from .widgets.pager import Pager

_GAP: Span = ("  ", "")


def key_bar(monitor: Monitor, panes: Panes, message: str, width: int) -> Line:
    right = [*joined([_hint("help"), _hint("steer('quit')")], _GAP), (" ", "")]
    left: list[Span] = [(f" {message} ", "changed")] if message else []
    for each in _hints(monitor, panes):
        if width_of(left) + width_of(each) + width_of(right) + 3 > width:
            break
        left += [(" ", ""), *each, (" ", "")]
    return spread(left, right, width)


def _hint(action: str, label: str = "") -> Line:
    key = BY_ACTION[action]
    return hint(key.shown, label or key.hint, action)


def _hints(monitor: Monitor, panes: Panes) -> Iterator[Line]:
    """The most urgent first, since a narrow screen has room for few."""
    board, host = monitor.board, panes.host
    if monitor.steerable and host and host.held:
        yield from (_hint(f"steer('{name}')") for name in ("retry", "skip", "fail"))
        place = place_of_error(host.held.error)
        if place and place[0] != board.tasks[host.held.task_id].info.path:
            yield _hint("steer('edit_culprit')", f"edit {os.path.basename(place[0])}")
        yield from (_hint(f"steer('{name}')") for name in ("edit_arguments", "edit_variables", "edit_task"))
        if len(board.held_hosts) > 1:
            yield _hint("steer('retry_all')")
    if panes.view == "command":
        yield _hint("steer('cancel')", "cancel") if board.has_command_running else _hint("command", "another")
    if monitor.is_live and board.finished and board.is_dry_run and board.hosts:
        yield _hint("steer('apply')", "apply on marked" if panes.marked else "")
    if panes.marked and panes.fleet and monitor.is_live:
        yield _hint("command")
    if isinstance(panes.active, Pager) and panes.active.query_text:
        yield from (_hint("match(1)"), _hint("match(-1)"))
    if panes.has_detail and panes.detail.tab == "variables":
        yield _hint("expression")
    if monitor.steerable and board.steering.paused:
        yield _hint("steer('pause')", "resume")
    if panes.active is panes.hosts and isinstance(group := panes.hosts.selected, Alike):
        yield _hint("open", "close" if group.is_open else "")
    if board.failures:
        yield _hint("failure(1)")
    if monitor.is_live and board.finished and (panes.marked or board.finished.exit_code):
        yield _hint("rerun", "rerun marked" if panes.marked else "rerun failed")
    if panes.view == "changes":
        yield _hint("order", "by path" if panes.changes.by_host else "by host")
    elif board.ended and board.changes:
        yield _hint("view('changes')", "plan" if board.is_dry_run else "")
    if board.ended and not panes.shows_summary:
        yield _hint("summary")
    if monitor.steerable:
        if not board.steering.paused:
            yield _hint("steer('pause')")
        if host and host.current and board.is_slow(host.current, monitor.now):
            yield from (_hint("steer('cancel')"), _hint("steer('drop')"), _hint("command"), _hint("shell"))
    if panes.active is not panes.hosts or panes.hosts.query_text or panes.hosts.trouble_only:
        yield _hint("back")
    yield _hint("filter", "search" if isinstance(panes.active, Pager) and panes.view != "changes" else "")
    if panes.view == "changes":
        yield _hint("open", "fewer names" if panes.changes.names_all else "all names")
    if panes.active is panes.hosts:
        yield from (_hint("view('map')"), _hint("view('tasks')"))
        if not isinstance(panes.hosts.selected, Alike):
            yield _hint("open")
        yield from (_hint("step(-1)"), _hint("trouble_only"), _hint("order"), _hint("mark"))
    elif panes.active is panes.host_map:
        yield from (hint("←↑↓→", "select"), _hint("open"), _hint("trouble_only"), _hint("mark"))
    elif panes.active is panes.tasks:
        yield from (_hint("order", "as a tree" if panes.tasks.slowest_first else "slowest first"), _hint("open"))
    if panes.has_detail:
        yield from (hint("1-5", "tabs"), _hint("pane(1)"), _hint("zoom"))
    yield _hint("copy")
