"""What a task would change, before it does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget

from ....core.events import ChangeProposed, Preview
from ...asking.proposal import CHOOSE, NO_DIFF, ProposalForm, describe_arguments
from ...model.board import Board
from ...model.queries import short_name
from ...model.requests import RevealRequest
from ...plurals import counted
from ..widgets.formats import diff_lines, has_mask, indented, limited, note, text_lines
from ..widgets.lines import Line, fit, some_of, wrap
from ..widgets.pager import Pager
from ..widgets.painter import Painter
from ..widgets.rows import RowList
from .base import Hint
from .form import FormDialog
from .inbox import Inbox

_NAMED_HOSTS = 5
_MARGINS = 6


class HostChoice(RowList[str]):
    def __init__(self, painter: Painter, form: ProposalForm) -> None:
        super().__init__(painter)
        self.is_active = True
        self.display = False
        self._form = form

    def load(self) -> Sequence[str]:
        return self._form.hosts

    def draw(self, row: str, width: int) -> Line:
        if row in self._form.chosen:
            return [("● apply  ", "changed"), (fit(row, width - 9), "bold")]
        return [("○ skip   ", "muted"), (fit(row, width - 9), "muted")]


class ProposalDialog(FormDialog):
    DEFAULT_CLASSES = "question"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("space", "press(' ')")]
    form: ProposalForm

    def __init__(self, painter: Painter, inbox: Inbox, proposal: ChangeProposed) -> None:
        task = inbox.monitor.board.tasks.get(proposal.task_id)
        super().__init__(painter, ProposalForm(proposal, task.info.name if task else ""), inbox.reply)
        self._monitor = inbox.monitor
        self._proposal = proposal
        self._pager = Pager(painter, background="surface")
        self._choice = HostChoice(painter, self.form)
        self._document = self._write(proposal)
        self._hides_secret = has_mask(self._document)
        self._revealing = False

    @property
    def scroller(self) -> Pager | HostChoice:
        return self._choice if self._choice.display else self._pager

    def body(self) -> Iterable[Widget]:
        self._show()
        return [self._pager, self._choice]

    def text(self) -> Iterator[Line]:
        yield self.heading()
        yield from self.note_lines()

    def hints(self) -> list[Hint]:
        hints = super().hints()
        if self._choice.display:
            hints = [each._replace(label="the change") if each.key == CHOOSE.shown else each for each in hints]
            return [*hints, Hint("Space", "switch", "press(' ')"), Hint("i", "invert", "press('i')")]
        if self._hides_secret:
            hints.append(Hint("u", "hide secrets" if self._revealing else "show secrets", "press('u')"))
        return [*hints, Hint("↑↓", "scroll")]

    def action_press(self, key: str) -> None:
        if key in CHOOSE.keys and CHOOSE in self.form.choices():
            self._choice.display = not self._choice.display
            self._pager.display = not self._choice.display
        elif key == " " and self._choice.display and self._choice.selected:
            self.form.chosen ^= {self._choice.selected}
            self._choice.move(1)
        elif key == "i" and self._choice.display:
            self.form.chosen ^= set(self.form.hosts)
        elif key == "u" and self._hides_secret:
            self._revealing = not self._revealing
        self.press(key)

    def sync(self) -> None:
        self.done |= self._proposal.id not in self._monitor.board.proposals
        self._show()
        self._choice.sync()
        super().sync()

    def _show(self) -> None:
        shown = self._proposal
        if self._revealing:
            reply = self._monitor.ask(RevealRequest("proposal", shown.id, shown.at))
            shown = reply.event if reply and isinstance(reply.event, ChangeProposed) else shown
        self._pager.show(shown.id, shown is self._proposal, lambda: self._write(shown))
        tallest = self.app.size.height * 3 // 4 - 7
        # Counted here, since the pager wraps only after the first paint, and a command must not lie below the edge.
        rows = sum(len(wrap(line, self.app.size.width - _MARGINS)) for line in self._document[:tallest])
        self._pager.styles.height = max(2, min(rows + 1, tallest))
        self._choice.styles.height = max(2, min(len(self.form.hosts), tallest))

    def _write(self, proposal: ChangeProposed) -> list[Line]:
        return limited(line for preview in proposal.previews for line in _preview_lines(self._monitor.board, preview))


def _preview_lines(board: Board, preview: Preview) -> Iterator[Line]:
    names = some_of([short_name(board, host) for host in preview.hosts], _NAMED_HOSTS)
    yield [(f"◆ {counted(len(preview.hosts), 'host')}  ", "changed bold"), (names, "muted")]
    lines = list(text_lines(preview.note)) if preview.note else []
    for text in describe_arguments(preview.arguments):
        lines += text_lines(text, "bold")
    for diff in preview.diffs:
        lines += diff_lines(diff)
    yield from indented(lines or [note(NO_DIFF)])
