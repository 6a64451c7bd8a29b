"""The lines above the board: what is run and on what, where the run is, and how its hosts stand."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from ...model.board import Board
from ...model.monitor import Monitor
from ...model.queries import share_of_play, slow_hosts, totals
from ...model.records import Play, State
from ...plurals import counted
from .lines import ROLES, Line, Span, crop, fit_path, gauge, joined, spread, stopwatch, symbol, width_of

_DOT: Span = (" · ", "muted")
_WORDS = {
    State.OK: "ok",
    State.CHANGED: "changed",
    State.DECLINED: "declined",
    State.FAILED: "failed",
    State.UNREACHABLE: "unreachable",
    State.RUNNING: "running",
    State.WAITING: "waiting for you",
    State.STOPPED: "stopped",
}


class _Layout(NamedTuple):
    words: dict[State, str]
    gap: str = "  "
    has_facts: bool = False


# Widest first. A narrow screen gives up the spacing, then the plain facts, and last the words.
_LAYOUTS = (
    _Layout(_WORDS, gap="   ", has_facts=True),
    _Layout(_WORDS),
    _Layout(_WORDS | {State.WAITING: "waiting"}),
    _Layout(dict.fromkeys(_WORDS, "")),
)


def header_lines(monitor: Monitor, width: int) -> list[Line]:
    margin: Span = (" ", "")
    modes = joined(_modes(monitor), margin)
    return [
        spread([margin, *_subject(monitor.board, width - width_of(modes))], [*modes, margin], width),
        spread([margin, *_position(monitor.board, width)], [*_timing(monitor, width), margin], width),
        _totals_line(monitor, width),
    ]


def _subject(board: Board, width: int) -> Line:
    playbook: Line = [(os.path.basename(board.playbook) or "callboard", "accent bold")]
    started = board.started
    if started is None:
        return playbook
    selection = {
        "limit": started.limit,
        "tags": ",".join(started.tags),
        "skip": ",".join(started.skip_tags),
        "from": started.start_at_task,
    }
    given = {word: value for word, value in selection.items() if value}
    room = max(8, (width - width_of(playbook)) // (len(given) + 1) - 8)
    parts: list[Line] = [[(f"{word} ", "muted"), *crop([(value, "bold")], room)] for word, value in given.items()]
    inventory = ", ".join(map(board.short_path, started.inventory))
    room = width - width_of(joined([playbook, *parts], _DOT)) - 7
    if inventory:
        playbook = [*playbook, (" on ", "muted"), (fit_path(inventory, max(8, room)), "bold")]
    return joined([playbook, *parts], _DOT)


def _position(board: Board, width: int) -> Line:
    if board.ended:
        return [*_verdict(board), ("  ", ""), *_outcome(board)]
    play = board.play
    if play is None:
        return []
    batch = f" batch {play.batch}/{play.batches}" if play.batches > 1 else ""
    parts: list[Line] = [[*crop([(play.name, "")], width // 5), (batch, "muted")]]
    shown = [task for task in play.tasks if not task.silent]
    number = sum(not task.silent for task in play.tasks[: play.position + 1])
    if number:
        more = "+" if any(task.is_include for task in play.tasks[play.position :]) else ""
        parts.append([(f"task {number}/{len(shown)}{more}  ", "muted"), (shown[number - 1].info.name, "bold")])
    return joined(parts, _DOT)


def _verdict(board: Board) -> Line:
    if board.finished is None:
        return [(" Cut off ", "unreachable bold reverse")]
    colour = "failed" if board.finished.exit_code else "ok"
    return [(" Finished ", f"{colour} bold reverse")]


def _outcome(board: Board) -> Line:
    end = board.finished
    if end is None:
        return [("the run's process ended before the run did", "")]
    if end.interrupted:
        words = "stopped early"
    elif failed := board.failed_hosts:
        words = f"{len(failed):,} of {counted(len(board.hosts), 'host')} failed"
    elif end.error:
        words = "ended by an error"
    elif end.exit_code:
        words = "some hosts are unfinished"
    elif not board.hosts:
        words = "no host matched"
    elif not any(host.jobs for host in board.hosts.values()):
        words = "no task ran"
    else:
        words = f"{counted(len(board.hosts), 'host')}, no failures"
    parts: list[Line] = [[(words, "")]]
    if end.exit_code:
        parts.append([(f"exit {end.exit_code}", "muted")])
    if end.pending_handlers:
        parts.append([(f"{counted(len(end.pending_handlers), 'handler')} owed", "unreachable")])
    if end.declined:
        parts.append([(f"{counted(len(end.declined), 'change')} declined", "unreachable")])
    return joined(parts, _DOT)


def _timing(monitor: Monitor, width: int) -> Line:
    board = monitor.board
    elapsed = stopwatch(monitor.now - board.started.at if board.started else 0.0)
    line: list[Span] = []
    if board.play and not board.ended:
        line.append((_play_number(board.play), "muted"))
        if (share := share_of_play(board)) is not None:
            cells = max(8, width // 5 - 10)
            # Handlers and rescues may yet follow, so it is never full.
            line += [*gauge(share * (cells - 1) / cells, cells, "accent"), ("  ", "")]
    line.append((elapsed, ""))
    if (left := monitor.seconds_left()) is not None:
        line.append((f"  ~{stopwatch(left + 0.99)} left", "muted"))
    return line


def _play_number(play: Play) -> str:
    """The bar measures one play, so it says which."""
    total = play.id + play.later_plays
    return f"play {play.id}/{total} " if total > 1 else ""


def _totals_line(monitor: Monitor, width: int) -> Line:
    counts = totals(monitor.board).copy()
    counts[State.OK] += counts[State.CHANGED]  # as in the recap
    slow = len(slow_hosts(monitor.board, monitor.now))
    for layout in _LAYOUTS:
        parts = [
            _total(state, counts[state], word, monitor.now) for state, word in layout.words.items() if counts[state]
        ]
        if slow:
            parts.append([(f"{slow} slow", "slow bold @show_only('slow')")])
        left = [(" ", ""), *joined(parts, (layout.gap, ""))]
        right = [*(_forks(monitor, counts[State.RUNNING]) if layout.has_facts else ()), (" ", "")]
        if width_of(left) + width_of(right) < width:
            break
    return spread(left, right, width)


def _total(state: State, count: int, word: str, now: float) -> Line:
    role = ROLES[state]
    click = f" @show_only('{state.name.lower()}')"
    return [(f"{symbol(state, now)[0]} {count:,}", f"{role} bold{click}"), (f" {word}".rstrip(), role + click)]


def _modes(monitor: Monitor) -> Iterator[Line]:
    board, started = monitor.board, monitor.board.started
    flags = {
        "replay": not monitor.is_live,
        "rerun": board.rerun_hosts,
        "check mode": started and started.check,
        "planned": started and started.applies_plan,
        "confirm": started and started.confirm,
        "step": started and started.step,
        "hold": not board.ended and board.steering.hold,
        "paused": not board.ended and board.steering.paused,
        "stopping": not board.ended and board.steering.stopping,
    }
    return ([(f" {word} ", "waiting bold reverse")] for word, is_set in flags.items() if is_set)


def _forks(monitor: Monitor, running: int) -> Line:
    """Hosts that gave their slots back at a question all go on at its answer."""
    forks = monitor.board.steering.forks
    if not (monitor.steerable and forks):
        return []
    extra = f" + {running - forks} finishing" if running > forks else ""
    return [(f"forks {forks}{extra}", "muted")]
