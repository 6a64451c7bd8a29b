"""The launcher's lists."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ....core.journal import RunRecord
from ...launcher import fuzzy
from ...launcher.choice import Choice, toggle
from ...launcher.reach import tag_counts
from ...launcher.state import Launcher
from ...model.past_run import mode_of, selection_of, shown_result, started_at
from ...plurals import counted
from ..widgets.lines import Line, Span, spread
from ..widgets.painter import Painter
from ..widgets.rows import RowList

_CHOSEN: Span = ("● ", "ok bold")
_LEFT_OUT: Span = ("✗ ", "failed bold")
_PLAIN: Span = ("· ", "faint")
_RESULT_ROLES = {"ok": "ok", "changed": "changed", "would change": "changed", "failed": "failed", "error": "failed"}


class Picker(RowList[str]):
    title = ""
    takes_one = False  # Enter chooses a row alone, and goes on to the next list
    leave_out_hint = ""

    def __init__(self, painter: Painter, launcher: Launcher) -> None:
        super().__init__(painter)
        self.launcher = launcher

    @property
    def choice(self) -> Choice:
        return self.launcher.choice

    def names(self) -> Iterable[str]:
        raise NotImplementedError

    def chosen(self) -> list[str]:
        """The choice's own list."""
        raise NotImplementedError

    def left_out(self) -> list[str]:
        return []

    def note(self, name: str) -> str:
        return ""

    def text_of(self, name: str) -> str:
        return name

    def summary(self) -> str:
        return ""

    def toggle(self, name: str) -> None:
        toggle(self.chosen(), name)

    def leave_out(self, name: str) -> None:
        pass

    def load(self) -> Sequence[str]:
        """What is chosen but unknown is listed too, so that it can be taken back."""
        names = dict.fromkeys(self.names())
        names = dict.fromkeys(name for name in (*self.chosen(), *self.left_out()) if name not in names) | names
        if not self.query_text:
            return list(names)
        found = {name: fuzzy.match(self.query_text, self.text_of(name)) for name in names}
        distances = {name: fuzzy.distance(places, name) for name, places in found.items() if places is not None}
        return sorted(distances, key=distances.__getitem__)

    def followed(self) -> int:
        first = next(iter(self.chosen()), None)
        return self.rows.index(first) if self.takes_one and not self.query_text and first in self.rows else 0

    def search(self, text: str) -> None:
        if text != self.query_text:
            self.pin(None if text else self.selected)
        super().search(text)

    def draw(self, row: str, width: int) -> Line:
        mark = _CHOSEN if row in self.chosen() else _LEFT_OUT if row in self.left_out() else _PLAIN
        places = fuzzy.match(self.query_text, row) or []
        role = "" if mark is _PLAIN else "bold"
        letters = [(letter, "accent bold" if place in places else role) for place, letter in enumerate(row)]
        note = self.note(row)
        return spread([mark, *(letters if places else [(row, role)])], [(note, "muted")] if note else [], width)


class Playbooks(Picker):
    title = "Playbooks"
    takes_one = True

    def names(self) -> Iterable[str]:
        return self.launcher.project.playbooks

    def chosen(self) -> list[str]:
        return self.choice.playbooks

    def when_empty(self) -> str:
        return super().when_empty() if self.query_text else "No playbook is here."


class Inventories(Picker):
    title = "Inventories"
    takes_one = True

    def names(self) -> Iterable[str]:
        return [*self.launcher.configured, *self.launcher.project.inventories]

    def chosen(self) -> list[str]:
        return self.choice.inventories

    def note(self, name: str) -> str:
        return "default" if name in self.launcher.configured else ""

    def when_empty(self) -> str:
        return super().when_empty() if self.query_text else "None found. e takes -i PATH."


class Hosts(Picker):
    title = "Hosts"
    leave_out_hint = "leave out"

    @property
    def _groups(self) -> dict[str, list[str]]:
        return (self.launcher.inventory and self.launcher.inventory.groups) or {"all": []}

    def names(self) -> Iterable[str]:
        groups = sorted(name for name, members in self._groups.items() if members and name != "all")
        return [*groups, *self._groups["all"]]

    def chosen(self) -> list[str]:
        return [term for term in self.choice.limit if not term.startswith("!")]

    def left_out(self) -> list[str]:
        return [term[1:] for term in self.choice.limit if term.startswith("!")]

    def toggle(self, name: str) -> None:
        toggle(self.choice.limit, f"!{name}" if name in self.left_out() else name)

    def leave_out(self, name: str) -> None:
        toggle(self.choice.limit, name if name in self.chosen() else f"!{name}")

    def note(self, name: str) -> str:
        return counted(len(self._groups[name]), "host") if name in self._groups else ""

    def summary(self) -> str:
        return "" if self.choice.limit else "all"

    def when_empty(self) -> str:
        inventory = self.launcher.inventory
        if self.query_text:
            return super().when_empty()
        if inventory is None:
            return "Reading…" if self.choice.playbooks else ""
        return "i asks the inventory." if inventory.unread else "No hosts."


class Tags(Picker):
    title = "Tags"
    leave_out_hint = "skip"

    def __init__(self, painter: Painter, launcher: Launcher) -> None:
        super().__init__(painter, launcher)
        self._counts: dict[str, int] = {}

    def names(self) -> Iterable[str]:
        self._counts = tag_counts((self.launcher.playbook and self.launcher.playbook.plays) or [])
        return self._counts

    def chosen(self) -> list[str]:
        return self.choice.tags

    def left_out(self) -> list[str]:
        return self.choice.skip_tags

    def toggle(self, name: str) -> None:
        toggle(self.left_out() if name in self.left_out() else self.chosen(), name)

    def leave_out(self, name: str) -> None:
        toggle(self.chosen() if name in self.chosen() else self.left_out(), name)

    def note(self, name: str) -> str:
        return f"{self._counts[name]:,}" if name in self._counts else ""

    def summary(self) -> str:
        return "" if self.chosen() or self.left_out() else "all"

    def when_empty(self) -> str:
        if self.query_text:
            return super().when_empty()
        if self.launcher.playbook is None:
            return "Reading…" if self.choice.playbooks else ""
        return "No tags." if self.launcher.playbook.plays is not None else ""


class RecentRuns(Picker):
    title = "Recent runs"

    def record(self, run_id: str) -> RunRecord:
        return next(run for run in self.launcher.runs if run.id == run_id)

    def names(self) -> Iterable[str]:
        return [run.id for run in self.launcher.runs]

    def chosen(self) -> list[str]:
        return []

    def text_of(self, name: str) -> str:
        return " ".join(text for text, _ in self._cells(name))

    def draw(self, row: str, width: int) -> Line:
        return spread(self._cells(row), (), width)

    def when_empty(self) -> str:
        return super().when_empty() if self.query_text else "None in this directory yet."

    def _cells(self, run_id: str) -> Line:
        run = self.record(run_id)
        result = self.launcher.run_states.get(run_id) or shown_result(run)
        selection = [
            f"{flag} {text}" for flag, text in zip(("-i", "-l", "-t"), selection_of(run.start), strict=True) if text
        ]
        return [
            (f"{started_at(run)}  ", "muted"),
            (f"{mode_of(run.start):5}  ", "running" if run.start.check else ""),
            (f"{result:12}  ", _RESULT_ROLES.get(result, "waiting")),
            (" ".join(run.start.playbooks), "bold"),
            (f"  {' '.join(selection)}", "muted"),
        ]
