"""How two runs differ: what newly fails, what newly changes, and what got much slower."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from statistics import median

from ...plugins.callback.printer import Part
from ...plugins.callback.recap import some_hosts
from ..model.board import Board
from ..model.causes import by_cause, shared_message
from ..model.records import FAILURES, JobRecord, State
from ..plurals import counted, took

SLOWER_FACTOR = 2
SLOWER_SECONDS = 1.0

_Place = tuple[str, str, int]  # a host, a task's name, and which of the host's tasks of that name. Lines move
_Lines = list[list[Part]]


def compare(earlier: Board, later: Board) -> Iterator[list[Part]]:
    before, now = _jobs(earlier), _jobs(later)
    sections = {
        ("Newly failing", "error"): _failures(later, earlier, lambda host: True),
        ("No longer failing", "ok"): _failures(earlier, later, lambda host: _has_finished(later, host)),
        ("Newly changing", "changed"): _newly_changing(before, now, earlier),
        ("Much slower", "warn"): _slower(before, now),
        ("Only in the earlier run", "skip"): _only_in(earlier, later),
        ("Only in the later run", "skip"): _only_in(later, earlier),
    }
    for heading, lines in sections.items():
        if lines:
            yield from ([], [heading], *lines)
    if not any(sections.values()):
        yield from ([], [("Nothing newly fails or changes, and nothing got much slower.", "ok")])


def _jobs(board: Board) -> dict[_Place, JobRecord]:
    found = {}
    for host in board.hosts.values():
        seen: Counter[str] = Counter()
        for job in host.jobs:
            name = board.tasks[job.task_id].info.name
            seen[name] += 1
            found[host.name, name, seen[name]] = job
    return found


def _has_finished(board: Board, host: str) -> bool:
    return host in board.hosts and not board.hosts[host].is_unfinished


def _failures(board: Board, other: Board, counts: Callable[[str], bool]) -> _Lines:
    """Those that the other run does not have, at that task on that host."""
    known = {(job.host, cause.task) for cause, jobs in by_cause(other, other.hosts.values()).items() for job in jobs}
    lines = []
    for cause, jobs in by_cause(board, board.hosts.values()).items():
        if jobs := [job for job in jobs if (job.host, cause.task) not in known and counts(job.host)]:
            lines += [_entry(cause.task, [job.host for job in jobs]), [(f"      {shared_message(jobs)}", "")]]
    return lines


def _newly_changing(before: dict[_Place, JobRecord], now: dict[_Place, JobRecord], earlier: Board) -> _Lines:
    hosts: defaultdict[str, list[str]] = defaultdict(list)
    for place, job in now.items():
        changed_before = place in before and before[place].state is State.CHANGED
        if job.state is State.CHANGED and job.host in earlier.hosts and not changed_before:
            hosts[place[1]].append(job.host)
    return [_entry(task, names) for task, names in hosts.items()]


def _slower(before: dict[_Place, JobRecord], now: dict[_Place, JobRecord]) -> _Lines:
    slow: defaultdict[str, list[tuple[str, float, float]]] = defaultdict(list)
    for place, job in now.items():
        old = before.get(place)
        if old is None or old.state in (State.SKIPPED, State.DECLINED, State.STOPPED, *FAILURES):
            continue
        was, is_now = old.seconds or 0.0, job.seconds or 0.0
        if is_now >= max(was * SLOWER_FACTOR, was + SLOWER_SECONDS):
            slow[place[1]].append((job.host, was, is_now))
    lines = []
    for task, found in slow.items():
        hosts, old_times, new_times = zip(*found, strict=True)
        times = f"      {took(median(old_times))} before, {took(median(new_times))} now"
        lines += [_entry(task, list(hosts)), [(times, "")]]
    return lines


def _only_in(board: Board, other: Board) -> _Lines:
    hosts = [name for name in board.hosts if name not in other.hosts]
    return [_entry("", hosts)] if hosts else []


def _entry(task: str, hosts: list[str]) -> list[Part]:
    hosts = list(dict.fromkeys(hosts))
    return [(f"  {task}  " if task else "  ", ""), (f"{counted(len(hosts), 'host')}: {some_hosts(hosts)}", "skip")]
