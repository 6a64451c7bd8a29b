"""The screen's process: the command that starts a run on a terminal, and `callboard attach`."""

from __future__ import annotations

import os
import signal
import socket
import sys
import threading
from collections.abc import Callable

from ...core.errors import CallboardError, ExitCode
from ...core.events import RunFinished
from ...core.journal.directory import is_named
from ...core.settings import Settings
from ...core.settings.load import load_settings
from ...core.values.crash import describe_crash
from ...plugins.callback.console import STDERR, Console
from ..attach.client import LiveMonitor
from ..attach.sockets import Listener, LiveRun, connect, live_runs
from ..plurals import in_words
from .arguments import Arguments
from .exits import exit_code_of, exit_with
from .presentation import has_screen
from .supervisor import STOP_SECONDS, Supervisor

# For a screen that hangs: mouse, focus, paste and key reports off, the cursor and the shell's screen back.
_LEAVE_SCREEN = b"\x1b[?1000;1003;1004;1006;1015;2004l\x1b[<u\x1b[?1049l\x1b[?7;25h"

Serve = Callable[[socket.socket, Listener | None], int]


def start_and_watch(settings: Settings, serve: Serve, *, exit_when_done: bool) -> RunFinished:
    """`serve` runs in a new process. This one, which the shell waits for, becomes its first screen."""
    listener, ours, theirs = _first_connection()
    sys.stdout.flush()
    sys.stderr.flush()
    pid = os.fork()
    if pid == 0:
        ours.close()
        for inherited in (theirs, *([listener.socket] if listener else [])):
            os.register_at_fork(after_in_child=inherited.close)  # a screen must see this process end
        code = exit_code_of(lambda: serve(theirs, listener))
        if listener:
            listener.remove()
        exit_with(code)
    theirs.close()
    if listener:
        listener.socket.close()
    watcher = Watcher(ours, settings, run_process=pid)
    end = watcher.watch(exit_when_done=exit_when_done)
    if listener and watcher.has_run_died:
        listener.remove()
    return end


def attach(arguments: Arguments) -> int:
    run = find_live_run(arguments.get("run"))
    if not has_screen():
        raise CallboardError("`callboard attach` needs a terminal.", hint="`callboard replay` prints a run so far.")
    try:
        connection = connect(run.socket_name)
    except OSError:
        raise CallboardError("That run has just ended.", hint="`callboard replay` opens it.") from None
    watcher = Watcher(connection, load_settings({}))
    return watcher.watch(exit_when_done=arguments.get("exit_when_done", False)).exit_code


def find_live_run(name: str | None) -> LiveRun:
    if name is None:
        found = [run for run in live_runs() if run.status.start.folder == os.getcwd()]
        found = [run for run in found if not run.status.finished] or found
        which = f"in {os.getcwd()}"
    else:
        found = [run for run in live_runs() if any(is_named(run_id, name) for run_id in run.status.ids)]
        which = f"by the name '{name}'"
    if not found:
        hint = "Only a run that began on the screen can be attached to. `callboard runs` lists all."
        raise CallboardError(f"No run is going on {which}.", hint=hint)
    if len(found) > 1:
        ids = ", ".join(run.status.ids[-1] for run in found)
        raise CallboardError(f"{len(found)} runs are going on {which}: {ids}.", hint="Name one.")
    return found[0]


class Watcher:
    def __init__(self, connection: socket.socket, settings: Settings, run_process: int | None = None) -> None:
        self.has_run_died = False
        self._settings = settings
        self._run_process = run_process
        self._console = Console(settings)
        self._monitor = LiveMonitor(connection)
        self._leaving = threading.Event()
        self._monitor.on_farewell = self._leaving.set
        self._supervisor = Supervisor(self._stop, self._last_words, on_hang_up=self._hang_up)
        self._has_board = False
        self._is_terminal_lost = False

    def watch(self, *, exit_when_done: bool) -> RunFinished:
        self._supervisor.start()
        from ..screen.app import CallboardApp  # meanwhile the run starts, or a password script has the terminal

        self._has_board = self._monitor.wait_for_board()
        if not self._has_board:
            return RunFinished(self._code_of_false_start())
        try:
            app = CallboardApp(self._monitor, self._leaving, exit_when_done=exit_when_done)
            app.show()
        except Exception as error:
            if os.isatty(1):  # otherwise the terminal was lost, which is no fault of the screen's
                return self._on_crash(error)
        if self._is_terminal_lost or not os.isatty(1):
            self._monitor.hang_up()
            return self._monitor.board.finished or RunFinished(ExitCode.DETACHED)
        return self._leave(detaching=app.is_detaching)

    def _leave(self, *, detaching: bool) -> RunFinished:
        monitor, console = self._monitor, self._console
        is_stopping = not (detaching or monitor.board.ended)
        if is_stopping:
            self._supervisor.stop()
        console.measure()
        farewell = monitor.leave(console.width, wait_for_end=is_stopping)
        monitor.drain()
        if farewell is None:
            self.has_run_died = True
            if monitor.board.finished is None:
                self._say("[ERROR]: The run's process ended before the run did. `callboard replay` opens it.", "error")
            return monitor.board.finished or RunFinished(ExitCode.CRASH)
        for line in farewell.lines:
            console.show_parts(line.parts, stderr=line.stderr)
        console.flush()
        if farewell.exit_code is None:
            self._say_how_to_attach(paused=monitor.board.steering.paused)
            return RunFinished(ExitCode.DETACHED)
        finished = monitor.board.finished
        return finished if finished and finished.exit_code == farewell.exit_code else RunFinished(farewell.exit_code)

    def _on_crash(self, error: Exception) -> RunFinished:
        self._monitor.hang_up()
        self._say(f"[ERROR]: {describe_crash(error, self._settings.verbosity, 'The screen')}", "error")
        if not self._monitor.board.ended and self._monitor.can_detach:
            self._say_how_to_attach(paused=True)
        return RunFinished(ExitCode.CRASH)

    def _say_how_to_attach(self, *, paused: bool) -> None:
        state = "goes on"
        if paused:
            state = f"is paused, and stops after {in_words(self._monitor.unattended_limit)} with nobody attached"
        self._say(f"The run {state}. To come back to it: callboard attach {self._monitor.run_id}", "")

    def _code_of_false_start(self) -> int:
        """The run's process still had the terminal, and has said why it ended."""
        if self._run_process is None:
            raise CallboardError("That run has just ended.", hint="`callboard replay` opens it.")
        self.has_run_died = True
        pid, self._run_process = self._run_process, None
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        return code if code > 0 else ExitCode.INTERRUPTED

    def _stop(self) -> None:
        self._monitor.terminate()
        if self._run_process and not self._has_board:  # it is not listening yet
            os.kill(self._run_process, signal.SIGTERM)
        self._leaving.set()

    def _hang_up(self) -> None:
        self._is_terminal_lost = True
        self._monitor.hang_up()
        self._leaving.set()

    def _last_words(self) -> None:
        self._console.write(_LEAVE_SCREEN, STDERR)
        self._say(f"[ERROR]: The run did not stop within {STOP_SECONDS} seconds.", "error")

    def _say(self, text: str, role: str) -> None:
        self._console.show(text, role, stderr=True)
        self._console.flush()


def _first_connection() -> tuple[Listener | None, socket.socket, socket.socket]:
    try:
        listener = Listener()
        ours = connect(listener.name)
        return listener, ours, listener.accept()
    except OSError as error:
        warning = f"[WARNING]: The run can have no socket ({error.strerror}), so it cannot outlive this screen.\n"
        os.write(STDERR, warning.encode())
        return None, *socket.socketpair()
