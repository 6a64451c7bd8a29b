"""Time left, from how long the same tasks took in the last run of the playbook."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from ...core import events

Milestone = tuple[str, int, str, int]  # a task's file, line and action, and how often it had started before

_PACE_NEEDS = 5.0  # seconds of the last run that must be behind us before we trust today's pace
_SLOWEST_PACE = 4.0


class Timeline:
    """When each task first started, in seconds of work: the time spent waiting for a person is left out."""

    KINDS = (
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

    def __init__(self, history: Iterable[events.Event] = ()) -> None:
        self.milestones: dict[Milestone, float] = {}
        self._worked = 0.0
        self._at: float | None = None
        self._waits: set[tuple[str, object]] = set()
        self._seen_in_batch: set[int] = set()
        self._starts: Counter[tuple[str, int, str]] = Counter()
        for event in history:
            self.apply(event)

    def apply(self, event: events.Event) -> None:
        self._worked = self.worked(event.at)
        self._at = event.at
        match event:
            case events.PlayStarted():
                self._seen_in_batch.clear()
            case events.TaskStarted(task=task) if task.id not in self._seen_in_batch:
                self._seen_in_batch.add(task.id)
                place = (task.path, task.line, task.action)
                self.milestones[(*place, self._starts[place])] = self._worked
                self._starts[place] += 1
            case events.QuestionAsked() | events.QuestionClosed():
                waits = isinstance(event, events.QuestionAsked) and event.question.seconds is None
                self._set_waiting(("question", event.id), waits)
            case events.ChangeProposed() | events.ProposalClosed():
                self._set_waiting(("proposal", event.id), isinstance(event, events.ChangeProposed))
            case events.HostHeld() | events.HostReleased():
                self._set_waiting(("hold", event.host), isinstance(event, events.HostHeld))
            case events.SteeringChanged():
                self._set_waiting(("pause", None), event.paused)

    def worked(self, now: float | None = None) -> float:
        if now is None or self._at is None or self._waits:
            return self._worked
        return self._worked + max(0.0, now - self._at)

    def _set_waiting(self, reason: tuple[str, object], waiting: bool) -> None:
        if waiting:
            self._waits.add(reason)
        else:
            self._waits.discard(reason)


def seconds_left(today: Timeline, last: Timeline, now: float) -> float | None:
    """None if the two runs have no task in common yet."""
    shared = next((milestone for milestone in reversed(today.milestones) if milestone in last.milestones), None)
    if shared is None:
        return None
    reached_then, reached_today = last.milestones[shared], today.milestones[shared]
    pace = reached_today / reached_then if reached_then >= _PACE_NEEDS else 1.0
    pace = min(_SLOWEST_PACE, max(1 / _SLOWEST_PACE, pace))
    following = next((at for at in last.milestones.values() if at > reached_then), last.worked())
    # A task that overruns eats only its own share.
    this_task = max(0.0, (following - reached_then) * pace - (today.worked(now) - reached_today))
    return this_task + (last.worked() - following) * pace
