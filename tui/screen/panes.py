"""The panes of the board: which are in view, which has the keys, and what is selected."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Container, Vertical

from ..model.monitor import Monitor
from ..model.queries import failures_to_visit
from ..model.records import Host, JobRecord
from .widgets.bars import Frame
from .widgets.detail import TABS, Detail
from .widgets.hosts import HostList, JobList
from .widgets.lines import Line, joined
from .widgets.painter import Painter
from .widgets.reports import LogView, WorkersView
from .widgets.rows import Scroller
from .widgets.tasks import TaskList

_WIDE = 120  # columns from which the detail has a list beside it
_FEWEST_ROWS = 5


class Panes(Vertical):
    def __init__(self, painter: Painter, monitor: Monitor) -> None:
        super().__init__(id="panes")
        self.hosts = HostList(painter, monitor)
        self.tasks = TaskList(painter, monitor)
        self.log_view = LogView(painter)
        self.workers_view = WorkersView(painter)
        self.jobs = JobList(painter, monitor)
        self.slowest = TaskList(painter, monitor, id="slowest", slowest_first=True)
        self.detail = Detail(painter, monitor)
        self.view = "hosts"
        self.opened = False  # a host's tasks have taken the board's place
        self.zoomed = False
        self.squeezed = False  # a dialog needs the detail's room
        self.has_keys = True  # unless a dialog has them
        self.active: Scroller = self.hosts
        self._monitor = monitor
        self._views: dict[str, HostList | TaskList | LogView | WorkersView] = {
            "hosts": self.hosts,
            "tasks": self.tasks,
            "log": self.log_view,
            "workers": self.workers_view,
        }
        self._upper = Frame(painter, self._upper_heading, *self._views.values(), id="views")
        self._side = Frame(painter, self._side_heading, self.jobs, self.slowest, id="side")
        self._lower = Container(self._side, self.detail, id="lower")
        self._arrangement: object = None
        self._visited: JobRecord | None = None

    def compose(self) -> ComposeResult:
        yield self._upper
        yield self._lower

    @property
    def main(self) -> HostList | TaskList | LogView | WorkersView:
        return self._views[self.view]

    @property
    def has_detail(self) -> bool:
        return self.view in ("hosts", "tasks")

    @property
    def host(self) -> Host | None:
        return self.hosts.selected if self.view == "hosts" else None

    @property
    def reachable(self) -> list[Scroller]:
        """The panes that Tab goes through."""
        panes: list[Scroller] = [] if self.opened or self.zoomed else [self.main]
        if self.has_detail:
            if self._shows_side:
                panes.append(self.jobs if self.view == "hosts" else self.slowest)
            if self.detail.tab == "variables":
                panes.append(self.detail.names)
            panes.append(self.detail.pager)
        return panes

    def sync(self) -> None:
        board = self._monitor.board
        if self.active not in self.reachable:
            self.active = self.reachable[0]
        for pane in (*self._views.values(), self.jobs, self.slowest, self.detail.names, self.detail.pager):
            pane.is_active = pane is self.active and self.has_keys
        if self.view == "hosts":
            self.hosts.marked = self.jobs.pinned
            self.hosts.sync()
            self.jobs.show(self.hosts.selected)
            self.detail.show_job(self.jobs.selected)
        elif self.view == "tasks":
            self._sync_tasks()
        elif self.view == "log":
            self.log_view.follow(board)
        else:
            self.workers_view.follow(board)
        self._arrange()
        self._upper.sync()
        self._side.sync()

    def show_view(self, name: str) -> None:
        self.view = name
        self.opened = self.zoomed = False
        self.active = self.main

    def start_over(self) -> None:
        for pane in (self.hosts, self.jobs, self.tasks, self.slowest):
            pane.pin(None)
            pane.search("")
        self.hosts.trouble_only = False
        self.detail.tab = TABS[0]
        self.show_view("hosts")

    def show_job(self, job: JobRecord) -> None:
        host = self._monitor.board.hosts[job.host]
        if self.view != "hosts":
            self.show_view("hosts")
        if host not in self.hosts.load():
            self.hosts.query_text = ""
            self.hosts.trouble_only = False
        self.hosts.pin(host)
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
        if self.active is self.hosts and self.host:
            self.hosts.pin(self.host)
            self.opened = True
            self.active = self.jobs
        elif self.active is self.tasks and not self.tasks.selected_task:
            self.tasks.toggle()
        elif self.has_detail:
            self.zoom(True)

    def zoom(self, zoomed: bool) -> None:
        self.zoomed = zoomed
        if zoomed:  # what is being read must not change under the reader
            self.hosts.pin(self.hosts.selected)
            self.tasks.pin(self.tasks.selected)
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
        elif not isinstance(self.main, WorkersView) and self.main.trouble_only:
            self.main.trouble_only = False
        elif self.view != "hosts":
            self.show_view("hosts")
        else:
            self.start_over()

    @property
    def _shows_side(self) -> bool:
        wide = self.app.size.width >= _WIDE and not (self.view == "tasks" and self.tasks.slowest_first)
        return not self.zoomed and (self.opened or wide)

    def _sync_tasks(self) -> None:
        if self.active is self.slowest:
            self.slowest.sync()
            self.tasks.pin(self.slowest.selected)
        self.tasks.sync()
        if self._shows_side and self.active is not self.slowest:
            self.slowest.pinned = self.tasks.selected
            self.slowest.sync()
        self.detail.show_task(self.tasks.selected_task)

    def _arrange(self) -> None:
        # A short list leaves its spare rows to the detail.
        board = self._monitor.board
        listed = len(board.hosts) if self.view == "hosts" else self.tasks.full_length
        rows = min(max(_FEWEST_ROWS, listed) + 2, self.app.size.height)
        arrangement = (self.view, self.opened, self.zoomed, self.squeezed, self._shows_side, self.app.size.width, rows)
        if arrangement == self._arrangement:
            return
        self._arrangement = arrangement
        self.call_after_refresh(self.sync)  # by then, each pane knows its size
        for name, view in self._views.items():
            view.display = name == self.view
        self._upper.display = self.squeezed or not (self.opened or self.zoomed)
        self._lower.display = self.has_detail and not self.squeezed
        self._upper.styles.max_height = rows if self._lower.display else None
        self._lower.set_class(self.opened and self.app.size.width < _WIDE, "stacked")
        self._side.display = self._shows_side
        self.jobs.display = self.view == "hosts"
        self.slowest.display = self.view == "tasks"

    def _upper_heading(self) -> tuple[Line, Line]:
        title = list(self.main.heading())
        if query := self.main.query_text:
            status = f" {self.main.search_status}" if isinstance(self.main, LogView | WorkersView) else ""
            title.insert(1, (f" /{query}{status}", "changed"))
        return title, joined(map(self._view_tab, self._views), ("  ", ""))

    def _view_tab(self, name: str) -> Line:
        click = f" @view('{name}')"
        key_role, rest_role = "accent", "muted"
        if name == self.view:
            key_role = rest_role = "accent bold underline"
        tab = [(name[0], key_role + click), (name[1:], rest_role + click)]
        warnings = self._monitor.board.warnings
        if name == "log" and warnings:
            tab.append((f" {warnings}!", f"changed{click}"))
        return tab

    def _side_heading(self) -> tuple[Line, Line]:
        pane = self.jobs if self.view == "hosts" else self.slowest
        query = [(f"/{pane.query_text}", "changed")] if pane.query_text else []
        return pane.heading(), query
