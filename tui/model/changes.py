"""What a run changed, or a dry run would: gathered by what each change is about, with equal ones folded."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from msgspec import Struct

from ...core import events
from ...core.events import Change, Outcome, Status, TaskInfo
from ...core.subjects import subject_of
from ...core.values.identity import identity_of
from ...core.values.masking import MASK
from ...plugins.callback.diffs import hunk_rows, why_not_compared
from ..asking.proposal import describe_arguments
from .digest import diffs_of, without_own_name

KEPT_CHARACTERS = 64 * 2**20  # of all different diffs together
OTHER, UNCHECKED = "task", "unchecked"
KINDS = ("path", "package", "service", "user", "group", OTHER, UNCHECKED)
_CONTEXT = 3
_COMPARED = ("before", "after", "prepared", "src_binary", "dst_binary", "src_larger", "dst_larger")


class FoldedChange(Struct, eq=False):
    """One task's change of one thing, which is the same on these hosts."""

    kind: str
    subject: str  # empty if the task names none
    task: str
    hosts: list[str]
    rows: tuple[str, ...]  # of a diff, each with its sign; or what an unchecked task would be run with
    note: str


class _Content(Struct, eq=False):
    diffs: list[dict[str, Any]]
    arguments: dict[str, Any]
    rows: tuple[str, ...] | None = None  # comparing is slow, so it waits for a reader


class _Entry(NamedTuple):
    host: str
    kind: str
    subject: str
    task: str
    content: _Content
    note: str


class ChangeLog:
    """A listener. It may be read from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: list[_Entry] = []
        self._contents: dict[object, _Content] = {}
        self._room = KEPT_CHARACTERS
        self._tasks: dict[int, TaskInfo] = {}
        self._is_dry_run = False

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.RunStarted):
            self._is_dry_run = event.check
        elif isinstance(event, events.TaskStarted):
            self._tasks[event.task.id] = event.task
        elif isinstance(event, Outcome) and not (isinstance(event, events.HostFinished) and event.looped):
            task = self._tasks.get(event.task_id) or TaskInfo(event.task_id, "", "")
            if change := event.change or self._change_in_result(event, task):
                self._add(event, task, change)

    def start_rerun(self, hosts: Iterable[str]) -> None:
        """A second dry run replaces the first, and a real one adds to it."""
        again = set(hosts)
        with self._lock:
            self._entries = [entry for entry in self._entries if not (self._is_dry_run and entry.host in again)]

    def folded(self, is_wanted: Callable[[str], bool] = lambda host: True) -> list[FoldedChange]:
        """By kind, and then in the order of the run. A subject's changes stand together."""
        with self._lock:
            entries = [entry for entry in self._entries if is_wanted(entry.host)]
        subjects: dict[tuple[str, str, str], list[_Entry]] = {}
        for entry in entries:
            name = without_own_name(entry.subject, entry.host) if entry.kind == "path" else entry.subject
            subjects.setdefault((entry.kind, name, "" if name else entry.task), []).append(entry)
        found = [change for (_, name, _), alike in subjects.items() for change in _fold(name, alike)]
        return sorted(found, key=lambda change: KINDS.index(change.kind))

    def _change_in_result(self, outcome: Outcome, task: TaskInfo) -> Change | None:
        """For a task that only says that it changed, and for journals that have no `change`."""
        result = outcome.result
        if outcome.status is Status.SKIPPED:
            return Change(unchecked=True) if self._is_dry_run and "check mode" in str(result.get("msg")) else None
        if outcome.status is not Status.CHANGED:
            return None
        invocation = result.get("invocation")
        arguments = invocation.get("module_args") if isinstance(invocation, dict) else None
        return Change(subject_of(task.action, arguments if isinstance(arguments, dict) else result))

    def _add(self, outcome: Outcome, task: TaskInfo, change: Change) -> None:
        kind = change.subject.kind if change.subject and change.subject.kind in KINDS else OTHER
        diffs = [{key: diff[key] for key in _COMPARED if key in diff} for diff in diffs_of(outcome)]
        content, note = self._content(diffs, change.arguments), _note(outcome, change)
        if content is None:
            content, note = _Content([], {}), "Its diff is past the limit of what the screen keeps."
        subject = change.subject.name if change.subject else ""
        with self._lock:
            entry = _Entry(outcome.host, UNCHECKED if change.unchecked else kind, subject, task.name, content, note)
            self._entries.append(entry)

    def _content(self, diffs: list[dict[str, Any]], arguments: dict[str, Any]) -> _Content | None:
        """Many hosts share one."""
        key = identity_of([diffs, arguments])
        if key not in self._contents:
            size = sum(len(text) for diff in diffs for text in diff.values() if isinstance(text, str))
            if size > self._room:
                return None
            self._room -= size
            self._contents[key] = _Content(diffs, arguments)
        return self._contents[key]


def _note(outcome: Outcome, change: Change) -> str:
    if outcome.no_log:
        return "Hidden by no_log."
    if outcome.withheld:
        return "It read a vault value, so the journal has no more."
    if outcome.vaulted and any(diff.get("after") == MASK for diff in change.diffs):
        return "Its diff is hidden, since it comes from a vault."
    notes = [f"On {outcome.delegate}."] if outcome.delegate else []
    if outcome.status is Status.OK and not change.unchecked:
        notes.append("The task reports it as unchanged.")
    return " ".join(notes)


def _fold(shared_name: str, entries: list[_Entry]) -> Iterator[FoldedChange]:
    subject = entries[0].subject if len({entry.subject for entry in entries}) == 1 else shared_name
    tasks = list(dict.fromkeys(entry.task for entry in entries))
    alike: dict[object, list[_Entry]] = {}
    for entry in entries:
        # The same edit may lie at other lines on another host.
        edit = tuple(row for row in _rows(entry.content) if not row.startswith("@@"))
        alike.setdefault((entry.task, entry.note, edit), []).append(entry)
    for first, *others in sorted(alike.values(), key=lambda same: (tasks.index(same[0].task), -len(same))):
        hosts = list(dict.fromkeys(entry.host for entry in (first, *others)))
        yield FoldedChange(first.kind, subject, first.task, hosts, _rows(first.content), first.note)


def _rows(content: _Content) -> tuple[str, ...]:
    if content.rows is None:
        rows = [row for diff in content.diffs for row in _diff_rows(diff)]
        rows += [f" {row}" for text in describe_arguments([content.arguments]) for row in text.splitlines()]
        content.rows = tuple(rows)
    return content.rows


def _diff_rows(diff: Mapping[str, Any]) -> Iterator[str]:
    yield from (f"\\ Not compared: the {reason}" for reason in why_not_compared(diff))
    before, after = diff.get("before"), diff.get("after")
    if isinstance(before, dict) and isinstance(after, dict):  # a mode or an owner
        for key in before | after:
            if before.get(key) != after.get(key):
                yield from (f"{sign}{key}: {side[key]}" for sign, side in (("-", before), ("+", after)) if key in side)
    else:
        for row in hunk_rows(diff, _CONTEXT):
            yield from row.split("\n")
    for row in str(diff.get("prepared") or "").splitlines():
        yield row if row.startswith(("+", "-", "@@")) else f" {row}"
