"""Keeps what the run is waiting to be told, and asks for one thing at a time, on a thread of its own."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from ...core import events
from ...core.commands import Answer, Command, Decline, ResolveHold, ResolveProposal, Stop, UsePrevious
from ...core.events import ChangeProposed, Event, HostHeld, QuestionAsked, TaskInfo
from ...core.prompts import wording
from ...core.questions import Question, QuestionKind
from ...core.runtime import display
from ...core.values import masking

if TYPE_CHECKING:
    from ...core.run import Run
    from .tty import Tty

_OFFER = "offer to stop"
# sudo takes a few seconds to reject a password, and an impatient operator is typing it again by then.
_ECHO_OFF_SECONDS = 5.0
_CLOSE_SECONDS = 5.0

Matter = QuestionAsked | HostHeld | ChangeProposed | None  # None is the offer to stop


class TerminalAsker:
    """A listener. `guard` is entered around each question, to keep other output off the terminal."""

    def __init__(self, run: Run) -> None:
        self.guard: Callable[[], AbstractContextManager[object]] = nullcontext
        self._run = run
        self._lock = threading.RLock()
        self._pending: dict[Hashable, Matter] = {}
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
        return _OFFER in self._pending

    def offer_stop(self) -> None:
        self._add(_OFFER, None)

    def close(self) -> None:
        self._end()
        if self._thread and self._tty:
            self._thread.join(_CLOSE_SECONDS)
            self._tty.close(in_use=self._thread.is_alive())

    def _end(self) -> None:
        with self._lock:
            self._closed = True
            self._pending.clear()
        if self._tty:
            self._tty.wake()

    def _add(self, key: Hashable, matter: Matter) -> None:
        with self._lock:
            if self._closed or (isinstance(matter, QuestionAsked) and matter.id in self._answered):
                return
            self._pending[key] = matter
            if self._tty is None:
                from .tty import Tty

                self._tty = Tty()
                self._thread = threading.Thread(target=self._serve, args=[self._tty], name="asker", daemon=True)
                self._thread.start()
        self._tty.wake()

    def _remove(self, key: Hashable) -> None:
        with self._lock:
            self._pending.pop(key, None)
        if self._tty:
            self._tty.wake()

    def _serve(self, tty: Tty) -> None:
        echo_at = 0.0
        try:
            while not self._closed:
                with self._lock:
                    key = _OFFER if _OFFER in self._pending else next(iter(self._pending), None)
                if key is not None:
                    self._ask(tty, key)
                    echo_at = time.monotonic() + _ECHO_OFF_SECONDS
                elif (left := echo_at - time.monotonic()) > 0:
                    tty.idle(left)
                else:
                    tty.restore()
                    tty.idle(None)
        except Exception as error:  # with this thread gone, the run would wait on a question that nobody sees
            if not isinstance(error, OSError):
                display.warn(f"Asking on the terminal failed, so the run stops: {error!r}")
            self._run.send(Stop(now=True))
        finally:
            tty.restore()

    def _ask(self, tty: Tty, key: Hashable) -> None:
        from .tty import Superseded

        try:
            with self.guard(), tty.question():
                with self._lock:
                    if key not in self._pending:
                        return
                    matter = self._pending[key]
                tty.wanted = lambda: self._is_wanted(key, matter)
                commands = self._converse(tty, matter)
        except Superseded:
            return
        if matter is None:
            self._remove(_OFFER)
        for command in commands:
            self._send(command)

    def _converse(self, tty: Tty, matter: Matter) -> list[Command]:
        from . import questions, steering

        if matter is None:
            return steering.offer_stop(tty)
        if isinstance(matter, QuestionAsked):
            is_key = matter.question.kind is QuestionKind.HOST_KEY
            return questions.ask_host_keys(tty, self._host_keys) if is_key else [questions.ask(tty, matter)]
        task = self._tasks.get(matter.task_id) or TaskInfo(matter.task_id, "the task", "")
        if isinstance(matter, HostHeld):
            return [steering.resolve_hold(tty, matter, task)]
        return [steering.review_change(tty, matter, task, self._run.settings.diff_context)]

    def _is_wanted(self, key: Hashable, matter: Matter) -> bool:
        with self._lock:
            if key not in self._pending or (key != _OFFER and _OFFER in self._pending):
                return False
            now = self._pending[key]
        if isinstance(matter, QuestionAsked) and isinstance(now, QuestionAsked):
            # More hosts may join while the answer is typed, but it must not change its meaning.
            return matter.question.kind is QuestionKind.HOST_KEY or _meaning(now) == _meaning(matter)
        return True

    def _host_keys(self) -> list[QuestionAsked]:
        with self._lock:
            asked = [matter for matter in self._pending.values() if isinstance(matter, QuestionAsked)]
        return [matter for matter in asked if matter.question.kind is QuestionKind.HOST_KEY]

    def _send(self, command: Command) -> None:
        """The matter is dropped first: the run may bring it up again at once."""
        with self._lock:
            if isinstance(command, Answer | Decline | UsePrevious):
                self._answered.add(command.id)
                self._pending.pop((QuestionAsked, command.id), None)
            elif isinstance(command, ResolveHold):
                self._pending.pop((HostHeld, command.host), None)
            elif isinstance(command, ResolveProposal):
                self._pending.pop((ChangeProposed, command.id), None)
        self._run.send(command)


def _meaning(asked: QuestionAsked) -> object:
    return asked.title, asked.caution, asked.offer_previous, asked.shareable


def ask_vault_on_terminal(vault_id: str, envelope: bytes | None) -> bytes:
    """For listings, which have no run. Asks until the password opens the envelope, if there is one."""
    from ...core.vault import opens
    from .questions import ask
    from .tty import Tty

    question = Question(QuestionKind.VAULT, subject=vault_id)
    tty, rejected = Tty(), False
    try:
        while True:
            with tty.question():
                answer = ask(tty, QuestionAsked(0, question, wording.title(question), rejected=rejected))
            if not isinstance(answer, Answer):
                raise wording.declined(question).error()
            password = answer.value.strip().encode(errors="surrogateescape")
            if password and (envelope is None or opens(envelope, password)):
                masking.add_secret(answer.value)
                return password
            rejected = True
    except OSError:
        raise wording.ended(question).error() from None
    finally:
        tty.close()
