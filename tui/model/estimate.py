"""Time left, from how long the same tasks took in the last run of the playbook."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct

from ...core import events

_PACE_NEEDS = 5.0  # seconds of the last run that must be behind us before we trust today's pace
_SLOWEST_PACE = 4.0
_TOLERATED_OVERRUN = 3.0  # seconds, or as long again as the task was to take


class Timeline(Struct):
    """When each task first started, in seconds of work: the time spent waiting for a person is left out."""

    KINDS: ClassVar = (
        events.RunStarted,
        events.PlayStarted,
        events.TaskStarted,
        events.QuestionAsked,
        events.QuestionClosed,
        events.ChangeProposed,
        events.ProposalClosed,
        events.HostHeld,
        events.HostReleased,
        events.SteeringChanged,
        events.RunFinished,
    )

    milestones: dict[str, float] = {}  # by a task's file, line and action, and how often it had started before
    batch_sizes: list[int] = []
    worked_so_far: float = 0.0
    at: float | None = None
    waits: set[str] = set()
    seen_in_batch: set[int] = set()
    starts: dict[str, int] = {}

    @classmethod
    def of(cls, history: Iterable[events.Event]) -> Timeline:
        timeline = cls()
        for event in history:
            timeline.apply(event)
        return timeline

    def apply(self, event: events.Event) -> None:
        self.worked_so_far = self.worked(event.at)
        self.at = event.at
        match event:
            case events.PlayStarted():
                self.seen_in_batch.clear()
                self.batch_sizes.append(len(event.hosts) + len(event.later_hosts))
            case events.TaskStarted(task=task) if task.id not in self.seen_in_batch:
                self.seen_in_batch.add(task.id)
                place = f"{task.path}:{task.line} {task.action}"
                self.starts[place] = self.starts.get(place, 0) + 1
                self.milestones[f"{place} {self.starts[place]}"] = self.worked_so_far
            case events.QuestionAsked() | events.QuestionClosed():
                waits = isinstance(event, events.QuestionAsked) and event.question.seconds is None
                self._set_waiting(f"question {event.id}", waits)
            case events.ChangeProposed() | events.ProposalClosed():
                self._set_waiting(f"proposal {event.id}", isinstance(event, events.ChangeProposed))
            case events.HostHeld() | events.HostReleased():
                self._set_waiting(f"hold {event.host}", isinstance(event, events.HostHeld))
            case events.SteeringChanged():
                self._set_waiting("pause", event.paused)

    def worked(self, now: float | None = None) -> float:
        if now is None or self.at is None or self.waits:
            return self.worked_so_far
        return self.worked_so_far + max(0.0, now - self.at)

    def _set_waiting(self, reason: str, waiting: bool) -> None:
        if waiting:
            self.waits.add(reason)
        else:
            self.waits.discard(reason)


def seconds_left(today: Timeline, last: Timeline, now: float) -> float | None:
    """None while the last run is no guide: the hosts differ, this task is new, or it takes far longer than it did."""
    latest = next(reversed(today.milestones), None)
    if latest not in last.milestones or today.batch_sizes != last.batch_sizes[: len(today.batch_sizes)]:
        return None
    reached_then, reached_today = last.milestones[latest], today.milestones[latest]
    pace = reached_today / reached_then if reached_then >= _PACE_NEEDS else 1.0
    pace = min(_SLOWEST_PACE, max(1 / _SLOWEST_PACE, pace))
    following = next((at for at in last.milestones.values() if at > reached_then), last.worked())
    expected = (following - reached_then) * pace
    this_task = expected - (today.worked(now) - reached_today)
    if -this_task > max(_TOLERATED_OVERRUN, expected):
        return None
    return max(0.0, this_task) + (last.worked() - following) * pace
