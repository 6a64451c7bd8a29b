"""Keeps one dialog open at a time: the operator's own first, then the run's questions, oldest first."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack

from textual.await_remove import AwaitRemove
from textual.containers import Vertical
from textual.widget import AwaitMount

from ..widgets.painter import Painter
from .base import Dialog
from .choose import dialog_for
from .inbox import Inbox

KEY_GUARD = 0.25  # seconds for which keys are dropped after a question comes or goes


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
        current = self.current
        requests = self.inbox.requests
        if current and not current.done:
            current.sync()
        if requests and (current is None or current.done or current.yields_to_questions):
            self.open(dialog_for(self._painter, self.inbox, requests))
            self.app.bell()
        elif current and current.done:
            self._replace(None)

    def _replace(self, dialog: Dialog | None) -> None:
        old = self.current
        self.current = dialog
        if (old and old.is_question) or (dialog and dialog.is_question):
            self.guard_until = time.monotonic() + KEY_GUARD
        if old:
            old.done = True
            old.display = False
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
