"""What stays on the terminal after the screen has closed: the failures, the recap and callback plugins' text."""

from __future__ import annotations

from collections.abc import Collection

from ...core.events import Event, HostFinished, ItemFinished, Log, Outcome, RunFinished, Status, TaskInfo, TaskStarted
from ...core.settings import Settings
from .default import failure_line, failure_role, task_title
from .printer import Part, Printer, banner
from .recap import show_ending, some_hosts
from .results import ResultFormatter

SHOWN_FAILURES = 50
SHOWN_ITEMS = 5
SHOWN_CHARACTERS = 4000
SHOWN_LINES = 20  # of what callback plugins print during the run


class Summary:
    """A listener. Failures that were ignored or rescued are left out."""

    def __init__(self, settings: Settings) -> None:
        self.end: RunFinished | None = None
        self._settings = settings
        self._formatter = ResultFormatter(settings)
        self._tasks: dict[int, TaskInfo] = {}
        self._failed_items: dict[str, list[Part]] = {}
        self._failures: list[tuple[int, str, list[Part]]] = []  # by task and host
        self._left_out: list[str] = []
        self._printed: list[str] = []
        self._printed_lines = 0
        self._printed_at_end: list[str] = []

    def __call__(self, event: Event) -> None:
        if isinstance(event, HostFinished):
            items = self._failed_items.pop(event.host, [])
            if _is_failure(event) and not (event.ignored or event.rescued):
                if len(self._failures) < SHOWN_FAILURES:
                    self._failures.append((event.task_id, event.host, items or self._describe(event)))
                else:
                    self._left_out.append(event.host)
        elif isinstance(event, ItemFinished):
            if _is_failure(event):
                items = self._failed_items.setdefault(event.host, [])
                if len(items) < 2 * SHOWN_ITEMS:  # each has an error and a result
                    items += self._describe(event)
        elif isinstance(event, TaskStarted):
            self._tasks[event.task.id] = event.task
        elif isinstance(event, RunFinished):
            self.end = event
        elif isinstance(event, Log) and event.printed == "end":
            self._printed_at_end.append(event.text)
        elif isinstance(event, Log) and event.printed:
            self._printed_lines += event.text.count("\n") + 1
            if self._printed_lines <= SHOWN_LINES:
                self._printed.append(event.text)

    def forget(self, hosts: Collection[str]) -> None:
        """They are about to run again."""
        again = set(hosts)
        self.end = None
        self._printed, self._printed_lines, self._printed_at_end = [], 0, []
        self._failures = [(task_id, host, parts) for task_id, host, parts in self._failures if host not in again]
        self._left_out = [host for host in self._left_out if host not in again]

    def show(self, printer: Printer) -> None:
        by_task: dict[int, list[Part]] = {}
        for task_id, _, parts in self._failures:
            by_task.setdefault(task_id, []).extend(parts)
        for task_id, parts in by_task.items():
            printer.show(banner(task_title(self._tasks[task_id]), printer.width))
            for text, role in dict.fromkeys(parts):
                printer.show(text, role)
        if others := self._left_out:
            printer.show(f"\nTasks also failed on {some_hosts(others)}. `callboard replay` has them all.", "error")
        if self.end:
            show_ending(printer, self._settings, self.end)
        during = self._printed
        if self._printed_lines > SHOWN_LINES:
            during = [f"Callback plugins printed {self._printed_lines:,} lines during the run, which are in its log."]
        for text in during + self._printed_at_end:
            printer.show(text)

    def _describe(self, event: Outcome) -> list[Part]:
        parts = []
        if event.error:
            parts.append((f"[ERROR]: {_clip(event.error)}\n", "error"))
        line = failure_line(event, self._tasks[event.task_id], self._formatter)
        return [*parts, (_clip(line), failure_role(event))]


def _is_failure(event: Outcome) -> bool:
    return event.status in (Status.FAILED, Status.UNREACHABLE)


def _clip(text: str) -> str:
    if len(text) <= SHOWN_CHARACTERS:
        return text
    half = SHOWN_CHARACTERS // 2
    return f"{text[:half]} [{len(text) - 2 * half:,} characters left out] {text[-half:]}"
