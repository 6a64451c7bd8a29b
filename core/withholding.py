"""What may be kept of an event: in the journal, in `--json` and in the log file."""

from __future__ import annotations

from enum import Enum
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from .event_masking import SAFE_FIELDS, masked
from .events import (
    NO_LOG_FAILURE,
    WITHHELD,
    Change,
    ChangeProposed,
    Event,
    Included,
    Outcome,
    PlayStarted,
    QuestionAsked,
    Subject,
    TaskInfo,
    TaskStarted,
)
from .runtime import vault_reads

WITHHELD_TEXT = "Withheld, since it may hold a vault value."
_SENTENCES = ("error", "text", "note", "words")
_VERDICTS = ("changed", "failed", "skipped", "unreachable")

Record = TypeVar("Record", bound=Struct)


def for_storage(event: Event) -> Event:
    """The same object comes back if nothing had to be taken out."""
    if isinstance(event, QuestionAsked):
        event = _stored_question(event)
    elif isinstance(event, ChangeProposed):  # a task that did not run has not said which arguments are secret
        event = replace(event, previews=tuple(replace(preview, arguments=()) for preview in event.previews))
    elif isinstance(event, TaskStarted) and event.task.stored_name:
        event = replace(event, task=_stored_task(event.task), withheld=True)
    elif isinstance(event, PlayStarted | Included) and vault_reads.names:
        event = replace(event, tasks=tuple(map(_stored_task, event.tasks)))
    change = event.change if isinstance(event, Outcome) else None
    if event.vaulted:
        event = replace(_emptied(event), vaulted=False, withheld=True)
    if change and (event.withheld or change != _stored_change(change)):
        event = replace(event, change=_stored_change(change))
    # A value can also come back by a way that we do not see, such as a file on the host.
    return masked(event, sensitive=True)


def _stored_question(event: QuestionAsked) -> QuestionAsked:
    question = event.question
    default = None if question.hidden else question.default
    return replace(event, question=replace(question, default=default, vaulted=False), vaulted=question.vaulted)


def _stored_change(change: Change) -> Change:
    subject = change.subject
    return Change(subject and Subject(subject.kind, subject.stored_name or subject.name), change.unchecked)


def _stored_task(task: TaskInfo) -> TaskInfo:
    return replace(task, name=task.stored_name, stored_name="") if task.stored_name else task


def _emptied(record: Record) -> Record:
    """Every field but the safe ones, so a field that is added later is withheld too."""
    fields = [name for name in record.__struct_fields__ if name not in SAFE_FIELDS]
    return replace(record, **{name: _stand_in(record, name, getattr(record, name)) for name in fields})


def _stand_in(record: Struct, name: str, value: Any) -> Any:
    if name == "result":
        return _result(value)
    if not value or isinstance(value, int | float | Enum | TaskInfo):
        return value
    if name == "error" and getattr(record, "no_log", False) and value.startswith(NO_LOG_FAILURE):
        return value
    if name in ("pending_handlers", "declined"):
        return {WITHHELD: tuple(dict.fromkeys(host for hosts in value.values() for host in hosts))}
    if isinstance(value, str):
        return WITHHELD_TEXT if name in _SENTENCES else WITHHELD
    if isinstance(value, Struct):
        return _emptied(value)
    if isinstance(value, tuple) and isinstance(value[0], Struct):
        return tuple(_stand_in(record, name, part) for part in value)
    return type(value)()


def _result(result: dict[str, Any]) -> dict[str, Any]:
    verdicts = {key: result[key] for key in _VERDICTS if isinstance(result.get(key), bool)}
    return verdicts | {"msg": WITHHELD_TEXT}
