"""Which handlers each host has been notified of."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from ...playbook.model import Block, Task
from ...playbook.play import Play
from ...runtime import vault_reads
from .debts import Debt, PlayDebts, TaskKey, key_of


class Handlers:
    """A notification is kept as a name until the flush, so that a handler loaded meanwhile can take it."""

    def __init__(self, play: Play, name_of: Callable[[Task], str], debts: PlayDebts) -> None:
        self.was_any_left = False  # due at the end of an earlier batch; `close` adds this batch
        self._play = play
        self._name = name_of
        self._debts = debts
        self._notified: defaultdict[str, dict[str, Task]] = defaultdict(dict)  # each name, and the task that gave it
        self._recalled: defaultdict[str, list[Task]] = defaultdict(list)  # an earlier run's debts, for the next flush
        self._notifiers: dict[tuple[str, int], TaskKey | None] = {}  # by host and handler
        self._latest: dict[str, Task] = {}  # the handler that each host came to last
        self._unfinished: set[str] = set()  # the hosts that have yet to get through it
        self._due: defaultdict[str, dict[int, Task]] = defaultdict(dict)
        self._owing: set[str] = set()  # the hosts for which any is due
        self._failed: defaultdict[str, dict[int, Task]] = defaultdict(dict)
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

    def notify(self, host: str, name: str, notifier: Task, *, flushing: bool) -> None:
        self._notified[host][name] = notifier
        if flushing:
            self._make_due(host)

    def pass_task(self, host: str, task: Task) -> None:
        """The host got through this task. What it notified in an earlier run, and is still owed, counts as notified."""
        self._unfinished.discard(host)
        if self._debts.get(host):
            self.recall(host, notified_by=key_of(task))

    def recall(self, host: str, notified_by: TaskKey | None = None) -> None:
        """Notify the handlers that the host is owed, by default all."""
        debts = self._debts.get(host)
        if not debts:
            return
        handlers = {key_of(handler): handler for group in self._play.handlers for handler in group}
        for key, debt in list(debts.items()):
            if key in handlers and notified_by in (None, debt.notified_by):
                del debts[key]
                self._recalled[host].append(handlers[key])
                self._notifiers[host, handlers[key].id] = debt.notified_by

    def flush(self, host: str) -> tuple[Block, int]:
        """All of the play's handlers, and how many of them this flush passes by. See `is_due`."""
        self._make_due(host)
        self._included.pop(host, None)
        return self._block, min(self._passed.pop(host, 0), len(self._block.sections[0]))

    def count_included(self, host: str, task: Task) -> None:
        self._included[host] += 1
        if task.kind != "meta":
            self._unfinished.add(host)

    def break_off(self, host: str, passed: int) -> None:
        """As in Ansible, the next flush starts that far down the list, and further for each included task that ran."""
        self._passed[host] = passed + self._included[host]
        if host in self._unfinished:
            self._unfinished.discard(host)
            self._failed[host][self._latest[host].id] = self._latest[host]

    def drop_due(self) -> bool:
        dropped = bool(self._owing)
        self.was_any_left = False
        self._due.clear()
        self._owing.clear()
        return dropped

    def is_notified(self, host: str) -> bool:
        return bool(self._notified.get(host) or self._recalled.get(host) or self._due.get(host))

    def is_any_due(self) -> bool:
        return self.was_any_left or bool(self._owing)

    def is_due(self, host: str, handler: Task) -> bool:
        return handler.id in self._due[host]

    def mark_run(self, host: str, handler: Task) -> None:
        self._due[host].pop(handler.id, None)
        if not self._due[host]:
            self._owing.discard(host)
        self._failed[host].pop(handler.id, None)
        self._debts.get(host, {}).pop(key_of(handler), None)
        self._latest[host] = handler
        if handler.kind != "meta":
            self._unfinished.add(host)

    def close(self, hosts: list[str]) -> list[tuple[str, str]]:
        """Note what a rerun would owe. Returns the title and host of each handler that was notified and did not run."""
        self.was_any_left = self.is_any_due()
        pending = []
        for host in hosts:
            self._make_due(host)
            if host in self._unfinished:
                self._due[host][self._latest[host].id] = self._latest[host]
            self._owe(host, self._due[host].values())
            pending += [(debt.title, host) for debt in self._debts.get(host, {}).values()]
            self._owe(host, self._failed[host].values())
        return pending

    def is_pending_vaulted(self, vaulted_names: set[int]) -> bool:
        """Whether a title that `close` gave may hold a vault value."""
        due = [task for tasks in (*self._due.values(), *self._failed.values()) for task in tasks.values()]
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
        handlers = self._recalled.pop(host, [])
        for name, notifier in self._notified.pop(host, {}).items():
            for handler in self.matching(name):
                handlers.append(handler)
                self._notifiers[host, handler.id] = key_of(notifier)
        if handlers:
            self._due[host] |= {handler.id: handler for handler in handlers}
            self._owing.add(host)

    def _owe(self, host: str, handlers: Iterable[Task]) -> None:
        for handler in handlers:
            debt = Debt(handler.title(self._name(handler)), self._notifiers.get((host, handler.id)))
            self._debts.setdefault(host, {})[key_of(handler)] = debt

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
