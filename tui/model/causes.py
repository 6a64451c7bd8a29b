"""Which hosts failed alike, though their messages differ in names and numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec import Struct

from .board import Board
from .digest import without_own_name
from .records import FAILURES, Host, JobRecord, State

_OWN_NAME = "\0"
# The host's own name, a quoted word, a number before its unit, or any other word with a digit in it.
_VARYING = re.compile(
    r"""(\0|'[^'\s]*'|"[^"\s]*"|\d+(?:\.\d+)?(?=[A-Za-z]{0,3}(?![\w.-]*\w))|[\w.-]*\d[\w.-]*\w|\w*\d)"""
)


class Cause(Struct, frozen=True):
    state: State
    task: str
    words: tuple[str, ...]  # those of the message that do not vary


def by_cause(board: Board, hosts: Iterable[Host]) -> dict[Cause, list[JobRecord]]:
    """The job that failed each of these hosts that has failed. The commonest cause comes first."""
    found: dict[Cause, list[JobRecord]] = {}
    for host in hosts:
        if job := failed_job(host):
            task = board.tasks[job.task_id].info.name
            found.setdefault(Cause(job.state, task, _split(job.summary, host.name)[::2]), []).append(job)
    return dict(sorted(found.items(), key=lambda entry: -len(entry[1])))


def failed_job(host: Host) -> JobRecord | None:
    if host.verdict not in FAILURES or host.current or host.asking:
        return None
    job = host.notable_job
    return job if job and job.state in FAILURES else None


def shared_message(jobs: Sequence[JobRecord]) -> str:
    """For jobs of one cause. Numbers that differ become a range, and other words an ellipsis."""
    if len({job.summary for job in jobs}) == 1:
        return jobs[0].summary
    columns = zip(*(_split(job.summary, job.host) for job in jobs), strict=True)
    return "".join(_merged(set(column)) for column in columns)


def _merged(words: set[str]) -> str:
    if words == {_OWN_NAME}:
        return "HOST"
    if len(words) == 1:
        return words.pop()
    if all(re.fullmatch(r"[0-9]+(\.[0-9]+)?", word) for word in words):
        return f"{min(words, key=float)}–{max(words, key=float)}"
    return "…"


@lru_cache(10_000)
def _split(message: str, host: str) -> tuple[str, ...]:
    """What is fixed and what varies, by turns."""
    return tuple(_VARYING.split(without_own_name(message, host, _OWN_NAME)))
