"""The detail pane: five tabs about the selected job or task."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

from ....core.commands import VariableReport
from ...model.monitor import Monitor
from ...model.queries import is_trouble, matcher, short_name
from ...model.records import JobRecord, Task
from ...model.requests import Inspect
from . import pages
from .bars import Frame
from .formats import has_mask, limited, note, text_lines
from .lines import Line, Span, fit, joined, width_of
from .pager import Pager
from .painter import Painter
from .rows import RowList

TABS = ("output", "diff", "result", "variables", "source")
_PAGES: dict[str, pages.Page] = {"output": pages.output_page, "diff": pages.diff_page, "result": pages.result_page}
_ROOMY = 100
_SMALL_DIGITS = "⁰¹²³⁴⁵"


class NameList(RowList[str]):
    def __init__(self, painter: Painter) -> None:
        super().__init__(painter, id="names")
        self.names: Sequence[str] = ()

    def load(self) -> Sequence[str]:
        matches = matcher(self.query_text)
        return [name for name in self.names if matches(name, ())] if self.query_text else self.names

    def when_empty(self) -> str:
        return "No match." if self.query_text else ""

    def draw(self, row: str, width: int) -> Line:
        return [(fit(row, width), "")]


class Detail(Frame):
    def __init__(self, painter: Painter, monitor: Monitor) -> None:
        self.names = NameList(painter)
        self.pager = Pager(painter, id="page")
        super().__init__(painter, self._draw_heading, self.names, self.pager, id="detail")
        self.tab = TABS[0]
        self.job: JobRecord | None = None
        self.lists_all_hosts = False
        self._monitor = monitor
        self._shown_task: Task | None = None
        self._folded = False
        self._expression: tuple[str, str | None] | None = None  # it, and the name that was selected meanwhile
        self._revealed: object = None

    @property
    def expression(self) -> str:
        return self._expression[0] if self._expression else ""

    def try_expression(self, expression: str) -> None:
        self._expression = (expression, self.names.pinned) if expression.strip() else None

    def toggle_secret(self) -> None:
        """Until the selection moves."""
        self._revealed = None if self._revealed else self._inspected

    def show_job(self, job: JobRecord | None) -> None:
        task = self._monitor.board.tasks[job.task_id] if job else None
        self._show(job, task, folded=False)

    def show_task(self, task: Task | None) -> None:
        first_job = task.jobs[0] if task and task.jobs else None
        self._show(first_job, task, folded=True)

    def _show(self, job: JobRecord | None, task: Task | None, folded: bool) -> None:
        self.job = job
        self._shown_task = task
        self._folded = folded
        self.names.display = self.tab == "variables" and job is not None
        monitor, tab = self._monitor, self.tab
        if tab != "variables" and self._revealed != self._inspected:
            self._revealed = None
        reveal = monitor.revealing = self._revealed is not None
        replies = monitor.late_replies
        if task is None:
            self.pager.show(None, (folded, monitor.board.finished), lambda: limited(self._nothing_selected()))
        elif tab == "source":
            self.pager.show((task, tab), replies, lambda: limited(pages.source_page(monitor, task)))
        elif job is None:
            self.pager.show((task, tab), None, lambda: [note("No host has started this task.")])
        elif tab == "variables":
            self._show_variables(job)
        elif folded:
            revision = (task.revision, sum(job.revision for job in monitor.board.running.values()) * task.running)
            lines = pages.folded_page(monitor, task, _PAGES[tab], all_hosts=self.lists_all_hosts)
            self.pager.show((task, tab), (revision, reveal, replies, self.lists_all_hosts), lambda: self._page(lines))
        else:
            # Turning into a failure makes it a new subject, which brings the cause into view.
            failed = is_trouble(job.state)
            follow = tab == "output" and not failed and monitor.board.tails.get(job) is not None
            lines = _PAGES[tab](monitor, job)
            self.pager.show((job, tab, failed), (job.revision, reveal, replies), lambda: self._page(lines), follow)
        self.sync()

    def _page(self, lines: Iterator[Line]) -> list[Line]:
        page = limited(lines)
        hides = self._monitor.is_live and not self._monitor.revealing and has_mask(page)
        return [*page, pages.REVEAL_HINT] if hides else page

    @property
    def _inspected(self) -> object:
        if self.tab != "variables":
            return self.job, self._folded
        return self.job, self.expression, self.names.selected

    def _show_variables(self, job: JobRecord) -> None:
        def inspect(kind: Literal["names", "variable", "expression"], text: str, reveal: bool) -> VariableReport | None:
            reply = self._monitor.ask(Inspect(job.host, job.task_id, int(job.state), kind, text, reveal))
            if reply is None:
                return None
            return reply.report or VariableReport(error=reply.error)

        if listing := inspect("names", "", False):
            self.names.names = listing.value or ()
        self.names.sync()
        if self._expression and self._expression[1] != self.names.pinned:
            self._expression = None
        if self._revealed != self._inspected:
            self._revealed = None
        reveal = self._revealed is not None
        title = self.expression or self.names.selected or ""
        if self.expression:
            report = inspect("expression", title, reveal)
        elif title:
            report = inspect("variable", title, reveal)
        elif listing and not listing.error:  # the filter leaves no name
            self.pager.show(None, None, list)
            return
        else:
            report = listing
        self.pager.show(
            (job, "variables", title), id(report), lambda: limited(pages.variable_page(self._monitor, title, report))
        )

    def _nothing_selected(self) -> Iterator[Line]:
        finished = self._monitor.board.finished
        if finished and finished.error:
            yield from text_lines(finished.error, "failed")
        elif self._folded:
            yield note("Enter folds or unfolds a play or a role.")

    def _draw_heading(self) -> tuple[Line, Line]:
        offered = (self._tab(n, tab) for n, tab in enumerate(TABS, 1) if self._monitor.is_live or tab != "variables")
        gap = "  " if self.size.width >= _ROOMY else " "
        tabs = joined(offered, (gap, ""))
        title: list[Span] = [("Detail", "muted")]
        if self._shown_task:
            info = self._shown_task.info
            title = [(info.name, "bold")]
            if self.job and (not self._folded or self.tab == "variables"):
                title = [(short_name(self._monitor.board, self.job.host), "bold"), (" › ", "muted"), (info.name, "")]
            place = f" · {self._monitor.board.short_path(info.path)}:{info.line}"
            if info.path and width_of(title) + len(place) + width_of(tabs) + 8 <= self.size.width:
                title.append((place, "muted"))
        if self.pager.query_text:
            title = [(f"/{self.pager.query_text} {self.pager.search_status}", "changed"), (" · ", "muted"), *title]
        return title, tabs

    def _tab(self, number: int, tab: str) -> Line:
        click = f" @tab('{tab}')"
        role = "accent bold underline" if tab == self.tab else "muted"
        if tab == "diff" and tab != self.tab and self.job and self.job.has_diff:
            role = "changed"
        key = f"{number} " if self.size.width >= _ROOMY else _SMALL_DIGITS[number]
        return [(key, f"accent{click}"), (tab.capitalize(), role + click)]
