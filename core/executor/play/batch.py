"""One `serial` batch of a play: the state of its hosts, and the moves that a strategy makes on it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from ...errors import CallboardError
from ...events import TaskInfo, TaskStarted
from ...playbook.compiler import Compiler
from ...playbook.model import Block, Task
from ...plugin_loader import short_name
from ...runtime.current import current
from ...templating import Templar, has_template, is_template
from ...values import masking
from ...variables.facts import GATHERED
from ..job import Job
from ..protocol.report import TaskReport
from ..steering.stepper import Stepper
from ..task_queue_manager import TaskQueueManager
from . import play_iterator
from .handlers import Handlers
from .includes import Includes
from .meta_actions import run_meta
from .outcomes import record
from .play_iterator import Cursor
from .tally import Tally


class Step(NamedTuple):
    task: Task
    cursor: Cursor


class Batch:
    def __init__(
        self,
        manager: TaskQueueManager,
        tally: Tally,
        stepper: Stepper,
        compiler: Compiler,
        body: Block,
        hosts: list[str],
        play_hosts: list[str],
    ) -> None:
        self.manager = manager
        self.tally = tally
        self.stepper = stepper
        self.compiler = compiler
        self.play = compiler.play
        self.settings = manager.settings
        self.variables = manager.variables
        self.emit = manager.announcer.emit
        self.hosts = hosts
        self.play_hosts = play_hosts
        self.handlers = Handlers(self.play, partial(self.variables.templar, self.play))
        self.includes = Includes(self)
        self.cursors: dict[str, Cursor | None] = {host: None if tally.is_out(host) else Cursor(body) for host in hosts}
        self.unlisted: set[str] = set()  # not in `ansible_play_hosts`, though they have not failed
        self.roles_begun: set[tuple[int, str]] = set()
        self.roles_done: set[tuple[int, str]] = set()
        self.ends_play = False
        self.ends_run = False
        self._added_before = len(self.variables.added_hosts)  # a host added in a play is listed in it, but does not run
        # On the way out of a failed block. As in Ansible, one more failure does nothing until the host has moved.
        self._leaving: set[str] = set()
        self._steps: Counter[str] = Counter()
        self.progress_changed()

    def peek(self, host: str) -> Step | None:
        """The host's next task, without moving it there."""
        self.variables.settle()
        found = play_iterator.advance(self.cursors[host], partial(self._passes_over, host))
        return Step(*found) if found else None

    def has_work_left(self, host: str) -> bool:
        cursor = self.cursors[host]
        while found := play_iterator.advance(cursor, partial(self._passes_over, host)):
            task, cursor = found
            if not task.implicit or (task.args.get("_raw_params") == "flush_handlers" and self.handlers.flush(host)):
                return True
        return False

    def move(self, host: str, step: Step) -> None:
        self.cursors[host] = step.cursor
        self._leaving.discard(host)
        if step.cursor.block.flush:
            self.handlers.mark_run(host, step.task)

    def keyword(self, task: Task, name: str, host: str, default: Any = None) -> Any:
        if name not in task.scope.keywords:
            return default
        templated = has_template(list(task.scope.keywords[name]))
        return task.keyword(name, self.templar(task, host if templated else None), default)

    def templar(self, task: Task, host: str | None) -> Templar:
        return self.variables.templar(self.play, task.scope, host)

    def banner(self, task: Task, host: str) -> TaskStarted:
        """Shown before the task can ask for anything, so it never waits for a vault."""
        name, check = task.name, self.settings.check
        # A name that cannot be rendered stays as written.
        with current.without_waiting(), suppress(CallboardError):
            if is_template(name):
                name = str(self.templar(task, host).render_leniently(name)[0])
            check = self.keyword(task, "check_mode", host, check)
        return TaskStarted(self._describe(task, name), check)

    def _describe(self, task: Task, name: str) -> TaskInfo:
        info = task.info(masking.mask(str(name)))
        if self.settings.display_args_to_stdout and "no_log" not in task.scope.keywords and not self.settings.no_log:
            arguments = ", ".join(f"{key}={value}" for key, value in task.args.items())
            return info.__replace__(name=f"{info.name} {masking.mask(arguments)}")
        return info

    def count_step(self, host: str) -> tuple[int, int]:
        self._steps[host] += 1
        return self._steps[host], self._steps[host] + play_iterator.tasks_left(self.cursors[host])

    def start(
        self,
        task: Task,
        hosts: Sequence[str],
        *,
        once: bool = False,
        shared: bool = False,
        banner: TaskStarted | None = None,
    ) -> int:
        """Send a task to hosts that were moved to it. Returns how many results to `collect`.

        With `once`, only the first runs it. With `shared`, its variables and its failure are every host's.
        """
        throttle = self.keyword(task, "throttle", hosts[0], 0)
        if short_name(task.action) == "group_by":
            throttle = 1  # so that hosts join a group in the play's order, which `groups` shows
        jobs = []
        for host in hosts:
            cursor = self.cursors[host]
            rescuable = cursor is not None and play_iterator.would_be_rescued(cursor)
            jobs.append(Job(host, task, self.compiler, *self.count_step(host), throttle, rescuable, shared, banner))
        jobs = jobs[:1] if once else jobs
        self.manager.submit(jobs)
        return len(jobs)

    def collect(self) -> tuple[Job, TaskReport]:
        """Wait for one result, and act on it. What it includes waits for `includes.load`."""
        job, report = self.manager.next_result()
        record(self, job, report)
        return job, report

    def run_meta(self, task: Task, hosts: Sequence[str]) -> None:
        run_meta(self, task, hosts)

    def fail(self, host: str) -> bool:
        """Returns whether a rescue takes the failure."""
        cursor = self.cursors[host]
        rescued = cursor is not None and play_iterator.would_be_rescued(cursor)
        if host in self._leaving:
            return rescued
        after = self.cursors[host] = play_iterator.fail(cursor)
        if cursor and after and after.block is not cursor.block:
            self._leaving.add(host)
        if not rescued:
            self.tally.failed.add(host)
            self.progress_changed()
        return rescued

    def active_hosts(self) -> list[str]:
        return [host for host in self.hosts if not self.tally.is_out(host)]

    def reachable_hosts(self) -> list[str]:
        return [host for host in self.hosts if host not in self.tally.unreachable]

    def progress_changed(self) -> None:
        self.variables.set_progress(self._progress)

    def _progress(self) -> dict[str, Any]:
        gone = self.tally.failed | self.tally.unreachable | self.unlisted
        batch = [host for host in self.hosts if host not in gone]
        everyone = [*dict.fromkeys(self.play_hosts + self.variables.added_hosts[self._added_before :])]
        return {
            "ansible_play_hosts_all": everyone,
            "ansible_play_hosts": [host for host in everyone if host not in gone],
            "ansible_play_batch": batch,
            "play_hosts": batch,
            "ansible_current_hosts": batch,
            "ansible_failed_hosts": [host for host in self.hosts if host in self.tally.failed],
        }

    def _passes_over(self, host: str, item: Task | Block, holder: Block) -> bool:
        if isinstance(item, Block):
            return item.role is not None and not item.role.allow_duplicates and (item.role.key, host) in self.roles_done
        if holder.flush:
            return not self.handlers.is_due(host, item)
        if item.implicit and item.kind == "action" and self.settings.gathering == "smart":
            return bool(self.variables.facts(host).get(GATHERED))
        return False
