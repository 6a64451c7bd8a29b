"""One dialog for all the host keys that wait."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from textual.widget import Widget

from ....core.events import QuestionAsked
from ...asking.host_keys import HostKeysForm, fingerprint, full_name, host_keys_among, short_name
from ..widgets.lines import Line, fit, one_line
from ..widgets.painter import Painter
from ..widgets.rows import RowList
from .form import FormDialog
from .inbox import Inbox


class KeyList(RowList[int]):
    def __init__(self, painter: Painter) -> None:
        super().__init__(painter)
        self.listed: dict[int, QuestionAsked] = {}
        self._name_width = 0

    def load(self) -> Sequence[int]:
        self._name_width = max((len(full_name(asked)) for asked in self.listed.values()), default=0)
        return list(self.listed)

    def draw(self, row: int, width: int) -> Line:
        # The fingerprint is what gets compared, so it is never cut. The line above the list has the rest in full.
        asked = self.listed[row]
        shown = one_line(fingerprint(asked))
        room = width - len(shown) - 2
        name = full_name(asked) if self._name_width <= room else short_name(asked)
        return [(fit(name, min(room, self._name_width)), "bold"), (f"  {shown}", "")]


class HostKeysDialog(FormDialog):
    DEFAULT_CLASSES = "question"

    def __init__(self, painter: Painter, inbox: Inbox, first: QuestionAsked) -> None:
        super().__init__(painter, HostKeysForm([first], selected=first), inbox.reply)
        self._inbox = inbox
        self._list = KeyList(painter)
        self._list.is_active = True
        self._refresh_list()

    @property
    def scroller(self) -> KeyList:
        return self._list

    def body(self) -> Iterable[Widget]:
        return [self._list]

    def text(self) -> Iterator[Line]:
        yield self.heading()
        yield from self.note_lines()

    def sync(self) -> None:
        self._refresh_list()
        super().sync()

    def after_answer(self) -> None:
        self.sync()
        if self.done:
            self.close()

    def _refresh_list(self) -> None:
        waiting = host_keys_among(self._inbox.requests)
        self._list.listed = {asked.id: asked for asked in waiting}
        self._list.styles.height = max(1, min(len(waiting), self.app.size.height // 3))
        self._list.sync()
        if waiting:
            self.form = HostKeysForm(waiting, selected=waiting[self._list.cursor])
        else:
            self.done = True
