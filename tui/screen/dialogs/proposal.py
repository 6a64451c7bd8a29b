"""--confirm: what a task would change, before it does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from textual.widget import Widget

from ....core.events import ChangeProposed, Preview
from ...asking.proposal import NO_DIFF, ProposalForm, describe_hosts
from ..widgets.formats import diff_lines, indented, limited, note, text_lines
from ..widgets.lines import Line, one_line
from ..widgets.pager import Pager
from ..widgets.painter import Painter
from .base import Hint
from .form import FormDialog
from .inbox import Inbox


class ProposalDialog(FormDialog):
    DEFAULT_CLASSES = "question"

    def __init__(self, painter: Painter, inbox: Inbox, proposal: ChangeProposed) -> None:
        task = inbox.monitor.board.tasks.get(proposal.task_id)
        super().__init__(painter, ProposalForm(proposal, task.info.name if task else ""), inbox.reply)
        self._inbox = inbox
        self._proposal = proposal
        self._pager = Pager(painter, background="surface")
        self._document = limited(line for preview in proposal.previews for line in _preview_lines(preview))
        self._pager.show(proposal.id, None, lambda: self._document)

    @property
    def scroller(self) -> Pager:
        return self._pager

    def body(self) -> Iterable[Widget]:
        self._fit()
        return [self._pager]

    def text(self) -> Iterator[Line]:
        yield self.heading()

    def hints(self) -> list[Hint]:
        return [*super().hints(), Hint("↑↓", "scroll")]

    def sync(self) -> None:
        self.done |= self._proposal.id not in self._inbox.monitor.board.proposals
        self._fit()
        self._pager.sync()
        super().sync()

    def _fit(self) -> None:
        tallest = self.app.size.height * 3 // 4 - 6
        self._pager.styles.height = max(2, min(len(self._document) + 1, tallest))


def _preview_lines(preview: Preview) -> Iterator[Line]:
    count, names = describe_hosts(preview)
    yield [(f"◆ {count}  ", "changed bold"), (one_line(names), "muted")]
    lines = list(text_lines(preview.note)) if preview.note else []
    for diff in preview.diffs:
        lines += diff_lines(diff)
    yield from indented(lines or [note(NO_DIFF)])
