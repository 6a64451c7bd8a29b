"""Local time in the task's time zone.

A process has one zone for all its threads. So when a task's `environment` sets another, a new process is asked.
"""

from __future__ import annotations

import os
import sys
import time

from .task import Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def local_times(task: Task, *moments: int) -> list[time.struct_time]:
    """`time.localtime` of each."""
    answer = _ask(task, f"[(*t, t.tm_zone, t.tm_gmtoff) for t in map(time.localtime, {moments})]")
    if answer is None:
        return [time.localtime(moment) for moment in moments]
    return [time.struct_time(fields) for fields in answer]


def timestamp(task: Task, local: time.struct_time) -> float:
    """`time.mktime`."""
    answer = _ask(task, f"time.mktime({tuple(local)})")
    return time.mktime(local) if answer is None else float(answer)


def summer_zone_name(task: Task) -> str:
    return _ask(task, "time.tzname[1]") or time.tzname[1]


def _ask(task: Task, expression: str) -> Any:
    """The expression's value in the task's zone, or None if the agent's zone is to be used."""
    zone = task.given_environment.get("TZ")
    if zone == os.environ.get("TZ"):
        return None
    import ast

    argv = [sys.executable, "-I", "-S", "-c", f"import time; print(ascii({expression}))"]
    try:
        return ast.literal_eval(task.call.run(argv, env=task.environment, live=False).stdout.decode())
    except (OSError, SyntaxError, ValueError):
        task.warnings.append(f"Times are in the host's zone: {sys.executable} could not be run with TZ={zone}.")
        return None
