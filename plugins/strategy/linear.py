"""Every host finishes a task before any starts the next."""

from __future__ import annotations

from ...core.events import NoHostsLeft, Status
from ...core.executor.batch import Batch
from ...core.playbook import keywords
from ...core.playbook.actions import runs_once_per_batch
from ...core.playbook.model import Task


def run_linear(batch: Batch) -> None:
    play = batch.play
    tolerated = keywords.setting(play.data, "max_fail_percentage", batch.variables.templar(play, play.scope))
    already_out = {host for host in batch.hosts if batch.tally.is_out(host)}
    while found := _next_task(batch):
        task, hosts = found
        batch.manager.checkpoint()
        if task.kind == "meta":
            batch.run_meta(task, hosts)
            continue
        failed = _run_task(batch, task, hosts)
        if tolerated is not None and not batch.ends_run:
            lost = sum(host in batch.tally.failed and host not in already_out for host in batch.hosts)
            if lost / len(batch.hosts) > tolerated / 100:
                _end_for_all(batch, failed)


def run_debug(batch: Batch) -> None:
    """Linear, with failed hosts held."""
    steering = batch.manager.steering
    before, steering.hold = steering.hold, True
    try:
        run_linear(batch)
    finally:
        steering.hold = before


def _next_task(batch: Batch) -> tuple[Task, list[str]] | None:
    """Move the hosts that are furthest behind to their next task. The others wait for them."""
    steps = [(step.cursor.position, host, step) for host in batch.hosts if (step := batch.peek(host))]
    if not steps:
        return None
    earliest, _, first = min(steps, key=lambda entry: entry[0])
    hosts = []
    for position, host, step in steps:
        if position == earliest and step.task is first.task:
            batch.move(host, step)
            hosts.append(host)
    return first.task, hosts


def _run_task(batch: Batch, task: Task, hosts: list[str]) -> set[str]:
    """Returns the hosts whose course a failure has changed."""
    banner = batch.banner(task, hosts[0])
    if not batch.stepper.allows(banner.task.name):
        return set()
    run_once = bool(batch.keyword(task, "run_once", hosts[0]))
    once = run_once or runs_once_per_batch(task)
    batch.emit(banner)
    results = [batch.collect() for _ in range(batch.start(task, hosts, once=once, shared=run_once))]
    failed = {job.host for job, report in results if report.status is Status.FAILED and not report.ignore}
    failed.update(batch.includes.load())
    lost = any(report.status is Status.UNREACHABLE and not report.ignore for _, report in results)
    if failed and run_once:
        failed = set(batch.hosts)
    if (failed or lost) and (
        once or batch.keyword(task, "any_errors_fatal", hosts[0], batch.settings.any_errors_fatal)
    ):
        _fail_others(batch, failed)
        if not batch.active_hosts() and not batch.ends_run:
            batch.emit(NoHostsLeft())
    return failed


def _fail_others(batch: Batch, failed: set[str]) -> None:
    for host in batch.hosts:
        if host not in failed and host not in batch.tally.unreachable:
            batch.fail(host)
            # As in Ansible: a rescue lets these hosts finish the play, but they stay failed for the run.
            batch.tally.failed.add(host)
    batch.progress_changed()


def _end_for_all(batch: Batch, failed: set[str]) -> None:
    _fail_others(batch, failed)
    batch.emit(NoHostsLeft())
    batch.cursors = dict.fromkeys(batch.cursors)
    batch.ends_run = True
