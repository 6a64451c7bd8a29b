"""The run's process: a run and its reruns, with their front end, journals and log file."""

from __future__ import annotations

import os
import socket
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...core.commands import Stop
from ...core.errors import ExitCode
from ...core.events import Event, Level, Log, RunFinished, SteeringChanged
from ...core.executor.nursery import Nursery
from ...core.journal import JournalWriter
from ...core.run import Run
from ...core.runtime import display
from ...core.runtime.terminal import leave_terminal
from ...core.settings import Settings
from ...core.values.crash import describe_crash
from ...core.withholding import for_storage
from ...plugins.ansible.callbacks.hooks import CallbackHooks
from ...plugins.callback.ad_hoc import AdHocOutput, ResultTree
from ...plugins.callback.console import Console
from ...plugins.callback.default import DefaultOutput
from ...plugins.callback.json_lines import JsonLinesOutput
from ...plugins.callback.log_file import LogFile
from ...plugins.callback.printer import Printer
from ...plugins.callback.recap import show_recap
from ..terminal.asker import TerminalAsker
from .presentation import Presentation, can_use_terminal
from .supervisor import STOP_SECONDS, Supervisor

if TYPE_CHECKING:
    from ..attach.server import RunServer
    from ..attach.sockets import Listener

_POLL_SECONDS = 1.0  # a signal that lands on another thread is only handled once the main one wakes


class Invocation:
    def __init__(self, settings: Settings, presentation: Presentation, nursery: Nursery) -> None:
        self._settings = settings
        self._presentation = presentation
        self._console = Console(settings)
        self._on_terminal = can_use_terminal()
        self._run = Run(settings, nursery, can_ask=self._on_terminal and not settings.no_prompt)
        self._supervisor = Supervisor(self._stop, self._last_words)
        self._end: RunFinished | None = None
        self._winding_down = False
        self._crashed = False
        self._warned: set[str] = set()
        self._closers: list[Callable[[], None]] = []
        self._server: RunServer | None = None

    def run_as_text(self) -> RunFinished:
        run = self._run
        console = self._console
        if self._presentation.front_end == "json":
            output: Callable[[Event], None] = JsonLinesOutput(console)
        else:
            output = _text_output(self._settings, console)
        console.on_stdout_lost = self._supervisor.stop
        self._record(run, output)
        if self._on_terminal:
            self._ask_on_terminal(run)
        self._supervisor.start()
        run.start()
        self._wait()
        console.flush()
        error = console.stdout_error
        if error and self._end and self._end.interrupted:
            self._warn(f"Standard output cannot be written ({error.strerror}), so the run was stopped.")
            show_recap(console, self._end.recap or {}, stderr=True)
        return self._ending()

    def serve_screens(self, first_screen: socket.socket, listener: Listener | None) -> RunFinished:
        from ..attach.server import RunServer

        self._run.unlock()
        leave_terminal()
        server = self._server = RunServer(
            self._run,
            self._record,
            listener=listener,
            terminate=self._supervisor.stop,
            unattended_limit=self._presentation.unattended_limit,
            notice=self._presentation.notice,
        )
        self._closers.insert(0, server.close)
        self._supervisor.start()
        if server.start(first_screen):
            try:
                server.serve()
            except Exception as error:
                self._on_crash(error, "The board")
            self._wait()
        return self._ending()

    def close(self) -> None:
        for close in self._closers:
            close()
        self._run.close()
        self._console.flush()

    def _ending(self) -> RunFinished:
        """How the last run ended."""
        if self._crashed:
            return RunFinished(ExitCode.CRASH)
        return self._end or RunFinished(ExitCode.INTERRUPTED)

    def _ask_on_terminal(self, run: Run) -> None:
        asker = TerminalAsker(run.send, self._console.held, run.settings)
        self._subscribe(run, asker, "The prompt")
        self._closers.insert(0, asker.close)
        if run.settings.drop_in:  # a program's SIGINT means "stop"
            return

        def offer_stop() -> bool:
            if asker.is_offering_stop or self._winding_down:
                return False
            asker.offer_stop()
            return True

        self._supervisor.offer_stop = offer_stop

    def _record(self, run: Run, output: Callable[[Event], None] | None = None) -> JournalWriter | None:
        """Attach all that a run leaves behind, and its `output`. It is called for each rerun too."""
        self._run = run
        self._end = None
        journal = None
        if self._presentation.journal:
            journal = JournalWriter(run.settings.playbooks, os.getcwd(), self._warn)
            run.subscribe(self._expendable(journal, "The journal"))
            self._closers.append(journal.close)
        if run.settings.log_path:
            log = LogFile(run.settings.log_path, self._warn)
            logged = _text_output(run.settings, log)
            run.subscribe(self._expendable(lambda event: logged(for_storage(event)), "The log file"))
            self._closers.append(log.close)
        if run.settings.ad_hoc and run.settings.ad_hoc.tree:
            run.subscribe(ResultTree(run.settings, run.settings.ad_hoc.tree, self._warn))
        run.subscribe(self._watch)
        console = self._console if self._presentation.front_end == "plain" else None
        run.hooks = callbacks = CallbackHooks(lambda: run.send(Stop(now=True)), output, console)
        self._subscribe(run, callbacks, "The output")
        return journal

    def _subscribe(self, run: Run, listener: Callable[[Event], None], name: str) -> None:
        """The run would only put a listener's crash in its last event, which this listener may be the one to show."""

        def guarded(event: Event) -> None:
            try:
                listener(event)
            except Exception as error:
                self._on_crash(error, name)

        run.subscribe(guarded)

    def _expendable(self, listener: Callable[[Event], None], name: str) -> Callable[[Event], None]:
        """A record of the run is never worth the run."""

        def guarded(event: Event) -> None:
            try:
                listener(event)
            except Exception as error:
                self._warn(f"{name} lacks an event that could not be written: {type(error).__name__}.")

        return guarded

    def _watch(self, event: Event) -> None:
        if type(event) is RunFinished:
            self._end = event
            self._winding_down = True
        elif type(event) is SteeringChanged:
            self._winding_down = event.stopping

    def _wait(self) -> None:
        while self._run.wait(_POLL_SECONDS) is None:
            pass

    def _stop(self) -> None:
        self._run.send(Stop(now=True))
        if self._server:
            self._server.end_soon()

    def _on_crash(self, error: Exception, what: str) -> None:
        if not self._crashed:
            self._crashed = True
            if self._server:
                self._server.crashed = True
            self._say(f"[ERROR]: {describe_crash(error, self._settings.verbosity, what)}", "error")
            self._supervisor.stop()

    def _warn(self, text: str) -> None:
        if text in self._warned:
            return
        self._warned.add(text)
        self._say(f"[WARNING]: {text}", "warn")
        if self._server and self._end is None:  # for the log view; on a thread, since we may be in a listener
            threading.Thread(target=display.sink, args=[Log(Level.WARNING, text)], daemon=True).start()

    def _say(self, text: str, role: str) -> None:
        if self._server:
            self._server.last_words.append((text, role))
        else:
            self._console.show(text, role, stderr=True)

    def _last_words(self) -> None:
        self._say(f"[ERROR]: The run did not stop within {STOP_SECONDS} seconds.", "error")
        self.close()


def _text_output(settings: Settings, printer: Printer) -> Callable[[Event], None]:
    task = settings.ad_hoc
    if task and (task.one_line or not settings.ad_hoc_callbacks or settings.stdout_callback == "default"):
        return AdHocOutput(settings, printer)
    return DefaultOutput(settings, printer)
