"""Each host goes through the play at its own pace."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from ...core.errors import CallboardError
from ...core.executor.play.batch import Batch
from ...core.playbook.actions import runs_once_per_batch
from ...core.playbook.model import Task
from ...core.runtime import display


def run_free(batch: Batch) -> None:
    _run(batch, lambda: len(batch.state.hosts))


def run_host_pinned(batch: Batch) -> None:
    """A host keeps its slot until it has finished the play."""
    _run(batch, lambda: batch.switches.forks)


def _run(batch: Batch, room: Callable[[], int]) -> None:
    if batch.play.data.get("max_fail_percentage") is not None:
        display.warn("max_fail_percentage has no effect under the free and host_pinned strategies.", batch.play.origin)
    unstarted = deque(batch.state.hosts)
    busy = 0
    while True:
        while unstarted and busy < room():
            busy += _start_next_task(batch, unstarted.popleft())
        if not busy:
            unstarted.extend(filter(batch.state.has_work_left, batch.state.hosts))  # back by `clear_host_errors`
            if not unstarted:
                return
            continue
        job, _ = batch.collect()
        busy -= 1
        batch.load_includes()
        busy += _start_next_task(batch, job.host)


def _start_next_task(batch: Batch, host: str) -> int:
    """Returns how many results are now due: none if the host has finished."""
    while upcoming := batch.state.peek(host):
        task = upcoming.task
        batch.state.move(host, upcoming)
        if task.kind == "meta":
            batch.run_meta(task, [host])
            continue
        banner = batch.renderer.banner(task, host)
        if batch.stepper.allows(banner.task, host):
            return batch.start(task, [host], shared=_check_keywords(batch, task, host), banner=banner)
    return 0


def _check_keywords(batch: Batch, task: Task, host: str) -> bool:
    """Returns `run_once`, which here only shares each host's result with the others."""
    if runs_once_per_batch(task):
        message = f"The '{task.action}' module bypasses the host loop, which the free strategy does not support."
        raise CallboardError(message, task.origin, "Use the linear strategy for this play.")
    if batch.renderer.keyword(task, "any_errors_fatal", host, batch.settings.any_errors_fatal):
        display.warn("any_errors_fatal has no effect under the free and host_pinned strategies.")
    run_once = bool(batch.renderer.keyword(task, "run_once", host))
    if run_once:
        display.warn(
            "Using run_once with the free strategy is not supported: the task runs for every host.", task.origin
        )
    return run_once
