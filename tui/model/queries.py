"""Ways of looking at a board: which hosts and in what order, what folds together, which failure is next."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from fnmatch import translate
from functools import cache, lru_cache
from itertools import takewhile

from .board import Board
from .records import FAILURES, SUCCESSES, TOLERATED, Host, JobRecord, State, Task

HOST_ORDERS = ("attention", "name", "time", "progress")
_URGENCY = {State.WAITING: 0, State.FAILED: 2, State.UNREACHABLE: 3, State.STOPPED: 4, State.DECLINED: 6}
_BLOCKING, _SLOW, _TROUBLE, _BUSY, _HEALTHY = 1, 5, 6, 7, 8
_MOST_BLOCKING = 5  # any more would push the failures out of sight in their turn
_WORTH_SAYING = 1.0  # seconds on one task, before a host counts as busy or as holding up the others


def matcher(query: str) -> Callable[[str, Iterable[str]], bool]:
    """Tests a name and its labels. Each word is a piece of the name, a whole label or a glob; `!` negates it."""
    terms = []
    for word in query.lower().split():
        negated = word.startswith("!")
        word = word.removeprefix("!")
        if word:
            terms.append((negated, word, re.compile(translate(word)).match))

    def matches(name: str, labels: Iterable[str]) -> bool:
        name = name.lower()
        words = [name, *(label.lower() for label in labels)]
        for negated, word, glob in terms:
            found = word in name or any(map(glob, words))
            if found == negated:
                return False
        return True

    return matches


def slow_hosts(board: Board, now: float) -> set[str]:
    return {name for name, job in board.running.items() if board.is_slow(job, now) and not board.hosts[name].asking}


def list_hosts(
    board: Board, now: float, query: str = "", order: str = "attention", trouble: bool = False, busy_first: bool = False
) -> list[Host]:
    """`busy_first` is for a list that does not fit, where the hosts at work would otherwise be out of sight."""
    slow = slow_hosts(board, now)
    busy = {name for name, job in board.running.items() if busy_first and now - job.started >= _WORTH_SAYING}
    blocking = slow.union(holding_up(board, now)) if busy_first else set()
    blocking = set(sorted(blocking, key=lambda name: (board.running[name].started, name))[:_MOST_BLOCKING])
    hosts = list(board.hosts.values())

    def urgency(host: Host) -> int:
        if not host.current and host.verdict <= State.CHANGED and not host.asking:
            return _HEALTHY
        if host.name in blocking and host.state is not State.WAITING:
            return _BLOCKING
        if host.state in _URGENCY:
            return _URGENCY[host.state]
        if host.name in slow:
            return _SLOW
        return _BUSY if host.name in busy else _HEALTHY

    if query:
        matches = matcher(query)
        hosts = [host for host in hosts if matches(host.name, _labels(host, host.name in slow))]
    if trouble:
        hosts = [host for host in hosts if urgency(host) <= _TROUBLE]
    if order == "name":
        hosts.sort(key=lambda host: _natural(host.name))
    elif order == "time":
        hosts.sort(key=lambda host: -host.seconds - (host.current.elapsed(now) if host.current else 0))
    elif order == "progress":
        hosts.sort(key=lambda host: len(host.jobs) / max(1, len(host.jobs) + host.ahead))
    else:
        hosts.sort(key=urgency)
    return hosts


def _labels(host: Host, slow: bool) -> list[str]:
    labels = [*host.groups, host.state.name]
    labels += [state.name for state in (*TOLERATED, State.DECLINED) if state in host.marks]
    if host.state in SUCCESSES:
        labels.append(State.OK.name)
    if slow:
        labels.append("slow")
    if host.held:
        labels.append("held")
    return labels


@cache
def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.lower())


def totals(board: Board) -> Counter[State]:
    return _totals(board, board.revision)


@lru_cache(1)
def _totals(board: Board, revision: int) -> Counter[State]:
    return Counter([host.state for host in board.hosts.values()])


def holding_up(board: Board, now: float) -> list[str]:
    """Under the linear strategy, the few hosts for which the others, done with the task, are waiting."""
    play = board.play
    if play is None or play.strategy != "linear" or play.task is None:
        return []
    task = play.task
    if not 0 < task.running <= len(task.jobs) - task.running:
        return []
    if any(now - job.started < _WORTH_SAYING for job in board.running.values()):
        return []
    queued = task.running >= board.steering.forks and len(task.jobs) < len(play.hosts)
    return [] if queued else list(board.running)


def share_of_play(board: Board) -> float | None:
    """How much of the present play is done, over all its batches. None while an include may bring more."""
    play = board.play
    if play is None or not play.all_hosts:
        return None
    unknown = play.tasks if play.batch < play.batches else play.tasks[max(0, play.position) :]
    if any(task.is_include and not task.counts[State.OK] + task.counts[State.SKIPPED] for task in unknown):
        return None
    done = 0.0
    for host in map(board.hosts.__getitem__, play.all_hosts):
        left = host.ahead + bool(host.current)
        if not left or (host.verdict in FAILURES and not host.current):
            done += 1
        else:
            done += 1 - left / max(left, host.step + host.ahead)
    return done / len(play.all_hosts)


def shared_domain(board: Board) -> str:
    """The suffix that every host's name has, such as `.example.com`. Names with no dot have no say."""
    return _shared_domain(board, len(board.hosts))


@lru_cache(1)
def _shared_domain(board: Board, host_count: int) -> str:
    domains = [name.split(".")[:0:-1] for name in board.hosts if "." in name]
    labels = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*domains, strict=False))]
    if len(domains) < 2 or not labels or labels[0].isdigit():
        return ""
    suffix = "." + ".".join(reversed(labels))
    is_ambiguous = any(name.removesuffix(suffix) in board.hosts for name in board.hosts if "." in name)
    return "" if is_ambiguous else suffix


def short_name(board: Board, host: str) -> str:
    return host.removesuffix(shared_domain(board))


def fold(task: Task) -> list[list[JobRecord]]:
    """The task's jobs, those with the same result together. Trouble comes first, then the larger groups."""
    groups: dict[tuple[State, int], list[JobRecord]] = {}
    for job in task.jobs:
        fingerprint = 0 if job.seconds is None else job.fingerprint  # all that are running go together
        groups.setdefault((job.state, fingerprint), []).append(job)
    return sorted(groups.values(), key=lambda jobs: (-jobs[0].state, -len(jobs)))


def failures_to_visit(board: Board) -> list[JobRecord]:
    """Those that ended or hold a host. Rescued and ignored ones follow."""
    return sorted(board.failures, key=lambda job: job.state in TOLERATED)


def is_trouble(state: State) -> bool:
    return state in FAILURES or state in TOLERATED or state in (State.WAITING, State.STOPPED, State.DECLINED)
