"""Keeps what the run is waiting to be told, and asks for one thing at a time, on a thread of its own."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from ...core import events
from ...core.commands import Answer, Command, Decline, ResolveHold, ResolveProposal, Stop, UsePrevious
from ...core.events import ChangeProposed, Event, HostHeld, QuestionAsked, TaskInfo
from ...core.questions import QuestionKind
from ...core.runtime import display
from ...core.settings import Settings
from ..asking.held_host import HeldHostForm
from ..asking.host_keys import host_keys_among
from ..asking.proposal import ProposalForm
from .tty import Superseded, Tty

# sudo takes a few seconds to reject a password, and an impatient operator is typing it again by then.
_ECHO_OFF_SECONDS = 5.0
_CLOSE_SECONDS = 5.0


class _StopOffer:
    pass


_Request = QuestionAsked | HostHeld | ChangeProposed | _StopOffer
_RequestId = tuple[type, int | str]
_STOP_OFFER: _RequestId = (_StopOffer, 0)


class TerminalAsker:
    """A listener. `hold_output` is entered around each question, to keep other output off the terminal."""

    def __init__(
        self,
        send: Callable[[Command], None],
        hold_output: Callable[[], AbstractContextManager[object]],
        settings: Settings,
    ) -> None:
        self._send_to_run = send
        self._hold_output = hold_output
        self._settings = settings
        self._changed = threading.Condition()
        self._pending: dict[_RequestId, _Request] = {}
        self._answered: set[int] = set()
        self._tasks: dict[int, TaskInfo] = {}
        self._tty: Tty | None = None
        self._thread: threading.Thread | None = None
        self._closed = False

    def __call__(self, event: Event) -> None:
        match event:
            case events.TaskStarted():
                self._tasks[event.task.id] = event.task
            case QuestionAsked():
                self._add((QuestionAsked, event.id), event)
            case HostHeld():
                self._add((HostHeld, event.host), event)
            case ChangeProposed():
                self._add((ChangeProposed, event.id), event)
            case events.QuestionClosed():
                self._remove((QuestionAsked, event.id))
            case events.HostReleased():
                self._remove((HostHeld, event.host))
            case events.ProposalClosed():
                self._remove((ChangeProposed, event.id))
            case events.RunFinished():
                self._end()

    @property
    def is_offering_stop(self) -> bool:
        return _STOP_OFFER in self._pending

    def offer_stop(self) -> None:
        self._add(_STOP_OFFER, _StopOffer())

    def close(self) -> None:
        self._end()
        if self._thread and self._tty:
            self._thread.join(_CLOSE_SECONDS)
            self._tty.close(in_use=self._thread.is_alive())

    def _end(self) -> None:
        with self._changed:
            self._closed = True
            self._pending.clear()
            self._changed.notify()

    def _add(self, request_id: _RequestId, request: _Request) -> None:
        with self._changed:
            if self._closed or (isinstance(request, QuestionAsked) and request.id in self._answered):
                return
            self._pending[request_id] = request
            if self._tty is None:
                self._tty = Tty(bare=self._settings.drop_in)
                self._thread = threading.Thread(target=self._serve, args=[self._tty], name="asker", daemon=True)
                self._thread.start()
            self._changed.notify()

    def _remove(self, request_id: _RequestId) -> None:
        with self._changed:
            self._pending.pop(request_id, None)

    def _serve(self, tty: Tty) -> None:
        try:
            while not self._closed:
                if request_id := self._next_request(_ECHO_OFF_SECONDS):
                    self._ask(tty, request_id)
                else:
                    tty.restore()
                    self._next_request(None)
        except Exception as error:  # with this thread gone, the run would wait on a question that nobody sees
            if not isinstance(error, OSError):
                display.warn(f"Asking on the terminal failed, so the run stops: {error!r}")
            self._send_to_run(Stop(now=True))
        finally:
            tty.restore()

    def _next_request(self, timeout: float | None) -> _RequestId | None:
        with self._changed:
            self._changed.wait_for(lambda: self._pending or self._closed, timeout)
            if self.is_offering_stop:
                return _STOP_OFFER
            return next(iter(self._pending), None)

    def _ask(self, tty: Tty, request_id: _RequestId) -> None:
        try:
            with self._hold_output(), tty.question():
                commands = self._show_dialog(tty, request_id)
        except Superseded:
            return
        if request_id == _STOP_OFFER:
            self._remove(_STOP_OFFER)
        for command in commands:
            self._send(command)

    def _show_dialog(self, tty: Tty, request_id: _RequestId) -> Sequence[Command]:
        from .dialogs import TerminalDialog  # a run that asks nothing is spared prompt_toolkit

        request = self._pending.get(request_id)
        if request is None:
            raise Superseded
        dialog = TerminalDialog(tty, lambda: self._is_wanted(request_id, request))
        if isinstance(request, _StopOffer):
            return dialog.offer_stop()
        if isinstance(request, QuestionAsked):
            if request.question.kind is QuestionKind.HOST_KEY:
                return dialog.ask_host_keys(self._host_keys)
            return dialog.ask(request)
        task = self._tasks.get(request.task_id) or TaskInfo(request.task_id, "the task", "")
        if isinstance(request, HostHeld):
            return dialog.resolve_hold(HeldHostForm(request, task.name), task)
        return dialog.review_change(ProposalForm(request, task.name), self._settings.diff_context)

    def _is_wanted(self, request_id: _RequestId, shown: _Request) -> bool:
        with self._changed:
            latest = self._pending.get(request_id)
            if latest is None or (self.is_offering_stop and request_id != _STOP_OFFER):
                return False
        if isinstance(shown, QuestionAsked) and isinstance(latest, QuestionAsked):
            # More hosts may join while the answer is typed, but it must not change its meaning.
            return shown.question.kind is QuestionKind.HOST_KEY or _meaning(latest) == _meaning(shown)
        return True

    def _host_keys(self) -> list[QuestionAsked]:
        with self._changed:
            return host_keys_among(self._pending.values())

    def _send(self, command: Command) -> None:
        """The request is dropped first: the run may bring it up again at once."""
        with self._changed:
            if isinstance(command, Answer | Decline | UsePrevious):
                self._answered.add(command.id)
                self._remove((QuestionAsked, command.id))
            elif isinstance(command, ResolveHold):
                self._remove((HostHeld, command.host))
            elif isinstance(command, ResolveProposal):
                self._remove((ChangeProposed, command.id))
        self._send_to_run(command)


def _meaning(asked: QuestionAsked) -> tuple[str, str, bool, bool]:
    return asked.title, asked.caution, asked.offer_previous, asked.shareable
