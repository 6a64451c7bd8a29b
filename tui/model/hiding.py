"""What a screen is shown until the operator reveals it. Screens are looked at by others, shared and recorded."""

from __future__ import annotations

from typing import Any, TypeVar

from msgspec.structs import replace

from ...core import events
from ...core.event_masking import masked
from ...core.values.masking import MASK

_FROM_HOSTS = (events.Outcome, events.Retrying, events.HostHeld, events.ChangeProposed, events.Log)

E = TypeVar("E", bound=events.Event)


def for_screen(event: E) -> E:
    """Masks vault values and known passwords. What the playbook says on purpose stays, unless it read a vault."""
    if _read_a_vault(event):
        return _without_old_secrets(masked(event, sensitive=True))
    if not isinstance(event, _FROM_HOSTS) or (isinstance(event, events.Outcome) and event.always_show):
        return event
    shown: E = masked(event, sensitive=True)
    if shown is not event and isinstance(event, events.ItemFinished):
        return replace(shown, label=event.label)
    return shown


def _without_old_secrets(event: E) -> E:
    if isinstance(event, events.Outcome) and event.change:
        return replace(event, change=replace(event.change, diffs=tuple(map(_mask_replaced, event.change.diffs))))
    if isinstance(event, events.ChangeProposed):
        previews = (replace(preview, diffs=tuple(map(_mask_replaced, preview.diffs))) for preview in event.previews)
        return replace(event, previews=tuple(previews))
    return event


def _mask_replaced(diff: dict[str, Any]) -> dict[str, Any]:
    """The password that a vault value replaces is in no vault, but its line starts alike."""
    before, after = diff.get("before"), diff.get("after")
    if not (isinstance(before, str) and isinstance(after, str) and MASK in after):
        return diff
    kept = set(after.split("\n"))
    starts = sorted({line.partition(MASK)[0] for line in kept if MASK in line}, key=len)

    def shown(line: str) -> str:
        start = next(filter(line.startswith, starts), None)
        return line if start is None or line in kept else f"{start}{MASK} (the old value)"

    return diff | {"before": "\n".join(map(shown, before.split("\n")))}


def _read_a_vault(event: events.Event) -> bool:
    if isinstance(event, events.QuestionAsked):
        return event.question.vaulted
    if isinstance(event, events.TaskStarted):
        return bool(event.task.stored_name)
    return event.vaulted and not isinstance(event, events.Output)  # live output comes masked
