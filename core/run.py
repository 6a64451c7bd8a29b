"""The one door for front ends: start a run, read its events, send it commands."""

from __future__ import annotations

import os
import queue
import threading
from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from . import commands
from .commands import Command, VariableReport
from .errors import CallboardError, CancelledError, ExitCode
from .events import Event, Level, Log, Outcome, PluginLoaded, RunFinished, RunStarted
from .executor.ad_hoc import AdHoc, shell_command
from .executor.event_bus import EventBus
from .executor.nursery import Nursery
from .executor.play.debts import Debts
from .executor.play.early_questions import EarlyQuestions
from .executor.play.hooks import RunHooks
from .executor.play.playbook_executor import PlaybookExecutor
from .executor.play.tally import Tally
from .executor.play.vars_prompts import Answers, VarsPrompts
from .executor.steering.plan import Plan
from .executor.steering.stepper import Stepper
from .executor.steering.switches import RunStoppedError, Switches
from .executor.task_queue_manager import TaskQueueManager
from .loader import DataLoader
from .plugin_loader import PluginRef, registry
from .prompts import PromptBroker
from .runtime import display, vault_reads
from .runtime.cancellation import Cancellation
from .runtime.current import current
from .settings import Settings
from .values.crash import describe_crash
from .values.plain_data import to_plain
from .variables.extra_vars import names_of_extra_vars
from .variables.inspector import Inspector
from .variables.manager import VariableManager
from .variables.workspace import open_workspace, read_playbooks
from .vault import Vault, prompted_ids

_ENDED_BY_A_STOP = (RunStoppedError, CancelledError, CallboardError)
_STORED_OPTIONS = (
    *("remote_user", "private_key_file", "connection", "timeout", "forks", "diff", "hold", "force_handlers"),
    *("become", "become_user", "become_method", "ask_pass", "ask_become_pass", "ask_vault_pass", "ask_early"),
    *("connection_password_file", "become_password_file", "vault_password_files", "vault_ids"),
)
_NAMED_OPTIONS = ("ssh_common_args", "ssh_extra_args")  # a ProxyCommand may hold a password
_NOT_LOADED = VariableReport(error="The playbook is not loaded yet.")


class Run:
    def __init__(self, settings: Settings, nursery: Nursery, *, can_ask: bool, previous: Run | None = None) -> None:
        self.settings = settings
        self.hooks = RunHooks()  # to be replaced before `start`
        self._nursery = nursery
        self._can_ask = can_ask
        self._inbox: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._commands: queue.SimpleQueue[Command | None] = queue.SimpleQueue()
        self._events = EventBus(
            deprecations=settings.deprecation_warnings, on_crash=lambda error: self._switches.crash(error)
        )
        self._emit = self._events.emit
        self._switches: Switches = Switches(settings, self._emit, self._steered)
        self._broker: PromptBroker = PromptBroker(
            settings,
            self._emit,
            can_ask=can_ask,
            on_waiting=self._on_waiting,
            previous=previous._broker if previous else None,
        )
        self._vault: Vault = Vault(settings, self._broker.ask_vault)
        self._vault.secrets.extend(previous._vault.secrets if previous else ())
        self._unlocked = self._is_rerun = previous is not None
        self._prompted_vault_ids = [] if previous else prompted_ids(settings)
        self._variables: VariableManager | None = None
        self._manager: TaskQueueManager | None = None
        self._tally: Tally = Tally()
        self._tally.vaulted = bool(previous and previous._tally.vaulted)  # the names of owed handlers pass on
        self._debts: Debts = Debts(previous._debts if previous else None)
        self._plan: Plan | None = Plan() if settings.check and settings.on_screen else None
        self._answers: Answers = {}
        self._idle: TaskQueueManager | None = None  # a dry run's, with its logins
        self._ad_hoc: AdHoc | None = None
        self._own_work = Cancellation()  # of the run's thread: an inventory script, a lookup in a task's name
        self._exit_code: int | None = None
        self._finished = threading.Event()

    def subscribe(self, listener: Callable[[Event], None]) -> None:
        """Listeners are called in order, under one lock, on the run's threads. They must be quick."""
        self._events.listeners.append(listener)

    def subscribe_unmasked(self, listener: Callable[[Outcome], None]) -> None:
        """For the reveal key: it gets each result that had a typed answer in it, as it was before masking."""
        self._events.on_masked = listener

    def unlock(self) -> None:
        """Read password files and run password scripts, which may want the terminal. Blocks."""
        if not self._unlocked:
            self._unlocked = True
            self._broker.read_password_files()
            self._vault.read_password_files()

    def start(self) -> None:
        threading.Thread(target=self._obey_commands, name="commands", daemon=True).start()
        threading.Thread(target=self._run, name="run", daemon=True).start()

    def send(self, command: Command) -> None:
        self._commands.put(command)

    def wait(self, timeout: float | None = None) -> int | None:
        """The exit code, or None if the run has not ended in time."""
        return self._exit_code if self._finished.wait(timeout) else None

    def again(self, hosts: Sequence[str]) -> Run:
        """A new run on these hosts alone, with the secrets proven so far and the handlers that they are owed."""
        settings = replace(
            self.settings, limit=",".join(hosts) + ",", forks=self._switches.forks, hold=self._switches.hold
        )
        self.close()
        run = Run(settings, self._nursery, can_ask=self._can_ask, previous=self)
        run._plan = self._plan
        if self._plan:
            run._answers = self._answers
            if settings.check:
                self._plan.forget(hosts)
        return run

    def apply(self, limit: str | None, *, unchecked_too: bool) -> Run:
        """This dry run for real, on its logins. A change that it did not show is held."""
        assert self._plan
        settings = replace(self.settings, check=False, confirm=False, step=False, limit=limit)
        settings = replace(settings, forks=self._switches.forks, hold=self._switches.hold)
        run = Run(settings, self._nursery, can_ask=self._can_ask, previous=self)
        run._debts = Debts()  # nothing was changed yet
        run._plan, run._answers = self._plan, self._answers
        run._plan.covers_unchecked = unchecked_too
        run._idle, self._idle = self._idle, None
        return run

    def ad_hoc(self, listener: Callable[[Event], None]) -> AdHoc:
        """For one module on some of the hosts, at any time."""
        last = self._ad_hoc
        secrets = last.broker if last and last.has_asked else self._broker
        self._ad_hoc = AdHoc(self._loaded_variables(), self._nursery, secrets, listener)
        self._ad_hoc.has_asked = secrets is not self._broker
        return self._ad_hoc

    def shell_command(self, host: str) -> list[str]:
        """What opens a shell on the host, on the caller's terminal."""
        return shell_command(self._loaded_variables(), host)

    def close(self) -> None:
        """End the logins that a dry run has kept."""
        idle, self._idle = self._idle, None
        if idle:
            idle.close()

    def variable_names(self, host: str, task_id: int | None) -> list[str]:
        inspector = self._inspector()
        return inspector.names(host, task_id) if inspector else []

    def describe_variable(self, host: str, task_id: int | None, name: str, *, reveal: bool = False) -> VariableReport:
        inspector = self._inspector()
        return inspector.describe(host, task_id, name, reveal) if inspector else _NOT_LOADED

    def evaluate(self, host: str, task_id: int | None, expression: str, *, reveal: bool = False) -> VariableReport:
        inspector = self._inspector()
        return inspector.evaluate(host, task_id, expression, reveal) if inspector else _NOT_LOADED

    def _inspector(self) -> Inspector | None:
        return Inspector(self._variables) if self._variables else None

    def _loaded_variables(self) -> VariableManager:
        if self._variables is None:
            raise CallboardError(_NOT_LOADED.error)
        return self._variables

    def _run(self) -> None:
        settings = self.settings
        current.bind("", self._own_work)
        display.sink = self._emit
        registry.observer = self._on_plugin
        extra_vars = names_of_extra_vars(settings, DataLoader(settings, self._vault))
        self._emit(_beginning(settings, extra_vars, applies_plan=bool(self._plan) and not settings.check))
        if settings.hold:
            self._switches.announce()
        if not self._is_rerun:
            for warning in settings.warnings:
                self._emit(Log(Level.WARNING, warning))
        error: BaseException | None = None
        code: int = ExitCode.ERROR
        try:
            try:
                code = self._execute()
            finally:
                if self._manager and self._plan and settings.check:
                    self._manager.become_idle()
                    self._idle = self._manager
                elif self._manager:
                    self._manager.close()
                else:
                    self._broker.close()
        except BaseException as caught:  # Whatever happens, the front ends must hear the end.
            error = caught
        error = self._switches.crashed or error
        ending = replace(self._ending(code, error), vaulted=self._tally.vaulted or _may_quote_vault(error))
        ending = self.hooks.run_ending(ending, lambda: self._switches.stopping_now)
        self._exit_code = ending.exit_code
        self._emit(ending)
        self._events.listeners.clear()  # an idle worker may yet speak
        self._commands.put(None)
        self._finished.set()

    def _execute(self) -> int:
        self.unlock()
        self._broker.prepare()
        for vault_id in self._prompted_vault_ids:
            self._vault.remember(vault_id, self._broker.ask_vault(vault_id, None))
        variables = self._variables = open_workspace(self.settings, DataLoader(self.settings, self._vault))
        manager = self._manager = TaskQueueManager(
            variables=variables,
            nursery=self._nursery,
            switches=self._switches,
            broker=self._broker,
            emit=self._emit,
            inbox=self._inbox,
            can_ask=self._can_ask,
            plan=self._plan,
            idle=self._idle,
        )
        self._idle = None
        manager.start_first_worker()  # It gets ready while the playbooks are read.
        playbooks = read_playbooks(variables)
        self.hooks.playbooks_read(variables)
        vars_prompts = VarsPrompts(variables, self._broker.ask, self._answers, can_ask=self._can_ask)
        if self.settings.ask_early:
            EarlyQuestions(manager, variables, vars_prompts).ask(playbooks)
        executor = PlaybookExecutor(
            manager=manager,
            variables=variables,
            switches=self._switches,
            stepper=Stepper(self.settings.step, self._broker.ask, self._can_ask and not self.settings.no_prompt),
            vars_prompts=vars_prompts,
            tally=self._tally,
            debts=self._debts,
            hooks=self.hooks,
            emit=self._emit,
        )
        return executor.run(playbooks)

    def _ending(self, code: int, error: BaseException | None) -> RunFinished:
        tally = self._tally
        pending = {name: tuple(dict.fromkeys(hosts)) for name, hosts in tally.pending_handlers.items()}
        declined = {name: tuple(dict.fromkeys(hosts)) for name, hosts in tally.declined.items()}
        ending = partial(RunFinished, pending_handlers=pending, declined=declined)
        whole = partial(ending, recap=tally.recap(), custom_stats=to_plain(tally.custom))
        if error is None and not self._switches.stopping_now:
            return whole(int(code))
        if error is None or (self._switches.stopping and isinstance(error, _ENDED_BY_A_STOP)):
            return whole(int(ExitCode.INTERRUPTED), interrupted=True)
        if isinstance(error, CallboardError):
            # As in Ansible, an error in the playbook itself leaves no recap.
            return ending(int(error.exit_code), error=error.report())
        return whole(int(ExitCode.CRASH), error=describe_crash(error, self.settings.verbosity))

    def _obey_commands(self) -> None:
        while (command := self._commands.get()) is not None:
            try:
                self._obey(command)
            except Exception as error:  # Without this thread, nobody could stop the run.
                self._switches.crash(error)

    def _obey(self, command: Command) -> None:
        manager = self._manager
        match command:
            case commands.Answer() | commands.Decline() | commands.UsePrevious():
                self._broker.handle(command)
            case commands.SetPaused() | commands.SetForks() | commands.SetHold() | commands.Stop():
                self._switches.obey(command)
            case commands.UseSshAgent() if manager:
                manager.post(partial(manager.use_ssh_agent, command.path))
            case commands.CancelTask() if manager:
                manager.post(partial(manager.cancel, command.host))
            case commands.DropHost() if manager:
                manager.post(partial(manager.drop, command.host))
            case commands.ResolveHold() if manager:
                manager.post(partial(manager.holds.resolve, command))
            case commands.ResolveProposal() if manager:
                manager.post(partial(manager.confirmations.resolve, command))

    def _steered(self) -> None:
        self._inbox.put(lambda: None)
        # A gentle stop leaves the questions of running tasks open, so that those can finish.
        busy = self._manager is not None and self._manager.has_running_jobs
        if self._switches.stopping_now or (self._switches.stopping and not busy):
            self._own_work.cancel("The run was stopped.")
            threading.Thread(target=self._broker.close, name="stop", daemon=True).start()

    def _on_waiting(self, host: str, waiting: bool) -> None:
        if self._manager:
            self._manager.post(partial(self._manager.set_waiting, host, waiting))

    def _on_plugin(self, method: str, name: str, collections: tuple[str, ...], ref: PluginRef) -> None:
        if method == "get" and not self._finished.is_set():
            self._emit(PluginLoaded(ref.kind, ref.name, ref.path))


def _beginning(settings: Settings, extra_vars: tuple[str, ...], *, applies_plan: bool) -> RunStarted:
    return RunStarted(
        playbooks=settings.playbooks,
        folder=os.getcwd(),
        forks=settings.forks,
        check=settings.check,
        diff=settings.diff,
        verbosity=settings.verbosity,
        inventory=settings.inventory,
        limit=settings.limit or "",
        tags=() if settings.tags == ("all",) else settings.tags,
        skip_tags=settings.skip_tags,
        start_at_task=settings.start_at_task or "",
        confirm=settings.confirm,
        step=settings.step,
        applies_plan=applies_plan,
        extra_vars=extra_vars,
        options={name: getattr(settings, name) for name in _STORED_OPTIONS if name in settings.from_flags}
        | {name: None for name in _NAMED_OPTIONS if name in settings.from_flags},
    )


def _may_quote_vault(error: BaseException | None) -> bool:
    if isinstance(error, CallboardError) and vault_reads.is_in_vaulted_file(error.origin):
        return True
    return error is not None and vault_reads.happened()
