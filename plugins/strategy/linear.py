"""Every host finishes a task before any starts the next."""

from __future__ import annotations

from ...core.events import NoHostsLeft, Status
from ...core.executor.play.batch import Batch
from ...core.playbook import keywords
from ...core.playbook.actions import runs_once_per_batch
from ...core.playbook.model import Task
from ...core.runtime import display


def run_linear(batch: Batch) -> None:
    _Lockstep(batch).run()


def run_debug(batch: Batch) -> None:
    """Linear, with failed hosts held."""
    steering = batch.manager.steering
    before, steering.hold = steering.hold, True
    try:
        run_linear(batch)
    finally:
        steering.hold = before


class _Lockstep:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        play = batch.play
        self._tolerated = keywords.setting(play.data, "max_fail_percentage", batch.variables.templar(play, play.scope))
        self._lost: set[str] = set()  # the hosts that count towards max_fail_percentage

    def run(self) -> None:
        batch = self._batch
        while found := self._next_task():
            task, hosts = found
            batch.manager.checkpoint()
            if task.kind == "meta":
                batch.run_meta(task, hosts)
                self._lost &= batch.tally.failed
                continue
            failed = self._run_task(task, hosts)
            if self._tolerated is not None and self._too_many_lost(failed):
                batch.ends_run = True
                self._fail_others(failed)
                batch.emit(NoHostsLeft())
                if self._lost.issuperset(batch.reachable_hosts()):
                    return

    def _next_task(self) -> tuple[Task, list[str]] | None:
        """Move the hosts that are furthest behind to their next task. The others wait for them."""
        batch = self._batch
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

    def _run_task(self, task: Task, hosts: list[str]) -> set[str]:
        """Returns the hosts that it failed."""
        batch = self._batch
        banner = batch.banner(task, hosts[0])
        if not batch.stepper.allows(banner.task.name):
            return set()
        run_once = bool(batch.keyword(task, "run_once", hosts[0]))
        once = run_once or runs_once_per_batch(task)
        batch.emit(banner)
        results = [batch.collect() for _ in range(batch.start(task, hosts, once=once, shared=run_once))]
        failed = {job.host for job, report in results if report.status is Status.FAILED and not report.ignore}
        failed.update(batch.includes.load())
        gone = any(report.status is Status.UNREACHABLE and not report.ignore for _, report in results)
        # As in Ansible, a failed `run_once` fails the others twice, which takes them past its block's rescue.
        fatal_for_all = once or batch.keyword(task, "any_errors_fatal", hosts[0], batch.settings.any_errors_fatal)
        if (failed or gone) and fatal_for_all:
            self._fail_others(failed)
            if not batch.active_hosts() and not once:
                batch.emit(NoHostsLeft())
        return failed

    def _too_many_lost(self, failed: set[str]) -> bool:
        batch = self._batch
        for host in failed & batch.tally.failed:
            if batch.has_work_left(host):
                cause = "a host that fails inside a block with an `always` section"
                display.warn(f"As in Ansible, max_fail_percentage does not count {cause}.", batch.play.origin)
            else:
                self._lost.add(host)
        return bool(len(self._lost) / len(batch.hosts) > self._tolerated / 100)

    def _fail_others(self, failed: set[str]) -> None:
        batch = self._batch
        for host in batch.reachable_hosts():
            if host not in failed:
                batch.fail(host)
                # As in Ansible: a rescue lets these hosts finish the play, but they stay failed for the run.
                batch.tally.failed.add(host)
                self._lost.add(host)
        batch.progress_changed()
