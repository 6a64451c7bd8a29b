"""The keys that change a run. Each sends a command, or says why it cannot."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable

from textual.app import App, SuspendNotSupported

from ...core import commands
from ...core.errors import CallboardError
from ...core.events import HostHeld, RunFinished, SteeringChanged
from ...core.values.masking import MASK
from ..asking import held_host
from ..asking.confirmations import ApplyForm, ConfirmationForm, Detach, Proceed, RerunForm
from ..asking.editor import edit_file
from ..asking.form import CTRL_C, Choice
from ..asking.held_host import Editable, HeldHostForm
from ..model.monitor import Monitor
from ..model.queries import list_hosts
from ..model.records import FAILURES, Host, JobRecord
from ..model.source import place_of_error
from ..plurals import counted
from .dialogs.editing import LineDialog, YamlDialog
from .dialogs.form import FormDialog, StopDialog
from .dialogs.host import DialogHost
from .dialogs.next_run import NextRunDialog
from .panes import Panes
from .widgets.lines import some_of
from .widgets.pages import hold_of
from .widgets.painter import Painter

ONLY_A_REPLAY = "A replay cannot be steered."


class RefusedError(CallboardError):
    """The key does not apply now. The message goes to the key bar."""


class RunControls:
    def __init__(
        self,
        app: App[None],
        painter: Painter,
        monitor: Monitor,
        panes: Panes,
        dialogs: DialogHost,
        say: Callable[[str], None],
    ) -> None:
        self.leave_when_done = False
        self.is_detaching = False
        self._app = app
        self._painter = painter
        self._monitor = monitor
        self._panes = panes
        self._dialogs = dialogs
        self._say = say
        self._last_stop: commands.Command | None = None
        self._forks_asked: tuple[SteeringChanged | None, int] = (None, 0)
        self._drafts: dict[tuple[str, int, str], str] = {}

    def quit(self) -> Awaitable[None] | None:
        if self._monitor.steerable and self._last_stop is None:
            return self._offer_stop(leave=True)
        if self._monitor.steerable:
            self.leave_when_done = True
            self._say("Leaving when the run has stopped. Ctrl-C stops it now.")
        else:
            self._app.exit()
        return None

    def interrupt(self) -> Awaitable[None] | None:
        dialog = self._dialogs.current
        if self._is_watching_command:
            self._monitor.cancel_command()
            self._panes.show_view("hosts")  # so that a second Ctrl-C is for the run
            self._say("The command was cancelled.")
        elif not self._monitor.steerable or self._last_stop == commands.Stop(now=True):
            self._app.exit()
        elif isinstance(dialog, StopDialog):
            dialog.press(CTRL_C)
        elif self._last_stop:
            self._stop(commands.Stop(now=True))
        else:
            return self._offer_stop(leave=False)
        return None

    def pause(self) -> None:
        paused = not self._monitor.board.steering.paused
        self._send(commands.SetPaused(paused), "Paused. Running tasks go on to their end." if paused else "Resumed.")

    def hold(self) -> None:
        hold = not self._monitor.board.steering.hold
        when = "now" if hold else "no longer"
        self._send(commands.SetHold(hold), f"A host that fails will {when} wait for you.")

    def more_forks(self) -> None:
        self._change_forks(self._forks + 1)

    def fewer_forks(self) -> None:
        self._change_forks(self._forks - 1)

    def set_forks(self) -> Awaitable[None]:
        def change(text: str) -> None:
            if re.fullmatch(r"\s*0*[1-9][0-9]{0,5}\s*", text) and self._monitor.steerable:
                self._change_forks(int(text))
            elif text.strip():
                self._say("Forks must be a whole number, from 1.")

        self._need_run()
        return self._dialogs.open(LineDialog(self._painter, "forks", "", f"now {self._forks}", change))

    def cancel(self) -> Awaitable[None] | None:
        if self._is_watching_command:
            self._monitor.cancel_command()
            return None
        host = self._host()
        job = host.current
        if job is None:
            raise RefusedError(f"{host.name} is not running a task.")

        def send_unless_ended(command: commands.Command) -> None:
            if host.current is job:
                self._monitor.send(command)
            else:
                self._say("That task has ended meanwhile, so nothing was cancelled.")

        question = f"Cancel '{self._monitor.board.tasks[job.task_id].info.name}' on {host.name}?"
        form = ConfirmationForm(question, "The task fails there.", commands.CancelTask(host.name))
        return self._dialogs.open(FormDialog(self._painter, form, send_unless_ended))

    def drop(self) -> Awaitable[None]:
        host = self._host()
        if host.verdict in FAILURES and not host.current:
            raise RefusedError(f"{host.name} is already out of the run.")
        question = f"Drop {host.name} from the run?"
        consequence = "Its task is cancelled, and it counts as unreachable."
        form = ConfirmationForm(question, consequence, commands.DropHost(host.name))
        return self._dialogs.open(FormDialog(self._painter, form, self._monitor.send))

    def rerun(self) -> Awaitable[None]:
        def start(_: commands.Command) -> None:
            self._monitor.run_again(hosts)

        end = self._end()
        hosts, chosen_by = self._hosts_to_rerun()
        owed = [name for name, creditors in end.pending_handlers.items() if set(hosts).intersection(creditors)]
        form = RerunForm(hosts, chosen_by, some_of(owed, 5))
        return self._dialogs.open(NextRunDialog(self._painter, self._monitor, form, hosts, start))

    def apply(self) -> Awaitable[None]:
        def start(command: commands.Command) -> None:
            self._monitor.apply_plan(marked or None, unchecked_too=command == Proceed(unchecked_too=True))

        board = self._monitor.board
        if not board.is_dry_run:
            raise RefusedError("Only a run with --check has a plan to apply.")
        if not board.ended:
            raise RefusedError("The plan is not complete yet.")
        self._end()
        marked = [name for name in board.hosts if name in self._panes.marked]
        hosts = marked or list(board.hosts)
        if not hosts:
            raise RefusedError("The dry run reached no host, so there is no plan.")
        unfinished = sum(board.hosts[name].is_unfinished for name in hosts)
        chosen_by = "those that are marked" if marked else ""
        form = ApplyForm(hosts, chosen_by, unfinished=unfinished, has_unchecked=board.has_unchecked)
        return self._dialogs.open(NextRunDialog(self._painter, self._monitor, form, hosts, start))

    def start_over(self) -> None:
        """Another run has begun."""
        self._last_stop = None
        self._drafts.clear()

    def retry(self) -> None:
        self._resolve([self._held_host()], held_host.RETRY)

    def skip(self) -> None:
        self._resolve([self._held_host()], held_host.SKIP)

    def fail(self) -> None:
        self._resolve([self._held_host()], held_host.FAIL)

    def retry_all(self) -> None:
        self._resolve(self._held_hosts(), held_host.RETRY)

    def skip_all(self) -> None:
        self._resolve(self._held_hosts(), held_host.SKIP)

    def fail_all(self) -> None:
        self._resolve(self._held_hosts(), held_host.FAIL)

    def edit_arguments(self) -> Awaitable[None]:
        return self._edit("arguments")

    def edit_variables(self) -> Awaitable[None]:
        return self._edit("variables")

    def edit_task(self) -> None:
        job = self._shown_job
        task = self._monitor.board.tasks[job.task_id].info if job else None
        if task is None or not task.path:
            raise RefusedError("Select a task that is written in a file.")
        self._open_editor(task.path, task.line)

    def edit_culprit(self) -> None:
        place = place_of_error(self._shown_error())
        if place is None:
            raise RefusedError("No error here names a file.")
        self._open_editor(*place)

    def _hosts_to_rerun(self) -> tuple[list[str], str]:
        """And what chose them."""
        board, fleet = self._monitor.board, self._panes.fleet or self._panes.hosts
        if self._panes.marked:
            return [name for name in board.hosts if name in self._panes.marked], "those that are marked"
        shown = list_hosts(board, self._monitor.now, fleet.query_text)
        among = f" and match /{fleet.query_text}" if fleet.query_text else ""
        if failed := [host.name for host in shown if host.verdict in FAILURES]:
            return failed, f"those that failed{among}"
        if unfinished := [host.name for host in shown if host.is_unfinished]:
            return unfinished, f"those that did not finish{among}"
        which = "that the filter shows " if fleet.query_text else ""
        raise RefusedError(f"No host {which}has failed. Space marks others.")

    @property
    def _is_watching_command(self) -> bool:
        return self._panes.view == "command" and self._monitor.board.has_command_running

    @property
    def _shown_job(self) -> JobRecord | None:
        return self._panes.detail.job if self._panes.has_detail else None

    def _shown_error(self) -> str:
        job = self._shown_job
        if job is None:
            return ""
        ending = self._monitor.fetch(job.handle) or self._monitor.board.hosts[job.host].held
        return ending.error if ending else ""

    def _open_editor(self, path: str, line: int) -> None:
        try:
            with self._app.suspend():
                problem = edit_file(path, line)
        except SuspendNotSupported:
            problem = "An editor needs a terminal."
        self._monitor.forget_replies()
        if not problem and self._monitor.steerable and self._monitor.board.held_hosts:
            self._say(f"{held_host.RETRY.shown} retries with the file as it is now.")
        else:
            self._say(problem)

    def _edit(self, what: Editable) -> Awaitable[None]:
        form = self._held_host()
        task_id = form.held.task_id
        peers = [peer for peer in self._held_hosts() if peer.held.task_id == task_id]

        def retry(edited: str, for_all: bool) -> None:
            for each in peers if for_all else [form]:
                # Kept, so that YAML which is refused, or does not help, need not be typed again.
                self._drafts[each.held.host, task_id, what] = edited
                each.edits[what] = edited
                self._choose(each, held_host.RETRY)
            self._monitor.forget_replies()

        original = self._arguments(form.held) if what == "arguments" else ""
        text = self._drafts.get((form.held.host, task_id, what), original)
        return self._dialogs.open(YamlDialog(self._painter, form.edit_title(what), text, len(peers) - 1, retry))

    def _arguments(self, held: HostHeld) -> str:
        """Stars must not be taken for the value, and be sent to the host."""
        if MASK not in held.arguments:
            return held.arguments
        job = self._monitor.board.hosts[held.host].current
        revealed = hold_of(self._monitor, job) if job else None
        if revealed is None or revealed is held:
            raise RefusedError("The arguments hold a secret. Press u to show it, and then a.")
        return revealed.arguments

    def _resolve(self, forms: list[HeldHostForm], choice: Choice) -> None:
        for form in forms:
            self._choose(form, choice)
        self._panes.hosts.pin(None)
        self._panes.jobs.pin(None)

    def _choose(self, form: HeldHostForm, choice: Choice) -> None:
        for command in form.press(choice.keys[0]) or ():
            self._monitor.send(command)

    def _offer_stop(self, leave: bool) -> Awaitable[None]:
        def stop(command: commands.Command) -> None:
            if isinstance(command, Detach):
                self.is_detaching = True
                self._app.exit()
            else:
                self.leave_when_done |= leave
                self._stop(command)

        return self._dialogs.open(StopDialog(self._painter, self._monitor, stop, leaving=leave))

    def _stop(self, command: commands.Command) -> None:
        self._last_stop = command
        self._monitor.send(command)

    @property
    def _forks(self) -> int:
        """Quick presses add up, though the run has not yet confirmed the first."""
        steering = self._monitor.board.steering
        asked_under, asked_for = self._forks_asked
        return asked_for if asked_under is steering else steering.forks

    def _change_forks(self, forks: int) -> None:
        forks = max(1, forks)
        self._send(commands.SetForks(forks), f"Up to {counted(forks, 'host')} at a time.")
        self._forks_asked = (self._monitor.board.steering, forks)

    def _send(self, command: commands.Command, words: str) -> None:
        self._need_run()
        self._monitor.send(command)
        self._say(words)

    def _end(self) -> RunFinished:
        end = self._monitor.board.finished
        if not self._monitor.is_live or end is None:
            raise RefusedError("The run's process has ended." if self._monitor.is_live else ONLY_A_REPLAY)
        return end

    def _need_run(self) -> None:
        if not self._monitor.steerable:
            raise RefusedError("The run has ended." if self._monitor.is_live else ONLY_A_REPLAY)

    def _host(self) -> Host:
        self._need_run()
        if self._panes.host is None:
            raise RefusedError("Select a host first: h shows them.")
        return self._panes.host

    def _held_hosts(self) -> list[HeldHostForm]:
        self._need_run()
        board = self._monitor.board
        if not board.held_hosts:
            hint = "" if board.steering.hold else " H makes hosts that fail wait for you."
            raise RefusedError(f"No host is held.{hint}")
        return [self._form_for(host.held) for host in board.held_hosts if host.held]

    def _held_host(self) -> HeldHostForm:
        self._held_hosts()
        host = self._host()
        if host.held is None:
            raise RefusedError(f"{host.name} is not held. n goes to one that is.")
        return self._form_for(host.held)

    def _form_for(self, held: HostHeld) -> HeldHostForm:
        task = self._monitor.board.tasks.get(held.task_id)
        return HeldHostForm(held, task.info.name if task else "")
