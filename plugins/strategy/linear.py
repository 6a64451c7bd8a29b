"""Every host finishes a task before any starts the next."""

from __future__ import annotations

from ...core.events import NoHostsLeft, Status
from ...core.executor.play.batch import Batch
from ...core.executor.play.lineup import Lineup
from ...core.executor.play.meta_actions import acts_on_own_host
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
        self._lineup = Lineup(batch.state)
        self._just_unreachable: set[str] = set()  # in the present task
        self._lost: set[str] = set()  # the hosts that count towards max_fail_percentage

    def run(self) -> None:
        batch = self._batch
        was_any_due = False
        while found := self._lineup.next_task():
            task, hosts = found
            batch.checkpoint()
            self._just_unreachable = set()
            failed: set[str] = set()
            if task.kind == "meta":
                self._run_meta(task, hosts)
            else:
                failed = self._run_task(task, hosts)
            if batch.handlers.is_any_due() != was_any_due:  # it decides where the hosts with no handlers stand
                self._lineup.start_over()
                was_any_due = not was_any_due
            if self._tolerated is not None and self._too_many_lost(failed):
                self._state.ends_run = True
                self._fail_others(failed)
                batch.emit(NoHostsLeft())
            if self._state.ends_run and len(self._lost) >= len(self._reachable_before()):
                return

    def _run_meta(self, task: Task, hosts: list[str]) -> None:
        self._batch.run_meta(task, hosts)
        if not acts_on_own_host(task):
            self._lineup.start_over()
            self._lost = set(filter(self._state.has_failed, self._lost))

    def _run_task(self, task: Task, hosts: list[str]) -> set[str]:
        """Returns the hosts that it failed."""
        batch = self._batch
        banner = batch.renderer.banner(task, hosts[0], lasting=True)
        if not batch.stepper.allows(banner.task):
            return set()
        run_once = bool(batch.renderer.keyword(task, "run_once", hosts[0]))
        once = run_once or runs_once_per_batch(task)
        batch.renderer.check_action(task, hosts[:1] if once else hosts)
        batch.emit(banner)
        started = batch.start(task, hosts, once=once, shared=run_once)
        results = [batch.collect() for _ in range(started)]
        failed = {job.host for job, report in results if report.status is Status.FAILED and not report.ignore}
        unloaded = batch.load_includes()
        self._lost.update(unloaded)  # whatever rescue or `always` they have left
        failed.update(unloaded)
        if failed and run_once:
            self._lineup.start_over()
        # Even if that is ignored.
        self._just_unreachable = {job.host for job, report in results if report.status is Status.UNREACHABLE}
        if (failed or self._just_unreachable) and self._is_fatal(task, hosts[0], once):
            # As in Ansible, a failed `run_once` fails the others twice, which takes them past its block's rescue.
            self._fail_others(failed)
            if not once and not any(map(self._state.has_work_left, self._state.hosts)):
                batch.emit(NoHostsLeft())
        return failed

    def _is_fatal(self, task: Task, host: str, once: bool) -> bool:
        is_set = self._batch.renderer.is_set
        fatal = once or is_set(task, "any_errors_fatal", host, self._batch.settings.any_errors_fatal)
        return fatal and not is_set(task, "ignore_errors", host)

    def _too_many_lost(self, failed: set[str]) -> bool:
        for host in filter(self._state.has_failed, failed - self._lost):
            if self._state.has_work_left(host):
                cause = "a host that fails inside a block with an `always` section"
                display.warn(f"As in Ansible, max_fail_percentage does not count {cause}.", self._batch.play.origin)
            else:
                self._lost.add(host)
        return bool(len(self._lost) / len(self._state.hosts) > self._tolerated / 100)

    def _reachable_before(self) -> list[str]:
        """When the present task began."""
        reachable = self._just_unreachable.union(self._state.reachable_hosts())
        return [host for host in self._state.hosts if host in reachable]

    def _fail_others(self, failed: set[str]) -> None:
        self._lineup.start_over()
        for host in self._reachable_before():
            if host not in failed:
                self._state.fail(host)
                self._state.mark_failed(host)
                self._lost.add(host)
