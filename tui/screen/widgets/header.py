"""The lines above the board: where the run is, how its hosts stand, and how it ended."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from ...model.board import Board
from ...model.monitor import Monitor
from ...model.queries import slow_hosts, totals
from ...model.records import State
from ...plurals import counted
from .formats import text_lines
from .lines import ROLES, Line, Span, crop, gauge, joined, some_of, spread, stopwatch, symbol, width_of

_DOT: Span = (" · ", "muted")
_WORDS = {
    State.OK: "ok",
    State.CHANGED: "changed",
    State.FAILED: "failed",
    State.UNREACHABLE: "unreachable",
    State.RUNNING: "running",
    State.WAITING: "waiting for you",
    State.STOPPED: "stopped",
}
_MOST_NOTICES = 3


class _Layout(NamedTuple):
    words: dict[State, str]
    gap: str = "  "
    shown_at_zero: tuple[State, ...] = ()
    has_facts: bool = False


# Widest first. A narrow screen gives up the plain facts, then the zeros and the spacing, and last the words.
_MAIN_STATES = (State.OK, State.CHANGED, State.FAILED)
_LAYOUTS = (
    _Layout(_WORDS, gap="   ", shown_at_zero=_MAIN_STATES, has_facts=True),
    _Layout(_WORDS, gap="   ", shown_at_zero=_MAIN_STATES),
    _Layout(_WORDS | {State.WAITING: "waiting"}),
    _Layout(dict.fromkeys(_WORDS, "")),
)


def header_lines(monitor: Monitor, width: int) -> list[Line]:
    board = monitor.board
    notices = [crop([(" ", ""), *line], width - 1) for line in _notices(board)]
    return [
        spread([(" ", ""), *_position(monitor, width)], [*_timing(monitor, width), (" ", "")], width),
        _totals_line(monitor, width),
        *notices,
    ]


def _position(monitor: Monitor, width: int) -> Line:
    board = monitor.board
    parts: list[Line] = []
    if board.playbook:
        parts.append([(os.path.basename(board.playbook), "accent bold")])
    if board.ended:
        return [*_verdict(board), ("  ", ""), *joined([*parts, _outcome(board)], _DOT)]
    if play := board.play:
        batch = f" {play.batch}/{play.batches}" if play.batches > 1 else ""
        parts.append([*crop([(play.name, "")], width // 5), (batch, "muted")])
        shown = [task for task in play.tasks if not task.silent]
        number = sum(not task.silent for task in play.tasks[: play.position + 1])
        if number:
            parts.append([(f"task {number}/{len(shown)}  ", "muted"), (shown[number - 1].info.name, "bold")])
    return joined(parts, _DOT) or [("callboard", "accent bold")]


def _verdict(board: Board) -> Line:
    if board.finished is None:
        return [(" Cut off ", "unreachable bold reverse")]
    colour = "failed" if board.finished.exit_code else "ok"
    return [(" Finished ", f"{colour} bold reverse")]


def _outcome(board: Board) -> Line:
    end = board.finished
    if end is None:
        return [("the journal ends before the run did", "")]
    if end.interrupted:
        words = "stopped early"
    elif failed := board.failed_hosts:
        words = f"{len(failed):,} of {counted(len(board.hosts), 'host')} failed"
    elif end.exit_code:
        words = "ended by an error"
    else:
        words = f"{counted(len(board.hosts), 'host')}, no failures"
    return [(words, ""), (f" · exit {end.exit_code}" if end.exit_code else "", "muted")]


def _timing(monitor: Monitor, width: int) -> Line:
    board = monitor.board
    elapsed = monitor.now - board.started.at if board.started else 0.0
    if board.ended:
        return [(stopwatch(elapsed), "")]
    left = monitor.seconds_left()
    if left is not None:
        share = elapsed / max(elapsed + left, 0.001)
    elif play := board.play:
        share = (play.batch - 1 + max(0, play.position) / max(1, len(play.tasks))) / play.batches
    else:
        share = 0.0
    line = gauge(share, max(6, width // 5 - 10), "accent")
    line.append((f"  {stopwatch(elapsed)}", ""))
    if left is not None:
        line.append((f"  ~{stopwatch(left + 0.99)} left", "muted"))
    return line


def _totals_line(monitor: Monitor, width: int) -> Line:
    counts = totals(monitor.board)
    slow = len(slow_hosts(monitor.board, monitor.now))
    modes = list(_modes(monitor))
    for layout in _LAYOUTS:
        parts = [
            _total(state, counts[state], word, monitor.now)
            for state, word in layout.words.items()
            if counts[state] or state in layout.shown_at_zero
        ]
        if slow:
            parts.append([(f"{slow} slow", "changed")])
        facts = list(_facts(monitor)) if layout.has_facts else []
        left = [(" ", ""), *joined(parts, (layout.gap, ""))]
        right = [*joined(modes + facts, ("  ", "")), (" ", "")]
        if width_of(left) + width_of(right) < width:
            break
    return spread(left, right, width)


def _total(state: State, count: int, word: str, now: float) -> Line:
    role = ROLES[state] if count else "muted"
    click = f" @show_only('{state.name.lower()}')"
    return [(f"{symbol(state, now)[0]} {count:,}", f"{role} bold{click}"), (f" {word}".rstrip(), role + click)]


def _modes(monitor: Monitor) -> Iterator[Line]:
    board = monitor.board
    flags = {
        "replay": monitor.run is None,
        "check mode": board.started and board.started.check,
        "hold": monitor.steerable and board.steering.hold,
        "paused": monitor.steerable and board.steering.paused,
        "stopping": monitor.steerable and board.steering.stopping,
    }
    return ([(f" {word} ", "waiting bold reverse")] for word, is_set in flags.items() if is_set)


def _facts(monitor: Monitor) -> Iterator[Line]:
    if monitor.steerable and monitor.board.steering.forks:
        yield [(f"forks {monitor.board.steering.forks}", "muted")]


def _notices(board: Board) -> Iterator[Line]:
    if board.finished is None:
        return
    if board.finished.error and board.hosts:  # without hosts, the detail pane has all of it
        yield [*text_lines(board.finished.error, "failed")[0], ("  (more in the log)", "muted")]
    pending = list(board.finished.pending_handlers.items())
    for name, hosts in pending[:_MOST_NOTICES]:
        yield [("Handler notified and not run: ", "unreachable"), (name, "bold"), (f"  on {some_of(hosts)}", "muted")]
    if len(pending) > _MOST_NOTICES:
        yield [(f"and {some_of([name for name, _ in pending[_MOST_NOTICES:]], 10)}", "unreachable")]
