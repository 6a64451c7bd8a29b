"""The map: a cell for each host, by group."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from textual import events

from ...model.monitor import Monitor
from ...model.queries import is_trouble, list_hosts, slow_hosts
from ...model.records import FAILURES, Host, State
from .lines import CELLS, ROLES, Line, Span, plain, spread
from .painter import Painter
from .rows import Scroller

_UNGROUPED = "ungrouped"
_LONGEST_LABEL = 24

Grouping = dict[str, list[Host]]


class _Row(NamedTuple):
    group: str  # in a group's first row only
    hosts: list[Host]


class _Layout(NamedTuple):
    groups: Grouping
    rows: list[_Row]
    label_width: int
    hosts_per_cell: int  # more than one only where the screen has too few cells
    cell_width: int


class HostMap(Scroller):
    def __init__(self, painter: Painter, monitor: Monitor, marked: set[str]) -> None:
        super().__init__(painter, id="map")
        self.trouble_only = False
        self.most_rows = 1
        self.pinned: Host | None = None
        self.host: Host | None = None  # the pinned one, or else the one that most needs attention
        self.listed: list[Host] = []
        self._monitor = monitor
        self._marked = marked
        self._layout = _Layout({}, [], 0, 1, 1)
        self._laid_out: object = None
        self._loaded: object = None
        self._lit: set[Host] = set()
        self._slow: set[str] = set()

    @property
    def full_length(self) -> int:
        return len(self._layout.rows)

    @property
    def selected_names(self) -> list[str]:
        return [self.host.name] if self.host else []

    def heading(self) -> Line:
        board = self._monitor.board
        line: list[Span] = [("Map", "bold"), (f" {len(board.hosts):,}", "muted")]
        if self._layout.hosts_per_cell > 1:
            line.append((f", {self._layout.hosts_per_cell} a cell", "muted"))
        if self.trouble_only:
            line.append((" · trouble only", "changed"))
        return line

    def pin(self, host: Host | None) -> None:
        self.pinned = host

    def step(self, direction: int) -> None:
        """To the next host that the filter leaves lit."""
        hosts = [host for row in self._layout.rows for host in row.hosts if host in self._lit or host is self.host]
        if self.host in hosts:
            self.pin(hosts[max(0, min(hosts.index(self.host) + direction, len(hosts) - 1))])

    def move(self, rows: int) -> None:
        for number, row in enumerate(self._layout.rows):
            if self.host in row.hosts:
                target = self._layout.rows[max(0, min(number + rows, self.full_length - 1))]
                self.pin(target.hosts[min(row.hosts.index(self.host), len(target.hosts) - 1)])

    def search(self, text: str) -> None:
        super().search(text)
        self.pin(None)

    def as_text(self) -> str:
        return "\n".join(plain(self.row(index)[0]) for index in range(self.full_length))

    def sync(self) -> None:
        board, now = self._monitor.board, self._monitor.now
        width = self.app.size.width - 5
        if (board, len(board.hosts), width, self.most_rows) != self._laid_out:
            self._laid_out = (board, len(board.hosts), width, self.most_rows)
            self._layout = _lay_out(list(board.hosts.values()), width, self.most_rows)
        if (board, self._monitor.frame, self.query_text, self.trouble_only) != self._loaded:
            self._loaded = (board, self._monitor.frame, self.query_text, self.trouble_only)
            self.listed = list_hosts(board, now, self.query_text, trouble=self.trouble_only, busy_first=True)
            self._lit = set(self.listed)
            self._slow = slow_hosts(board, now)
        is_pinned = self.pinned is not None and board.hosts.get(self.pinned.name) is self.pinned
        self.host = self.pinned if is_pinned else next(iter(self.listed), None)
        self._set_length(self.full_length)
        self._repaint_changes()

    def row(self, index: int) -> tuple[Line, str]:
        layout = self._layout
        if index >= len(layout.rows):
            return (), "background"
        group, hosts = layout.rows[index]
        size, gap = layout.hosts_per_cell, " " * (layout.cell_width - 1)
        cells = [self._cell(hosts[start : start + size]) for start in range(0, len(hosts), size)]
        line: list[Span] = [(" ", ""), *self._label(group)]
        for (glyph, role), run in groupby(cells):
            count = len(list(run))
            if "reverse" in role and gap:
                line += [(glyph, role), (gap, "")] * count
            else:
                line.append(((glyph + gap) * count, role))
        return line, "background"

    def on_click(self, event: events.Click) -> None:
        layout, offset = self._layout, event.get_content_offset(self)
        if offset is None or offset.y >= len(layout.rows):
            return
        hosts = layout.rows[offset.y].hosts
        start = (offset.x - 1 - layout.label_width) // layout.cell_width * layout.hosts_per_cell
        if 0 <= start < len(hosts):
            self.pin(max(hosts[start : start + layout.hosts_per_cell], key=lambda host: host.state))

    def _label(self, group: str) -> Line:
        width = self._layout.label_width
        if not (group and width):
            return [(" " * width, "")]
        hosts = self._layout.groups[group]
        failed = sum(host.verdict in FAILURES for host in hosts)
        count = (f"✗{failed} ", "failed bold") if failed else (f"{len(hosts):,} ", "muted")
        return spread([(group, "bold")], [count], width)

    def _cell(self, hosts: list[Host]) -> tuple[str, str]:
        lit = [host for host in hosts if host in self._lit]
        state = max((host.state for host in lit), default=State.PENDING)
        glyph, role = CELLS[state], ROLES[state]
        if state is State.RUNNING and any(host.name in self._slow for host in lit):
            role = "slow bold reverse"
        elif is_trouble(state) and state is not State.STOPPED:
            role += " bold reverse"
        if any(host.name in self._marked for host in hosts):
            glyph = "●"
        if self.host in hosts:
            role = "text bold reverse underline"
        return glyph, role


def _lay_out(hosts: list[Host], width: int, most_rows: int) -> _Layout:
    """The roomiest that fits: a cell for each host matters more than fine groups, and those more than gaps."""
    groupings = [_grouped(hosts, finest=True), _grouped(hosts, finest=False), {"": hosts}]
    hosts_per_cell = 1
    while True:
        for layout in _layouts(groupings, width, hosts_per_cell):
            if len(layout.rows) <= max(1, most_rows):
                return layout
        hosts_per_cell += 1


def _layouts(groupings: Sequence[Grouping], width: int, hosts_per_cell: int) -> Iterator[_Layout]:
    for groups in groupings:
        longest = max((len(f"{name} {len(hosts):,}") + 2 for name, hosts in groups.items() if name), default=0)
        label_width = min(longest, _LONGEST_LABEL, width // 4)
        for cell_width in (2, 1) if hosts_per_cell == 1 else (1,):
            length = max(1, (width - label_width) // cell_width) * hosts_per_cell
            rows = []
            for name, hosts in groups.items():
                starts = range(0, len(hosts), length)
                rows += [_Row("" if start else name, hosts[start : start + length]) for start in starts]
            yield _Layout(groups, rows, label_width, hosts_per_cell, cell_width)


def _grouped(hosts: list[Host], *, finest: bool) -> Grouping:
    """Each host under its smallest group, or under its largest that is not everyone's."""
    sizes = Counter(group for host in hosts for group in host.groups)
    groups: Grouping = defaultdict(list)
    for host in hosts:
        telling = [group for group in host.groups if sizes[group] < len(hosts)] or list(host.groups)
        choose = min if finest else max
        groups[choose(telling, key=sizes.__getitem__, default=_UNGROUPED)].append(host)
    return dict(sorted(groups.items()))
