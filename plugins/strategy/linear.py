"""Every host finishes a task before any starts the next."""

from __future__ import annotations

from ...core.events import NoHostsLeft, Status
from ...core.executor.play.batch import Batch
from ...core.playbook.actions import runs_once_per_batch
from ...core.playbook.model import Task
from ...core.runtime import display


def run_linear(batch: Batch) -> None:
    _Lockstep(batch).run()


def run_debug(batch: Batch) -> None:
    """Linear, with failed hosts held."""
    held_before = batch.switches.hold
    batch.switches.hold = True
    try:
        run_linear(batch)
    finally:
        batch.switches.hold = held_before


class _Lockstep:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._state = batch.state
        self._tolerated = batch.renderer.play_keyword("max_fail_percentage")
        self._lost: set[str] = set()  # the hosts that count towards max_fail_percentage

    def run(self) -> None:
        batch = self._batch
        while found := self._next_task():
            task, hosts = found
            batch.checkpoint()
            if task.kind == "meta":
                batch.run_meta(task, hosts)
                self._lost = set(filter(self._state.has_failed, self._lost))
                continue
            failed = self._run_task(task, hosts)
            if self._tolerated is not None and self._too_many_lost(failed):
                self._state.ends_run = True
                self._fail_others(failed)
                batch.emit(NoHostsLeft())
                if self._lost.issuperset(self._state.reachable_hosts()):
                    return

    def _next_task(self) -> tuple[Task, list[str]] | None:
        """Move the hosts that are furthest behind to their next task. The others wait for them."""
        upcoming = {host: found for host in self._state.hosts if (found := self._state.peek(host))}
        if not upcoming:
            return None
        positions = {host: found.cursor.position for host, found in upcoming.items()}
        last_host = min(positions, key=positions.__getitem__)
        task = upcoming[last_host].task
        hosts = [host for host in upcoming if positions[host] == positions[last_host] and upcoming[host].task is task]
        for host in hosts:
            self._state.move(host, upcoming[host])
        return task, hosts

    def _run_task(self, task: Task, hosts: list[str]) -> set[str]:
        """Returns the hosts that it failed."""
        batch = self._batch
        keyword = batch.renderer.keyword
        banner = batch.renderer.banner(task, hosts[0])
        if not batch.stepper.allows(banner.task):
            return set()
        run_once = bool(keyword(task, "run_once", hosts[0]))
        once = run_once or runs_once_per_batch(task)
        batch.emit(banner)
        started = batch.start(task, hosts, once=once, shared=run_once)
        results = [batch.collect() for _ in range(started)]
        failed = {job.host for job, report in results if report.status is Status.FAILED and not report.ignore}
        failed.update(batch.load_includes())
        unreachable = any(report.status is Status.UNREACHABLE and not report.ignore for _, report in results)
        # As in Ansible, a failed `run_once` fails the others twice, which takes them past its block's rescue.
        fatal_for_all = once or keyword(task, "any_errors_fatal", hosts[0], batch.settings.any_errors_fatal)
        if fatal_for_all and (failed or unreachable):
            self._fail_others(failed)
            if not once and not self._state.active_hosts():
                batch.emit(NoHostsLeft())
        return failed

    def _too_many_lost(self, failed: set[str]) -> bool:
        for host in filter(self._state.has_failed, failed):
            if self._state.has_work_left(host):
                cause = "a host that fails inside a block with an `always` section"
                display.warn(f"As in Ansible, max_fail_percentage does not count {cause}.", self._batch.play.origin)
            else:
                self._lost.add(host)
        return bool(len(self._lost) / len(self._state.hosts) > self._tolerated / 100)

    def _fail_others(self, failed: set[str]) -> None:
        for host in self._state.reachable_hosts():
            if host not in failed:
                self._state.fail_for_run(host)
                self._lost.add(host)
