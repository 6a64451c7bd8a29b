"""One dialog for all the host keys that wait."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget

from ....core.commands import Answer, Decline
from ....core.events import QuestionAsked
from ....core.questions import QuestionKind
from ..widgets.lines import Line, counted, fit, one_line
from ..widgets.painter import Painter
from ..widgets.rows import RowList
from .base import Dialog
from .host import Inbox


class KeyList(RowList[int]):
    def __init__(self, painter: Painter) -> None:
        super().__init__(painter)
        self.listed: dict[int, QuestionAsked] = {}
        self._name_width = 0

    def load(self) -> Sequence[int]:
        self._name_width = max((len(_name(asked)) for asked in self.listed.values()), default=0)
        return list(self.listed)

    def draw(self, row: int, width: int) -> Line:
        # The fingerprint is what gets compared, so it is never cut. The line above the list has the rest in full.
        question = self.listed[row].question
        room = width - len(question.fingerprint) - 2
        name = _name(self.listed[row]) if self._name_width <= room else question.host or question.subject
        return [(fit(name, min(room, self._name_width)), "bold"), (f"  {question.fingerprint}", "")]


def _name(asked: QuestionAsked) -> str:
    host, address = asked.question.host, asked.question.subject
    return one_line(f"{host} ({address})" if host and address and address != host else host or address)


class HostKeyDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "accept"),
        Binding("a", "accept_all"),
        Binding("n", "refuse"),
    ]

    def __init__(self, painter: Painter, inbox: Inbox) -> None:
        super().__init__(painter)
        self._inbox = inbox
        self._list = KeyList(painter)
        self._list.is_active = True
        self._gather()

    @property
    def scroller(self) -> KeyList:
        return self._list

    def body(self) -> Iterable[Widget]:
        return [self._list]

    def text(self) -> Iterator[Line]:
        yield [(counted(len(self._list.listed), "new host key"), "waiting bold"), (self._about_selected(), "")]
        yield [("Accept a key only if its fingerprint is the one that you expect.", "muted")]

    def keys(self) -> Sequence[tuple[str, str, str]]:
        return [
            ("y", "accept this one", "accept"),
            ("a", f"accept all {len(self._list.listed)}", "accept_all"),
            ("n", "decline this one", "refuse"),
            ("Esc", "decline all", "cancel"),
        ]

    def sync(self) -> None:
        self._gather()
        self.done |= not self._list.listed
        self._list.sync()
        super().sync()

    def action_accept(self) -> None:
        self._reply([self._list.selected], accept=True)

    def action_accept_all(self) -> None:
        self._reply(self._list.rows, accept=True)

    def action_refuse(self) -> None:
        self._reply([self._list.selected], accept=False)

    def action_cancel(self) -> None:
        self._reply(self._list.rows, accept=False)

    def _about_selected(self) -> str:
        asked = next((asked for id, asked in self._list.listed.items() if id == self._list.selected), None)
        return f"   {_name(asked)}  {one_line(asked.question.method)}" if asked else ""

    def _gather(self) -> None:
        self._list.listed = {
            asked.id: asked
            for asked in self._inbox.requests
            if isinstance(asked, QuestionAsked) and asked.question.kind is QuestionKind.HOST_KEY
        }
        self._list.styles.height = max(1, min(len(self._list.listed), self.app.size.height // 3))

    def _reply(self, ids: Iterable[int | None], accept: bool) -> None:
        for asked in [self._list.listed[id] for id in ids if id in self._list.listed]:
            self._inbox.reply(asked, Answer(asked.id, "yes") if accept else Decline(asked.id))
        self.sync()
        if self.done:
            self.close()
