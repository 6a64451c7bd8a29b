"""The run's open requests, without those whose reply is still on its way."""

from __future__ import annotations

from ....core.commands import Answer, Command, Decline, ResolveProposal, UsePrevious
from ....core.events import ChangeProposed, QuestionAsked
from ...model.monitor import Monitor

Request = QuestionAsked | ChangeProposed


class Inbox:
    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor
        self._replied: dict[tuple[type, int], Request | None] = {}

    @property
    def requests(self) -> list[Request]:
        board = self.monitor.board
        if not self.monitor.is_live or not (board.all_questions or board.proposals):
            self._replied.clear()
            return []
        waiting: list[Request] = [*board.all_questions.values(), *board.proposals.values()]
        return [request for request in waiting if self._replied.get((type(request), request.id)) is not request]

    def reply(self, command: Command) -> None:
        board = self.monitor.board
        if isinstance(command, ResolveProposal):
            self._replied[ChangeProposed, command.id] = board.proposals.get(command.id)
        elif isinstance(command, Answer | Decline | UsePrevious):
            self._replied[QuestionAsked, command.id] = board.all_questions.get(command.id)
        self.monitor.send(command)
