"""Which handlers each host has been notified of."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable

from ...playbook.model import Block, Task
from ...playbook.play import Play
from ...runtime import vault_reads


class Handlers:
    """A notification is kept as a name until the flush, so that a handler loaded meanwhile can take it."""

    def __init__(self, play: Play, name_of: Callable[[Task], str]) -> None:
        self._play = play
        self._name = name_of
        self._notified: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._due: defaultdict[str, dict[int, Task]] = defaultdict(dict)
        self._owing: set[str] = set()  # the hosts for which any is due
        self._included: Counter[str] = Counter()  # tasks that handlers have included in the host's present flush
        self._passed: dict[str, int] = {}
        self._group_count = -1
        self._matches: dict[str, list[Task]] = {}
        self._block = Block([])

    def matching(self, name: str) -> list[Task]:
        """The one handler of that name, and all that listen to it. A later group hides an earlier one's names."""
        self._refresh()
        if name not in self._matches:
            self._matches[name] = self._find(name)
        return self._matches[name]

    def known_names(self) -> list[str]:
        names = []
        for group in self._play.handlers:
            for handler in group:
                names += [handler.name, *handler.listen]
        return names

    def notify(self, host: str, name: str, *, flushing: bool) -> None:
        self._notified[host][name] = None
        if flushing:
            self._make_due(host)

    def flush(self, host: str) -> tuple[Block, int]:
        """All of the play's handlers, and how many of them this flush passes by. See `is_due`."""
        self._make_due(host)
        self._included.pop(host, None)
        return self._block, min(self._passed.pop(host, 0), len(self._block.sections[0]))

    def count_included(self, host: str) -> None:
        self._included[host] += 1

    def break_off(self, host: str, passed: int) -> None:
        """As in Ansible, the next flush starts that far down the list, and further for each included task that ran."""
        self._passed[host] = passed + self._included[host]

    def drop_due(self) -> bool:
        dropped = self.is_any_due()
        self._due.clear()
        self._owing.clear()
        return dropped

    def is_notified(self, host: str) -> bool:
        return bool(self._notified.get(host) or self._due.get(host))

    def is_any_due(self) -> bool:
        return bool(self._owing)

    def is_due(self, host: str, handler: Task) -> bool:
        return handler.id in self._due[host]

    def mark_run(self, host: str, handler: Task) -> None:
        self._due[host].pop(handler.id, None)
        if not self._due[host]:
            self._owing.discard(host)

    def pending(self) -> list[tuple[str, str]]:
        """Each handler's title and host, for those that were notified and did not run."""
        for host in list(self._notified):
            self._make_due(host)
        return [(task.title(self._name(task)), host) for host, due in self._due.items() for task in due.values()]

    def is_pending_vaulted(self, vaulted_names: set[int]) -> bool:
        """Whether a title that `pending` gave may hold a vault value."""
        due = [task for tasks in self._due.values() for task in tasks.values()]
        return any(task.id in vaulted_names or vault_reads.is_in_vaulted_file(task.origin) for task in due)

    def _find(self, name: str) -> list[Task]:
        handlers = [handler for group in reversed(self._play.handlers) for handler in group]
        named = []
        for handler in handlers:
            if name in self._spellings(self._name(handler), handler):
                named.append(handler)
                break
        listeners: dict[str | int, Task] = {}  # of listeners with one name, only the first runs
        for handler in handlers:
            if any(name in self._spellings(topic, handler) for topic in handler.listen):
                listeners.setdefault(self._name(handler) or handler.id, handler)
        return named + list(listeners.values())

    def _make_due(self, host: str) -> None:
        self._refresh()
        for name in self._notified.pop(host, ()):
            self._due[host] |= {handler.id: handler for handler in self.matching(name)}
            self._owing.add(host)

    def _refresh(self) -> None:
        if self._group_count != len(self._play.handlers):
            self._group_count = len(self._play.handlers)
            self._matches = {}
            self._block = Block([handler for group in self._play.handlers for handler in group], flush=True)

    @staticmethod
    def _spellings(name: str, handler: Task) -> tuple[str, ...]:
        role = handler.scope.role
        if not name:
            return ()
        if role is None:
            return (name,)
        return name, f"{role.name} : {name}", f"{role.full_name} : {name}"
