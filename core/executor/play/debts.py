"""The handlers that a run leaves undone. A rerun finds the files already changed, and would not notify them."""

from __future__ import annotations

from collections import Counter, defaultdict

from msgspec import Struct

from ...playbook.model import Task
from ...playbook.play import Play

TaskKey = tuple[str, object]


def key_of(task: Task) -> TaskKey:
    """What tells a task in another run, before which its file may have been edited."""
    path, line, column = task.origin or ("", 0, 0)
    return str(path), task.name or task.listen or (line, column)


class Debt(Struct, frozen=True):
    title: str
    notified_by: TaskKey | None


PlayDebts = dict[str, dict[TaskKey, Debt]]  # by host, and then by handler


class Debts:
    def __init__(self, inherited: Debts | None = None) -> None:
        self._by_play: defaultdict[tuple[str, str, int], PlayDebts] = defaultdict(dict)
        self._namesakes: Counter[tuple[str, str]] = Counter()
        if inherited:
            self._by_play = inherited._by_play

    def of_next_play(self, play: Play) -> PlayDebts:
        """Call it once for each play, in order. The play's batches keep what it returns up to date."""
        name = str(play.origin.path if play.origin else ""), str(play.data.get("name", ""))
        self._namesakes[name] += 1
        return self._by_play[*name, self._namesakes[name]]
