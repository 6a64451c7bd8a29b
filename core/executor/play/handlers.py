"""Which handlers each host has been notified of."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

from ...errors import UndefinedError
from ...playbook.model import Block, Scope, Task
from ...playbook.play import Play
from ...runtime import display, vault_reads
from ...templating import Templar, is_template


class Handlers:
    """A notification is kept as a name until the flush, so that a handler loaded meanwhile can take it."""

    def __init__(self, play: Play, templar_for: Callable[[Scope], Templar]) -> None:
        self._play = play
        self._templar_for = templar_for
        self._names: dict[int, str] = {}
        self._vault_in_names = False
        self._notified: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._due: defaultdict[str, dict[int, Task]] = defaultdict(dict)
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

    def flush(self, host: str) -> Block | None:
        """All of the play's handlers, if any is due for this host. See `is_due`."""
        self._make_due(host)
        return self._block if self._due[host] else None

    def is_due(self, host: str, handler: Task) -> bool:
        return handler.id in self._due[host]

    def mark_run(self, host: str, handler: Task) -> None:
        self._due[host].pop(handler.id, None)

    def pending(self) -> list[tuple[str, str]]:
        """Each handler's title and host, for those that were notified and did not run."""
        for host in list(self._notified):
            self._make_due(host)
        return [(task.title(self._name(task)), host) for host, due in self._due.items() for task in due.values()]

    def is_pending_vaulted(self) -> bool:
        """Whether a title that `pending` gave may hold a vault value."""
        due = [task for tasks in self._due.values() for task in tasks.values()]
        return any(self._vault_in_names or vault_reads.is_in_vaulted_file(task.origin) for task in due)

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

    def _name(self, handler: Task) -> str:
        if not is_template(handler.name):
            return handler.name
        if handler.id not in self._names:
            try:
                with vault_reads.apart() as reads:
                    self._names[handler.id] = str(self._templar_for(handler.scope).render(handler.name))
                self._vault_in_names |= reads.vault
            except UndefinedError as error:
                if not handler.listen:
                    problem = f"its name cannot be rendered without a host, and it has no listen topics: {error}"
                    display.warn(f"Handler '{handler.name}' is unusable because {problem}", handler.origin)
                return ""
        return self._names[handler.id]
