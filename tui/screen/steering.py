"""The keys that change a run. Each sends a command, or says why it cannot."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from typing import Literal

from textual.app import App, SuspendNotSupported

from ...core import commands
from ...core.errors import CallboardError
from ..model.monitor import LiveMonitor, Monitor
from ..model.records import FAILURES, Host
from .dialogs.choices import ConfirmDialog, StopDialog
from .dialogs.host import DialogHost
from .panes import Panes
from .widgets.lines import counted
from .widgets.painter import Painter

Decision = Literal["retry", "skip", "fail"]
_ORIGIN = re.compile(r"^Origin: (/.+?)(?::(\d+))?(?::\d+)?$", re.MULTILINE)


class RefusedError(CallboardError):
    """The key does not apply now. The message goes to the key bar."""


class Steering:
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
        self._app = app
        self._painter = painter
        self._monitor = monitor
        self._panes = panes
        self._dialogs = dialogs
        self._say = say
        self._stops_sent = 0
        self._forks_asked: tuple[object, int] = (None, 0)
        self._drafts: dict[tuple[str, int, str], str] = {}

    def quit(self) -> Awaitable[None] | None:
        if self._monitor.steerable and not self._stops_sent:
            return self._offer_stop(leave=True)
        if self._monitor.steerable:
            self.leave_when_done = True
            self._say("Leaving when the run has stopped. Ctrl-C stops it now.")
        else:
            self._app.exit()
        return None

    def interrupt(self) -> Awaitable[None] | None:
        offer = self._dialogs.current if isinstance(self._dialogs.current, StopDialog) else None
        if not self._monitor.steerable or self._stops_sent > 1:
            self._app.exit()
        elif offer or self._stops_sent:
            if offer:
                offer.action_confirm()
            self._stops_sent = 2
            self._monitor.send(commands.Stop(now=True))
        else:
            return self._offer_stop(leave=False)
        return None

    def pause(self) -> None:
        paused = not self._monitor.board.steering.paused
        self._send(commands.SetPaused(paused), "Paused. Running tasks go on to their end." if paused else "Resumed.")

    def hold(self) -> None:
        hold = not self._monitor.board.steering.hold
        self._send(commands.SetHold(hold), f"A host that fails will {'now' if hold else 'no longer'} wait for you.")

    def more_forks(self) -> None:
        self._change_forks(self._forks + 1)

    def fewer_forks(self) -> None:
        self._change_forks(self._forks - 1)

    def set_forks(self) -> Awaitable[None]:
        from .dialogs.editing import LineDialog

        def change(text: str) -> None:
            if re.fullmatch(r"\s*0*[1-9][0-9]{0,5}\s*", text) and self._monitor.steerable:
                self._change_forks(int(text))
            elif text.strip():
                self._say("Forks must be a whole number, from 1.")

        self._need_run()
        return self._dialogs.open(LineDialog(self._painter, "forks", "", f"now {self._forks}", change))

    def cancel(self) -> Awaitable[None]:
        host = self._host()
        if (step := host.current) is None:
            raise RefusedError(f"{host.name} is not running a task.")

        def cancel() -> None:
            if host.current is step:
                self._monitor.send(commands.CancelTask(host.name))
            else:
                self._say("That task has ended meanwhile, so nothing was cancelled.")

        question = f"Cancel '{self._monitor.board.tasks[step.task_id].info.name}' on {host.name}?"
        return self._dialogs.open(ConfirmDialog(self._painter, question, "The task fails there.", cancel))

    def drop(self) -> Awaitable[None]:
        host = self._host()
        if host.verdict in FAILURES and not host.current:
            raise RefusedError(f"{host.name} is already out of the run.")
        question = f"Drop {host.name} from the run?"
        consequence = "Its task is cancelled, and it counts as unreachable."
        command = commands.DropHost(host.name)
        return self._dialogs.open(
            ConfirmDialog(self._painter, question, consequence, lambda: self._monitor.send(command))
        )

    def retry(self) -> None:
        monitor = self._monitor
        if not (isinstance(monitor, LiveMonitor) and monitor.board.ended):
            self._resolve([self._held_host()], "retry")
        elif failed := monitor.board.failed_hosts:
            monitor.run_again()
            self._stops_sent = 0
            self._drafts.clear()
            self._panes.start_over()
            self._say(f"Running again on {counted(len(failed), 'host')}.")
        else:
            raise RefusedError("No host failed, so there is nothing to run again.")

    def skip(self) -> None:
        self._resolve([self._held_host()], "skip")

    def fail(self) -> None:
        self._resolve([self._held_host()], "fail")

    def retry_all(self) -> None:
        self._resolve(self._held_hosts(), "retry")

    def skip_all(self) -> None:
        self._resolve(self._held_hosts(), "skip")

    def fail_all(self) -> None:
        self._resolve(self._held_hosts(), "fail")

    def edit_arguments(self) -> Awaitable[None]:
        host = self._held_host()
        return self._edit(host, "arguments", host.held.arguments if host.held else "")

    def edit_variables(self) -> Awaitable[None]:
        return self._edit(self._held_host(), "variables", "")

    def edit_task(self) -> None:
        step = self._panes.detail.job if self._panes.has_detail else None
        task = self._monitor.board.tasks[step.task_id].info if step else None
        if task is None or not task.path:
            raise RefusedError("Select a task that is written in a file.")
        self._open_editor(task.path, task.line)

    def edit_culprit(self) -> None:
        step = self._panes.detail.job if self._panes.has_detail else None
        ending = step and (self._monitor.fetch(step.handle) or self._monitor.board.hosts[step.host].held)
        if not (places := _ORIGIN.findall(ending.error if ending else "")):
            raise RefusedError("No error here names a file.")
        self._open_editor(places[-1][0], int(places[-1][1] or 1))

    def _open_editor(self, path: str, line: int) -> None:
        from .editor import edit_file

        try:
            with self._app.suspend():
                problem = edit_file(path, line)
        except SuspendNotSupported:
            problem = "An editor needs a terminal."
        self._panes.detail.reread()
        held = self._monitor.steerable and self._monitor.board.held_hosts
        self._say(problem or ("r retries with the file as it is now." if held else ""))

    def _edit(self, host: Host, what: Literal["arguments", "variables"], text: str) -> Awaitable[None]:
        from .dialogs.editing import YamlDialog

        task_id = host.held.task_id if host.held else 0
        peers = [peer for peer in self._held_hosts() if peer.held and peer.held.task_id == task_id]

        def retry(edited: str, for_all: bool) -> None:
            for each in peers if for_all else [host]:
                # Kept, so that YAML which is refused, or does not help, need not be typed again.
                self._drafts[each.name, task_id, what] = edited
                self._monitor.send(commands.ResolveHold(each.name, "retry", **{what: edited}))
            if self._monitor.variable_queries:
                self._monitor.variable_queries.forget()

        text = self._drafts.get((host.name, task_id, what), text)
        title = f"{what.capitalize()} for {host.name}"
        return self._dialogs.open(YamlDialog(self._painter, title, text, len(peers) - 1, retry))

    def _resolve(self, hosts: list[Host], decision: Decision) -> None:
        for host in hosts:
            self._monitor.send(commands.ResolveHold(host.name, decision))
        self._panes.hosts.pin(None)
        self._panes.jobs.pin(None)

    def _offer_stop(self, leave: bool) -> Awaitable[None]:
        def stop_gently() -> None:
            self._stops_sent, self.leave_when_done = 1, self.leave_when_done or leave
            self._monitor.send(commands.Stop())

        return self._dialogs.open(StopDialog(self._painter, self._monitor, stop_gently))

    @property
    def _forks(self) -> int:
        """Quick presses add up, though the run has not yet confirmed the first."""
        steering = self._monitor.board.steering
        return self._forks_asked[1] if self._forks_asked[0] is steering else steering.forks

    def _change_forks(self, forks: int) -> None:
        forks = max(1, forks)
        self._send(commands.SetForks(forks), f"Up to {counted(forks, 'host')} at a time.")
        self._forks_asked = (self._monitor.board.steering, forks)

    def _send(self, command: commands.Command, words: str) -> None:
        self._need_run()
        self._monitor.send(command)
        self._say(words)

    def _need_run(self) -> None:
        if not self._monitor.steerable:
            raise RefusedError("The run has ended." if self._monitor.run else "A replay cannot be steered.")

    def _host(self) -> Host:
        self._need_run()
        if self._panes.host is None:
            raise RefusedError("Select a host first: h shows them.")
        return self._panes.host

    def _held_hosts(self) -> list[Host]:
        self._need_run()
        if not (hosts := self._monitor.board.held_hosts):
            hint = "" if self._monitor.board.steering.hold else " H makes hosts that fail wait for you."
            raise RefusedError(f"No host is held.{hint}")
        return hosts

    def _held_host(self) -> Host:
        self._held_hosts()
        if not (host := self._host()).held:
            raise RefusedError(f"{host.name} is not held. n goes to one that is.")
        return host
