"""Keeps one dialog open at a time: the operator's own first, then the run's questions, oldest first."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack

from textual.await_remove import AwaitRemove
from textual.containers import Vertical
from textual.widget import AwaitMount

from ....core.commands import Answer, Decline, ResolveProposal, UsePrevious
from ....core.events import ChangeProposed, QuestionAsked
from ...model.monitor import Monitor
from ..widgets.painter import Painter
from .base import Dialog

KEY_GUARD = 0.25  # seconds for which keys are dropped after a question comes or goes

Request = QuestionAsked | ChangeProposed


class Inbox:
    """The run's open requests, without those whose reply is still on its way."""

    def __init__(self, monitor: Monitor, notice: str) -> None:
        self.monitor = monitor
        self.notice = notice
        self._replied: dict[tuple[type, int], Request] = {}

    @property
    def requests(self) -> list[Request]:
        board = self.monitor.board
        if not self.monitor.steerable or not (board.questions or board.proposals):
            self._replied.clear()
            return []
        waiting: list[Request] = [*board.questions.values(), *board.proposals.values()]
        return [request for request in waiting if self._replied.get((type(request), request.id)) is not request]

    def reply(self, request: Request, command: Answer | Decline | UsePrevious | ResolveProposal) -> None:
        self._replied[type(request), request.id] = request
        self.monitor.send(command)


class DialogHost(Vertical):
    def __init__(self, painter: Painter, inbox: Inbox, on_change: Callable[[], None]) -> None:
        super().__init__()
        self.inbox = inbox
        self.current: Dialog | None = None
        self.guard_until = 0.0
        self._painter = painter
        self._on_change = on_change

    def open(self, dialog: Dialog) -> AwaitMount:
        """A question that this displaces comes back afterwards."""
        dialog.when_closed = self.sync
        mounting = self.mount(dialog)
        self._replace(dialog)
        return mounting

    def sync(self) -> None:
        current, requests = self.current, self.inbox.requests
        if current and not current.done:
            current.sync()
        if requests and (current is None or current.done or current.yields_to_questions):
            from .choose import dialog_for

            self.open(dialog_for(self._painter, self.inbox, requests))
            self.app.bell()
        elif current and current.done:
            self._replace(None)

    def _replace(self, dialog: Dialog | None) -> None:
        old, self.current = self.current, dialog
        if any(each and each.has_class("question") for each in (old, dialog)):
            self.guard_until = time.monotonic() + KEY_GUARD
        if old:
            old.done, old.display = True, False
            self.screen.set_focus(None)
        # Painting waits until the one has gone and the other is whole, so that the board moves aside once.
        pause = ExitStack()
        pause.enter_context(self.app.batch_update())
        self.call_later(_resume_painting, pause, old.remove() if old else None)
        self._on_change()


async def _resume_painting(pause: ExitStack, removal: AwaitRemove | None) -> None:
    with pause:
        if removal:
            await removal
