"""One `serial` batch of a play, and the moves that a strategy makes on it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...events import Event, TaskStarted
from ...playbook.compiler import Compiler
from ...playbook.model import Block, Task
from ...plugin_loader import short_name
from ...runtime import vault_reads
from ...variables.manager import VariableManager
from ..job import Job
from ..protocol.report import JobReport
from ..steering.stepper import Stepper
from ..steering.switches import Switches
from ..task_queue_manager import TaskQueueManager
from .batch_state import BatchState
from .debts import PlayDebts
from .handlers import Handlers
from .includes import Includes
from .meta_actions import MetaActions
from .outcomes import Outcomes
from .tally import Tally
from .task_renderer import TaskRenderer


class Batch:
    def __init__(
        self,
        *,
        compiler: Compiler,
        body: Block,
        hosts: list[str],
        play_hosts: list[str],
        manager: TaskQueueManager,
        variables: VariableManager,
        switches: Switches,
        stepper: Stepper,
        tally: Tally,
        debts: PlayDebts,
        emit: Callable[[Event], None],
    ) -> None:
        self.play = compiler.play
        self.play.begin_batch()
        self.settings = variables.settings
        self.switches = switches
        self.stepper = stepper
        self.emit = emit
        self.renderer = TaskRenderer(self.play, variables)
        self.handlers = Handlers(self.play, self.renderer.handler_name, debts)
        self.state = BatchState(body, hosts, play_hosts, self.handlers, tally, variables)
        self._compiler = compiler
        self._manager = manager
        self._outcomes = Outcomes(self.state, self.handlers, tally, variables, emit)
        self._includes = Includes(compiler, self.state, self._outcomes, self.renderer, self.settings, emit)
        self._meta_actions = MetaActions(self.state, self.renderer, variables, manager.reset_connection, emit)

    def checkpoint(self) -> None:
        """Obey a pause or a stop."""
        self._manager.checkpoint()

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
        throttle = self.renderer.keyword(task, "throttle", hosts[0], 0)
        if short_name(task.action) == "group_by":
            throttle = 1  # so that hosts join a group in the play's order, which `groups` shows
        jobs = []
        for host in hosts:
            job = Job(host, task, self._compiler, throttle=throttle, run_once=shared, banner=banner)
            job.step, job.steps = self.state.count_step(host)
            job.rescuable = self.state.would_be_rescued(host)
            jobs.append(job)
        if once:
            del jobs[1:]
        self._manager.submit(jobs)
        return len(jobs)

    def collect(self) -> tuple[Job, JobReport]:
        """Wait for one result, and act on it. What it includes waits for `load_includes`."""
        job, report = self._manager.next_result()
        if report.fatal:
            vault_reads.start_over(read=report.vaulted)
            raise report.fatal
        self._outcomes.register(job, report)
        if report.inclusions:
            self._includes.defer(job, report)
        else:
            report = self._outcomes.conclude(job, report)
        return job, report

    def load_includes(self) -> list[str]:
        """Returns the hosts whose include failed."""
        return self._includes.load()

    def run_meta(self, task: Task, hosts: Sequence[str]) -> None:
        self._meta_actions.run(task, hosts)
