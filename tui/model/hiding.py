"""What a screen is shown until the operator reveals it. Screens are looked at by others, shared and recorded."""

from __future__ import annotations

from typing import TypeVar

from msgspec.structs import replace

from ...core import events
from ...core.event_masking import masked

_FROM_HOSTS = (events.Outcome, events.Retrying, events.HostHeld, events.ChangeProposed, events.Log)

E = TypeVar("E", bound=events.Event)


def for_screen(event: E) -> E:
    """Masks vault values and known passwords. What the playbook says on purpose stays, unless it read a vault."""
    if _read_a_vault(event):
        return masked(event, sensitive=True)
    if not isinstance(event, _FROM_HOSTS) or (isinstance(event, events.Outcome) and event.always_show):
        return event
    shown: E = masked(event, sensitive=True)
    if shown is not event and isinstance(event, events.ItemFinished):
        return replace(shown, label=event.label)
    return shown


def _read_a_vault(event: events.Event) -> bool:
    if isinstance(event, events.QuestionAsked):
        return event.question.vaulted
    if isinstance(event, events.TaskStarted):
        return bool(event.task.stored_name)
    return event.vaulted and not isinstance(event, events.Output)  # live output comes masked
