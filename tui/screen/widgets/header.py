"""The lines above the board: where the run is, how its hosts stand, and how it ended."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ...model.board import Board
from ...model.monitor import Monitor
from ...model.queries import slow_hosts, totals
from ...model.records import State
from .formats import text_lines
from .lines import ROLES, Line, Span, counted, crop, gauge, joined, some_of, spread, stopwatch, symbol, width_of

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


def header_lines(monitor: Monitor, width: int) -> list[Line]:
    board = monitor.board
    notices = [crop([(" ", ""), *line], width - 1) for line in _notices(board)]
    return [
        spread([(" ", ""), *_position(monitor, width)], [*_timing(monitor, width), (" ", "")], width),
        _standing(monitor, width),
        *notices,
    ]


def _position(monitor: Monitor, width: int) -> Line:
    board = monitor.board
    parts: list[Line] = [[(name, "accent bold")] if (name := os.path.basename(board.playbook)) else []]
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
    return [(" Finished ", f"{'failed' if board.finished.exit_code else 'ok'} bold reverse")]


def _outcome(board: Board) -> Line:
    end = board.finished
    if end is None:
        return [("the journal ends before the run did", "")]
    if end.interrupted:
        words = "stopped early"
    elif failed := board.failed_hosts:
        words = f"{len(failed):,} of {counted(len(board.hosts), 'host')} failed"
    else:
        words = "ended by an error" if end.exit_code else f"{counted(len(board.hosts), 'host')}, no failures"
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
    bar = gauge(share, max(6, width // 5 - 10), "accent")
    return [
        *bar,
        (f"  {stopwatch(elapsed)}", ""),
        ("" if left is None else f"  ~{stopwatch(left + 0.99)} left", "muted"),
    ]


def _standing(monitor: Monitor, width: int) -> Line:
    counts = totals(monitor.board)
    slow = len(slow_hosts(monitor.board, monitor.now))
    modes = list(_modes(monitor))
    always = (State.OK, State.CHANGED, State.FAILED)
    # A narrow screen gives up the plain facts first, then the zeros and the spacing, and last the words.
    for squeeze in range(4):
        words = (_WORDS, _WORDS, _WORDS | {State.WAITING: "waiting"}, dict.fromkeys(_WORDS, ""))[squeeze]
        parts: list[Line] = [
            _total(state, counts[state], word, monitor.now)
            for state, word in words.items()
            if counts[state] or (state in always and squeeze < 2)
        ]
        parts.append([(f"{slow} slow", "changed")] if slow else [])
        left = [(" ", ""), *joined(parts, ("   " if squeeze < 2 else "  ", ""))]
        right = [*joined([*modes, *(() if squeeze else _facts(monitor))], ("  ", "")), (" ", "")]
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
