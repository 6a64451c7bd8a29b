"""The panes of the board: which are in view, which has the keys, and what is selected."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Container, Vertical

from ..model.monitor import Monitor
from ..model.queries import failures_to_visit, holding_up, shared_domain, short_name
from ..model.records import Host, JobRecord
from .keys import BY_ACTION
from .room import BAR_ROWS, FRAME_ROWS, SMALLEST_DETAIL, Heights, share_rows, summary_rows
from .widgets.bars import Frame
from .widgets.changes import ChangesView
from .widgets.command import CommandView
from .widgets.detail import TABS, Detail
from .widgets.host_map import HostMap
from .widgets.hosts import Alike, HostList
from .widgets.jobs import JobList
from .widgets.lines import Line, Span, hint, joined, some_of, width_of
from .widgets.pager import Pager
from .widgets.painter import Painter
from .widgets.reports import LogView, WorkersView
from .widgets.rows import Scroller
from .widgets.summary import SummaryView
from .widgets.tasks import TaskList

_WIDE = 120  # columns from which the detail has a list beside it
_SHRINKS_AFTER = 3.0  # seconds; at once, the list would jump as the cursor goes down it

View = HostList | HostMap | TaskList | ChangesView | CommandView | LogView | WorkersView


class Panes(Vertical):
    def __init__(self, painter: Painter, monitor: Monitor) -> None:
        super().__init__(id="panes")
        self.marked: set[str] = set()
        self.hosts = HostList(painter, monitor, self.marked)
        self.host_map = HostMap(painter, monitor, self.marked)
        self.tasks = TaskList(painter, monitor)
        self.changes = ChangesView(painter, monitor)
        self.command = CommandView(painter, monitor)
        self.log_view = LogView(painter)
        self.workers_view = WorkersView(painter)
        self.summary = SummaryView(painter)
        self.jobs = JobList(painter, monitor)
        self.detail = Detail(painter, monitor)
        self.view = "hosts"
        self.shows_summary = False  # above the hosts
        self.opened = False  # a host's tasks have taken the board's place
        self.zoomed = False  # the summary has all the room, or else the detail
        self.squeezed = False  # a dialog needs the detail's room
        self.has_keys = True  # unless a dialog has them
        self.active: Scroller = self.hosts
        self._monitor = monitor
        self._views: dict[str, View] = {
            "hosts": self.hosts,
            "map": self.host_map,
            "tasks": self.tasks,
            "changes": self.changes,
            "log": self.log_view,
            "workers": self.workers_view,
            "command": self.command,
        }
        self._top = Frame(painter, self._summary_heading, self.summary, id="top")
        self._upper = Frame(painter, self._upper_heading, *self._views.values(), id="views")
        self._side = Frame(painter, self._side_heading, self.jobs, id="side")
        self._lower = Container(self._side, self.detail, id="lower")
        self._arrangement: object = None
        self._heights = Heights(0, 1, 1)
        self._detail_rows = (0, 0.0)  # the most that it has needed of late, and when
        self._visited: JobRecord | None = None

    def compose(self) -> ComposeResult:
        yield from (self._top, self._upper, self._lower)

    def on_resize(self) -> None:
        self.sync()

    @property
    def main(self) -> View:
        return self._views[self.view]

    @property
    def fleet(self) -> HostList | HostMap | None:
        """The view, if it is one of hosts."""
        return self.main if isinstance(self.main, HostList | HostMap) else None

    @property
    def narrowable(self) -> HostList | HostMap | TaskList | LogView | None:
        """The view, if it can show only what is in trouble."""
        return self.main if isinstance(self.main, HostList | HostMap | TaskList | LogView) else None

    @property
    def has_detail(self) -> bool:
        return self.view in ("hosts", "map", "tasks")

    @property
    def host(self) -> Host | None:
        return self.fleet.host if self.fleet else None

    @property
    def reachable(self) -> list[Scroller]:
        """The panes that Tab goes through."""
        if self.zoomed and self.shows_summary:
            return [self.summary]
        panes: list[Scroller] = [] if self.opened or self.zoomed else [self.main]
        if self.has_detail:
            if self._shows_side:
                panes.append(self.jobs)
            if self.detail.tab == "variables":
                panes.append(self.detail.names)
            panes.append(self.detail.pager)
        return panes

    def sync(self) -> None:
        board = self._monitor.board
        if self.active not in self.reachable:
            self.active = self.reachable[0]
        self.shows_summary &= board.ended and self.active in (self.hosts, self.summary)
        for pane in (*self._views.values(), self.summary, self.jobs, self.detail.names, self.detail.pager):
            pane.is_active = pane is self.active and self.has_keys
        self.hosts.walked = self.jobs.pinned
        self.host_map.most_rows = self.app.size.height - BAR_ROWS - FRAME_ROWS - SMALLEST_DETAIL
        self.detail.lists_all_hosts = self.zoomed
        if fleet := self.fleet:
            fleet.sync()
            self.jobs.show(fleet.host)
            self.detail.show_job(self.jobs.selected)
        elif self.view == "tasks":
            self.tasks.sync()
            self.detail.show_task(self.tasks.selected_task)
        elif isinstance(self.main, ChangesView | CommandView):
            self.main.follow()
        elif self.view == "log":
            self.log_view.follow(board)
        else:
            self.workers_view.follow(board)
        if self.shows_summary:
            self.summary.follow(board, None if self.zoomed else summary_rows(self._rows, self.hosts.full_length))
        self._arrange()
        for frame in (self._top, self._upper, self._side):
            frame.sync()

    def show_view(self, name: str) -> None:
        self.view = name
        self.opened = self.zoomed = self.shows_summary = False
        self.active = self.main
        self._detail_rows = (0, 0.0)

    def show_summary(self) -> None:
        self.show_view("hosts")
        self.shows_summary = True

    def show_end(self) -> None:
        """Unless the operator is reading something else."""
        if self.active is self.fleet and self.detail.tab == TABS[0]:
            board = self._monitor.board
            if board.is_dry_run and board.hosts:
                self.show_view("changes")
            else:
                self.show_summary()

    def show_detail(self) -> None:
        if not self.has_detail or self.shows_summary:
            self.show_view("hosts")

    def start_over(self) -> None:
        for pane in (self.hosts, self.host_map, self.jobs, self.tasks):
            pane.pin(None)
            pane.search("")
        self.hosts.trouble_only = self.host_map.trouble_only = False
        self.hosts.close_groups()
        self.marked.clear()
        self.changes.start_over()
        self.detail.tab = TABS[0]
        self.show_summary()

    def hold_selection(self) -> None:
        """What is being read must not change under the reader."""
        self.hosts.pin(self.hosts.selected)
        self.host_map.pin(self.host_map.host)
        self.tasks.pin(self.tasks.selected)

    def toggle_mark(self) -> None:
        names = self.fleet.selected_names if self.fleet else []
        if self.marked.issuperset(names):
            self.marked.difference_update(names)
        else:
            self.marked.update(names)

    def show_job(self, job: JobRecord) -> None:
        if self.fleet is None or self.shows_summary:
            self.show_view("hosts")
        host = self._monitor.board.hosts[job.host]
        self.hosts.select(host)
        self.host_map.pin(host)
        self.jobs.query_text = ""
        self.jobs.pin(job)

    def visit_failure(self, direction: int) -> str:
        """Go to the next failure, and say which it is."""
        failures = failures_to_visit(self._monitor.board)
        if not failures:
            finished = self._monitor.board.finished
            if finished and finished.error:
                self.show_view("log")
                return "No host failed, but this error ended the run."
            return "Nothing has failed."
        if self._visited in failures:
            place = (failures.index(self._visited) + direction) % len(failures)
        else:
            place = 0 if direction > 0 else len(failures) - 1
        self._visited = failures[place]
        self.show_job(self._visited)
        self.detail.tab = TABS[0]
        self.detail.pager.rewind()
        return f"Failure {place + 1} of {len(failures)}"

    def open(self) -> None:
        row = self.hosts.selected
        if self.active is self.hosts and isinstance(row, Alike):
            row.is_open = not row.is_open
            self.hosts.pin(row)
            self.shows_summary = False
        elif self.active is self.fleet and self.host:
            self.hold_selection()
            self.opened = True
            self.active = self.jobs
        elif self.active is self.tasks and not self.tasks.selected_task:
            self.tasks.toggle()
        elif isinstance(self.main, ChangesView | CommandView):
            self.main.names_all = not self.main.names_all
        elif self.has_detail:
            self.zoom(True)

    def zoom(self, zoomed: bool) -> None:
        self.zoomed = zoomed
        if zoomed and not self.shows_summary:
            self.hold_selection()
        self.active = self.reachable[0]

    def back(self) -> None:
        """Undo the latest narrowing."""
        if self.active.query_text:
            self.active.search("")
        elif self.detail.expression:
            self.detail.try_expression("")
        elif self.zoomed:
            self.zoom(False)
        elif self.active is not self.reachable[0]:
            self.active = self.reachable[0]
        elif self.opened:
            self.jobs.pin(None)
            self.show_view(self.view)
        elif self.narrowable and self.narrowable.trouble_only:
            self.narrowable.trouble_only = False
        elif self.view != "hosts":
            self.show_view("hosts")
        else:
            self.start_over()

    @property
    def _rows(self) -> int:
        """Known ahead of the first layout too, which is then the only one."""
        return self.size.height or max(1, self.app.size.height - BAR_ROWS)

    @property
    def _shows_side(self) -> bool:
        return self.fleet is not None and not self.zoomed and (self.opened or self.app.size.width >= _WIDE)

    def _arrange(self) -> None:
        heights = self._share_rows()
        arrangement = (self.view, self.opened, self._shows_side, self.app.size.width, heights)
        if arrangement == self._arrangement:
            return
        self._arrangement = arrangement
        self.call_after_refresh(self.sync)  # by then, each pane knows its size
        for name, view in self._views.items():
            view.display = name == self.view
        for frame, rows in zip((self._top, self._upper, self._lower), heights, strict=True):
            frame.display = rows > 0
            frame.styles.height = f"{rows}fr"
        self._lower.set_class(self.opened and self.app.size.width < _WIDE, "stacked")
        self._side.display = self._shows_side

    def _share_rows(self) -> Heights:
        total, main = self._rows, self.main
        if self.squeezed or isinstance(main, Pager):
            return Heights(0, total, 0)
        if self.zoomed and self.shows_summary:
            return Heights(total, 0, 0)
        if self.opened or self.zoomed:
            return Heights(0, 0, total)
        summary = self.summary.length if self.shows_summary else 0
        return share_rows(total, summary, main.full_length, self._rows_for_detail(), list_first=main is self.host_map)

    def _rows_for_detail(self) -> int:
        if self.active is not self.main or self.detail.tab == "variables":
            return self._rows
        needed, now = self.detail.pager.length, self._monitor.drained_at
        rows, needed_at = self._detail_rows
        if needed >= rows or now - needed_at > _SHRINKS_AFTER:
            self._detail_rows = (needed, now)
        return self._detail_rows[0]

    def _summary_heading(self) -> tuple[Line, Line]:
        return [("Summary", "bold")], hint("z", "back" if self.zoomed else "in full", "zoom")

    def _upper_heading(self) -> tuple[Line, Line]:
        board = self._monitor.board
        title = list(self.main.heading())
        if query := self.main.query_text:
            status = f" {self.main.search_status}" if isinstance(self.main, Pager) else ""
            title.insert(1, (f" /{query}{status}", "changed"))
        notes: list[Span] = []
        if self.marked and self.fleet:
            notes.append((f"{len(self.marked):,} marked", "accent"))
        if awaited := [short_name(board, host) for host in holding_up(board, self._monitor.now)]:
            notes.append((f"the others wait for {some_of(awaited, 1)}", "muted"))
        elif self.fleet and shared_domain(board):
            notes.append((f"*{shared_domain(board)}", "muted"))
        title = joined([title, *([note] for note in notes)], (" · ", "muted"))
        tabs = [self._view_tab(name) for name in self._views if name != "command"]
        if width_of(title) + sum(width_of(tab) + 1 for tab in tabs) + 6 > self.app.size.width:
            tabs = [tab[:1] for tab in tabs]
        return title, joined(tabs, ("  " if self.app.size.width >= _WIDE else " ", ""))

    def _view_tab(self, name: str) -> Line:
        click = f" @view('{name}')"
        key_role, rest_role = "accent", "muted"
        if name == self.view:
            key_role = rest_role = "accent bold underline"
        tab = [(BY_ACTION[f"view('{name}')"].shown, key_role + click), (name[1:], rest_role + click)]
        warnings = self._monitor.board.warnings
        if name == "log" and warnings:
            tab.append((f" {warnings}!", f"changed{click}"))
        return tab

    def _side_heading(self) -> tuple[Line, Line]:
        query = [(f"/{self.jobs.query_text}", "changed")] if self.jobs.query_text else []
        return self.jobs.heading(), query
