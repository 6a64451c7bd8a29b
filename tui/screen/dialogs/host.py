"""Keeps one dialog open at a time: the operator's own first, then the run's questions, oldest first."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack

from textual.app import ComposeResult
from textual.await_remove import AwaitRemove
from textual.containers import Vertical
from textual.widget import AwaitMount

from ..widgets.bars import Lines
from ..widgets.lines import Line, spread
from ..widgets.painter import Painter
from .base import Dialog
from .choose import dialog_for, title_of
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
        self._waiting = ""  # the question that would take the keys, were they not in use
        self._notice = Lines(painter, self._draw_notice, id="waiting")

    def compose(self) -> ComposeResult:
        yield self._notice

    @property
    def is_asking(self) -> bool:
        return bool(self._waiting or (self.current and self.current.is_question))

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
        is_free = current is None or current.done or current.yields_to_questions
        is_palette_open = self.app.screen is not self.screen
        if requests and is_free and not is_palette_open:
            self.open(dialog_for(self._painter, self.inbox, requests))
            self.app.bell()
        elif current and current.done:
            self._replace(None)
        is_shown = self.current is not None and self.current.is_question
        self._show_waiting(title_of(self.inbox, requests[0]) if requests and not is_shown else "")

    def _show_waiting(self, title: str) -> None:
        if title != self._waiting:
            if title:
                self.app.bell()
            self._waiting = title
            self._notice.refresh(layout=True)
            self._notice.sync()
            self._on_change()

    def _draw_notice(self, width: int) -> list[Line]:
        if not self._waiting:
            return []
        role = "waiting bold reverse"
        return [spread([(f" ? {self._waiting}", role)], [("waits until you are done here ", role)], width, (" ", role))]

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
