"""The run's process: serves any number of screens, and looks after the run while it has none."""

from __future__ import annotations

import os
import socket
import threading
import time
from collections.abc import Callable, Iterable

from ...core.commands import Decline, SetPaused, Stop, UseSshAgent
from ...core.errors import ExitCode
from ...core.events import RunStarted
from ...core.journal.format import encode_line
from ...core.run import Run
from ...core.runtime import display
from ...plugins.callback.printer import Part
from ..model.requests import FetchChanges, FetchShell, Inspect
from ..model.snapshot import take_snapshot
from . import protocol
from .served_run import Recorder, ServedRun
from .sockets import Listener
from .ssh_agent import AgentLink
from .viewer import Viewer

_GATHER_SECONDS = 0.04
_POLL_SECONDS = 1.0  # a signal that lands on another thread is only handled once the main one wakes
_PARTING_SECONDS = 5.0


class RunServer:
    def __init__(
        self,
        run: Run,
        record: Recorder,
        *,
        listener: Listener | None,
        terminate: Callable[[], None],
        unattended_limit: float,
        notice: str = "",
    ) -> None:
        """With no `listener`, there is only the first screen. `terminate` stops the run as a signal would."""
        self.last_words: list[Part] = []  # for each screen to print as it leaves
        self.crashed = False
        self._listener = listener
        self._terminate = terminate
        self._unattended_limit = unattended_limit if listener else 0.0
        self._notice = notice
        self._wanted = threading.Event()
        self._changed = threading.Condition()  # guards the board and all below
        self._served = ServedRun(run, record, self._wake)
        self._viewers: list[Viewer] = []
        self._agent = AgentLink()
        self._unattended_since: float | None = None
        self._is_ending = False
        self._is_closed = False

    def start(self, first: socket.socket) -> bool:
        """Start the run for this screen. Returns false if that has already gone."""
        viewer = Viewer(first, self._wake)
        if not self._admit(viewer):
            return False
        self._served.run.start()
        threading.Thread(target=self._listen_to, args=[viewer], name="screen", daemon=True).start()
        if self._listener:
            threading.Thread(target=self._accept, args=[self._listener], name="accept", daemon=True).start()
        return True

    def serve(self) -> None:
        """Until the run has finished, and its last screen has left or `end_soon` was called."""
        while True:
            self._wanted.wait(_POLL_SECONDS)
            self._wanted.clear()
            with self._changed:
                was_finished = self._served.run.wait(0) is not None  # even if a crash kept that from the board
                self.publish()
                if (was_finished or self._served.board.ended) and (self._is_ending or not self._viewers):
                    self._is_ending = True
                    return
                self._mind_unattended()
            time.sleep(_GATHER_SECONDS)

    def publish(self) -> None:
        with self._changed:
            messages = self._served.advance()
            if messages and self._viewers:
                line = encode_line(protocol.News(messages))
                for viewer in self._viewers:
                    viewer.send_news(line)
            for viewer in self._viewers:
                if viewer.missed_news and viewer.is_caught_up:
                    self._send_board(viewer)
            self._changed.notify_all()

    def end_soon(self) -> None:
        self._is_ending = True
        self._wake()

    def close(self) -> None:
        self._remove_files()
        with self._changed:
            self._is_closed = True
            viewers = list(self._viewers)
            for viewer in viewers:
                viewer.send(self._farewell(viewer.width))
            self._changed.notify_all()
        for viewer in viewers:
            viewer.flush(_PARTING_SECONDS)

    def _wake(self) -> None:
        if not self._wanted.is_set():
            self._wanted.set()

    def _accept(self, listener: Listener) -> None:
        def attend(viewer: Viewer) -> None:
            if self._admit(viewer):
                self._listen_to(viewer)

        while True:
            try:
                viewer = Viewer(listener.accept(), self._wake)
            except OSError:  # out of descriptors, for now
                time.sleep(_POLL_SECONDS)
                continue
            threading.Thread(target=attend, args=[viewer], name="screen", daemon=True).start()

    def _admit(self, viewer: Viewer) -> bool:
        hello = next(viewer.messages, None)
        with self._changed:
            if isinstance(hello, protocol.Hello) and not self._is_closed:
                self.publish()
                viewer.send(self._welcome())
                if hello.watching and hello.version == protocol.VERSION:
                    self._send_board(viewer)
                    viewer.ssh_agent = hello.ssh_agent
                    viewer.width = hello.width
                    self._viewers.append(viewer)
                    self._use_newest_agent()
                    return True
        viewer.close()
        return False

    def _welcome(self) -> protocol.Welcome:
        board, settings = self._served.board, self._served.run.settings
        ids = self._served.journal_ids or [self._listener.id if self._listener else ""]
        status = protocol.RunStatus(
            ids=tuple(ids),
            start=board.started or RunStarted(settings.playbooks, os.getcwd(), settings.forks, check=settings.check),
            paused=board.steering.paused,
            waiting=board.needs_an_answer,
            finished=board.ended,
        )
        return protocol.Welcome(protocol.VERSION, status, bool(self._listener), self._unattended_limit, self._notice)

    def _send_board(self, viewer: Viewer) -> None:
        viewer.missed_news = False
        viewer.send(protocol.WholeBoard(take_snapshot(self._served.board)))

    def _listen_to(self, viewer: Viewer) -> None:
        has_left = False
        try:
            for message in viewer.messages:
                if isinstance(message, protocol.Leave):
                    has_left = True
                    self._say_farewell(viewer, message)
                    break
                self._obey(viewer, message)
        finally:
            self._remove(viewer, lost=not has_left)

    def _obey(self, viewer: Viewer, message: protocol.ToRun) -> None:
        def answer(ask: protocol.Ask) -> None:
            viewer.send(protocol.Answered(ask.number, self._served.answer(ask.request)))

        match message:
            case protocol.Order():
                self._served.send(message.command)
            case protocol.Ask(request=Inspect() | FetchChanges() | FetchShell()):  # these may take long
                threading.Thread(target=answer, args=[message], name="inspect", daemon=True).start()
            case protocol.Ask():
                answer(message)
            case protocol.RunAgain():
                with self._changed:
                    if self._served.board.finished and not self._is_ending:  # another screen may have been first
                        self._served.run_again(message.hosts)
                        self.publish()
            case protocol.ApplyPlan():
                with self._changed:
                    if self._served.board.finished and self._served.board.is_dry_run and not self._is_ending:
                        self._served.apply_plan(message.hosts, unchecked_too=message.unchecked_too)
                        for each in self._viewers:
                            self._send_board(each)
            case protocol.RunCommand():
                with self._changed:
                    self.publish()  # the end of the last one
                    self._served.run_command(message.command, message.hosts)
            case protocol.CancelCommand():
                self._served.cancel_command()
            case protocol.Terminate():
                self._terminate()

    def _say_farewell(self, viewer: Viewer, leave: protocol.Leave) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._is_over or not leave.wait_for_end)
            if self._is_over and self._viewers == [viewer]:  # nothing is left once the last screen has returned
                self._is_ending = True
                self._remove_files()
            viewer.send(self._farewell(leave.width))
        viewer.flush(_PARTING_SECONDS)

    @property
    def _is_over(self) -> bool:
        return self._served.board.ended or self._is_closed

    def _farewell(self, width: int) -> protocol.Farewell:
        summary = self._served.summary
        transcript = _Transcript(width)
        exit_code = None
        if self._is_over:
            summary.show(transcript)
            exit_code = summary.end.exit_code if summary.end else ExitCode.INTERRUPTED
        for text, role in self.last_words:
            transcript.show(text, role, stderr=True)
        return protocol.Farewell(transcript.lines, ExitCode.CRASH if self.crashed else exit_code)

    def _remove(self, viewer: Viewer, *, lost: bool) -> None:
        with self._changed:
            self._viewers.remove(viewer)
            if self._viewers or not self._is_ending:  # otherwise the screen waits for this process to end
                viewer.close()
            self._use_newest_agent()
            if lost and not self._viewers and not self._served.board.ended:
                self._served.run.send(SetPaused(True))
                display.info("The run lost its screen, and was paused.")
            self._changed.notify_all()
        self._wake()

    def _mind_unattended(self) -> None:
        board, run = self._served.board, self._served.run
        if self._viewers or board.ended or not board.steering.paused:
            self._unattended_since = None
            return
        if self._unattended_since is None:
            self._unattended_since = time.monotonic()
        if time.monotonic() - self._unattended_since < self._unattended_limit:
            return
        if not board.steering.stopping:
            display.warn("The run was paused with nobody attached for longer than its limit, so it stops.")
            run.send(Stop())
        for question in board.questions:  # a gentle stop would wait for these
            run.send(Decline(question))

    def _use_newest_agent(self) -> None:
        agents = [viewer.ssh_agent for viewer in self._viewers if viewer.ssh_agent]
        if not agents or self._is_ending:
            return
        try:
            link = self._agent.point_at(agents[-1])
        except OSError:  # then new logins still get it
            link = agents[-1]
        if link != os.environ.get("SSH_AUTH_SOCK"):
            os.environ["SSH_AUTH_SOCK"] = link  # at once, since the first worker may be about to start
            self._served.run.send(UseSshAgent(link))

    def _remove_files(self) -> None:
        self._agent.remove()
        if self._listener:
            self._listener.remove()


class _Transcript:
    """A Printer whose lines a screen's process prints."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.lines: list[protocol.PrintedLine] = []

    def show(self, text: str, role: str = "", *, stderr: bool = False) -> None:
        self.show_parts([(text, role)], stderr=stderr)

    def show_parts(self, parts: Iterable[Part], *, stderr: bool = False) -> None:
        self.lines.append(protocol.PrintedLine(list(parts), stderr))
