"""One module on some of a run's hosts, beside the run or after it. It has logins of its own, as a host may hang."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from ..commands import Answer, Decline, Stop, UsePrevious
from ..errors import CallboardError
from ..events import Event, HostFinished, QuestionAsked, RunFinished
from ..playbook.ad_hoc import typed_task
from ..playbook.compiler import Compiler, all_missing
from ..playbook.keywords import CONNECTION_KEYWORDS
from ..playbook.model import Scope, Task
from ..playbook.play import Play
from ..prompts import PromptBroker
from ..runtime.current import current
from ..values.crash import describe_crash
from ..variables.manager import VariableManager
from .event_bus import EventBus
from .job import Job
from .nursery import Nursery
from .steering.switches import RunStoppedError, Switches
from .task_queue_manager import TaskQueueManager


class AdHoc:
    """Its events end with a RunFinished. It changes no variable and no count of the run."""

    def __init__(
        self, variables: VariableManager, nursery: Nursery, secrets: PromptBroker, listener: Callable[[Event], None]
    ) -> None:
        self.has_asked = False
        self._variables = variables
        self._nursery = nursery
        self._inbox: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._events = EventBus(deprecations=False, on_crash=lambda error: self._switches.crash(error))
        self._events.listeners += [listener, self._watch]
        settings = replace(variables.settings, hold=False)
        self._switches: Switches = Switches(settings, lambda _: None, lambda: self._inbox.put(lambda: None))
        self.broker = PromptBroker(
            settings, self._events.emit, can_ask=not settings.no_prompt, on_waiting=lambda *_: None, previous=secrets
        )

    def start(self, hosts: Sequence[str], module: str, arguments: str, *, become: bool) -> None:
        def run() -> None:
            error = ""
            try:
                with suppress(RunStoppedError):
                    self._run(self._jobs(hosts, module, arguments, become))
            except CallboardError as failure:
                error = str(failure)
            except Exception as crash:  # Whatever happens, the screen must hear the end.
                error = describe_crash(crash, self._variables.settings.verbosity)
            self._events.emit(RunFinished(int(bool(error)), error=error))

        threading.Thread(target=run, name="ad hoc", daemon=True).start()

    def answer(self, command: Answer | Decline | UsePrevious) -> None:
        self.broker.handle(command)

    def cancel(self) -> None:
        self._switches.obey(Stop(now=True))

    def _watch(self, event: Event) -> None:
        self.has_asked |= isinstance(event, QuestionAsked)

    def _jobs(self, hosts: Sequence[str], module: str, arguments: str, become: bool) -> list[Job]:
        written = typed_task(module, arguments, self._variables.loader) | {"check_mode": False, "become": become}
        tasks: dict[Play, tuple[Task, Compiler]] = {}
        jobs = []
        for host in hosts:
            play = _play_of(self._variables, host)
            if play not in tasks:
                compiler = Compiler(play, self._variables.settings, self._variables.loader, self._variables.templar)
                (task,) = compiler.tasks([written], _login_scope(play))
                if compiler.missing:
                    raise all_missing(compiler.missing)
                if not isinstance(task, Task) or task.kind != "action":
                    raise CallboardError(f"'{module}' steers a play, so it cannot be run by itself.")
                tasks[play] = task, compiler
            jobs.append(Job(host, *tasks[play], mode="ad hoc"))
        return jobs

    def _run(self, jobs: list[Job]) -> None:
        manager = TaskQueueManager(
            variables=self._variables,
            nursery=self._nursery,
            switches=self._switches,
            broker=self.broker,
            emit=self._events.emit,
            inbox=self._inbox,
            can_ask=True,
        )
        try:
            manager.begin_play()
            manager.expect_hosts(len(jobs))
            manager.submit(jobs)
            for _ in jobs:
                job, report = manager.next_result()
                end = HostFinished(job.host, job.task.number, report.status, report.shown, vaulted=report.vaulted)
                self._events.emit(replace(end, error=str(report.fatal or report.error), no_log=report.no_log))
        finally:
            manager.close()


def shell_command(variables: VariableManager, host: str) -> list[str]:
    """It logs in as the host's present play does."""
    # The parent has no other use for the transport, which is a tenth of its start-up.
    from ..transport.play_context import make_play_context
    from ..transport.plugins import connection_plugin

    with current.without_waiting():
        play = _play_of(variables, host)
        stand_in = Task("ansible.builtin.raw", {}, _login_scope(play))
        templar = variables.templar(play, stand_in.scope, host)
        rendered = {name: stand_in.keyword(name, templar) for name in CONNECTION_KEYWORDS}
        given = {name: value for name, value in rendered.items() if value is not None}
        context = make_play_context(variables.settings, host, given, templar, -1)
    return connection_plugin(context.connection)(context, variables.settings, play.basedir).shell_command()


def _play_of(variables: VariableManager, host: str) -> Play:
    play = variables.history.play_of(host)
    if play is None:
        raise CallboardError("No play has begun yet.")
    return play


def _login_scope(play: Play) -> Scope:
    scope = play.scope
    return replace(
        scope, keywords={name: scope.keywords[name] for name in CONNECTION_KEYWORDS if name in scope.keywords}
    )
