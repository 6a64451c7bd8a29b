"""A journal, read to where it ends now."""

from __future__ import annotations

import os
import time

from msgspec import Struct

from ...core.events import RunStarted
from ...core.journal import ResultStore, RunRecord, record_of
from .board import Board
from .changes import ChangeLog
from .feed import Feed

_EVENTS_AT_ONCE = 10_000


class PastRun(Struct):
    record: RunRecord
    board: Board
    changes: ChangeLog
    results: ResultStore


def read_run(path: str) -> PastRun:
    record, results, board = record_of(path), ResultStore(path), Board()
    feed = Feed(results)
    for number, event in enumerate(results.events(), 1):
        feed(event)
        if number % _EVENTS_AT_ONCE == 0:
            board.apply(feed.take())
    board.apply(feed.take())
    if not board.ended:
        board.end()
    return PastRun(record, board, feed.changes, results)


def mode_of(start: RunStarted) -> str:
    if start.check:
        return "check"
    return "apply" if start.applies_plan else "real"


def started_at(run: RunRecord) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(run.start.at))


def selection_of(start: RunStarted) -> tuple[str, str, str]:
    """Its inventory, its limit and its tags, of which the skipped ones have a `!`."""
    inventory = (source.removeprefix(os.path.join(start.folder, "")) for source in start.inventory)
    return " ".join(inventory), start.limit, ",".join([*start.tags, *(f"!{tag}" for tag in start.skip_tags)])


def result_of(run: RunRecord) -> str:
    if run.end is None:
        return "running" if run.running else "cut off"
    hosts = (run.end.recap or {}).values()
    if run.end.interrupted:
        return "interrupted"
    if not run.end.exit_code:
        return "changed" if any(host.changed for host in hosts) else "ok"
    if any(host.failed for host in hosts):
        return "failed"
    return "unreachable" if any(host.unreachable for host in hosts) else "error"


def shown_result(run: RunRecord) -> str:
    result = result_of(run)
    return "would change" if result == "changed" and run.start.check else result
