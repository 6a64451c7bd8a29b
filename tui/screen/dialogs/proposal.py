"""--confirm: what a task would change, before it does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget

from ....core.commands import ResolveProposal
from ....core.events import ChangeProposed
from ..widgets.formats import diff_lines, indented, limited, note, text_lines
from ..widgets.lines import Line, counted, one_line, some_of
from ..widgets.pager import Pager
from ..widgets.painter import Painter
from .base import Dialog
from .host import Inbox


class ProposalDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("a,y,enter", "apply"), Binding("s,n", "cancel")]

    def __init__(self, painter: Painter, inbox: Inbox, proposal: ChangeProposed) -> None:
        super().__init__(painter)
        self._inbox = inbox
        self._proposal = proposal
        self._pager = Pager(painter, background="surface")
        self._document = limited(self._previews())
        self._pager.show(proposal.id, None, lambda: self._document)

    @property
    def scroller(self) -> Pager:
        return self._pager

    def body(self) -> Iterable[Widget]:
        self._fit()
        return [self._pager]

    def text(self) -> Iterator[Line]:
        task = self._inbox.monitor.board.tasks.get(self._proposal.task_id)
        yield [("Apply this change?  ", "waiting bold"), (one_line(task.info.name) if task else "", "bold")]

    def keys(self) -> Sequence[tuple[str, str, str]]:
        return [("a", "apply", "apply"), ("s", "skip", "cancel"), ("↑↓", "scroll", "")]

    def sync(self) -> None:
        self.done |= self._proposal.id not in self._inbox.monitor.board.proposals
        self._fit()
        self._pager.sync()
        super().sync()

    def action_apply(self) -> None:
        self._resolve(apply=True)

    def action_cancel(self) -> None:
        self._resolve(apply=False)

    def _resolve(self, apply: bool) -> None:
        if not self.done:
            self._inbox.reply(self._proposal, ResolveProposal(self._proposal.id, apply))
            self.close()

    def _fit(self) -> None:
        self._pager.styles.height = max(2, min(len(self._document) + 1, self.app.size.height * 3 // 4 - 6))

    def _previews(self) -> Iterator[Line]:
        for preview in self._proposal.previews:
            yield [(f"◆ {counted(len(preview.hosts), 'host')}  ", "changed bold"), (some_of(preview.hosts, 5), "muted")]
            if preview.note:
                yield from indented(text_lines(preview.note))
            lines = [line for diff in preview.diffs for line in diff_lines(diff)]
            yield from indented(lines if lines or preview.note else [note("It would change, and gives no diff.")])
