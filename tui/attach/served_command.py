"""The run's process: a command that the operator typed, as screens see it."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any, cast

from msgspec.structs import replace

from ...core.commands import Answer, Decline, UsePrevious
from ...core.errors import CallboardError, ExitCode
from ...core.events import Event, HostsDescribed, QuestionAsked, QuestionClosed, RunFinished, RunStarted
from ...core.executor.ad_hoc import AdHoc
from ...core.journal import ResultStore
from ...core.run import Run
from ..model.feed import Beside, Feed, Message
from ..model.typed_command import TypedCommand


class ServedCommand:
    """Its questions have negative ids, which tell them from the run's."""

    def __init__(self, store: ResultStore, on_event: Callable[[], None]) -> None:
        self.is_running = True
        self._feed = Feed(store)
        self._on_event = on_event
        self._ad_hoc: AdHoc | None = None

    def start(self, run: Run, command: TypedCommand, hosts: Sequence[str]) -> None:
        self._take(RunStarted((command.text,), os.getcwd(), run.settings.forks))
        self._take(HostsDescribed(dict.fromkeys(hosts, ())))
        try:
            self._ad_hoc = run.ad_hoc(self._take)
        except CallboardError as error:
            self._take(RunFinished(ExitCode.ERROR, error=str(error)))
        else:
            self._ad_hoc.start(hosts, command.module, command.arguments, become=command.become)

    def take(self) -> list[Message]:
        messages = self._feed.take()
        return [Beside(0.0, cast(Any, messages))] if messages else []

    def answer(self, command: Answer | Decline | UsePrevious) -> None:
        if self._ad_hoc:
            self._ad_hoc.answer(replace(command, id=-command.id))

    def cancel(self) -> None:
        if self._ad_hoc:
            self._ad_hoc.cancel()

    def _take(self, event: Event) -> None:
        if isinstance(event, QuestionAsked | QuestionClosed):
            event = replace(event, id=-event.id)
        self._feed(event)
        self.is_running &= not isinstance(event, RunFinished)
        self._on_event()
