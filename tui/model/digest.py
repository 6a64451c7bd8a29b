"""Reduces a result to what the board keeps of it: one line, and what tells it from other results."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from ...core.events import NO_LOG_FAILURE, HostFinished, ItemFinished, Outcome, Status
from ...core.values.text import clean
from .records import FAILURES, State

LONGEST_SUMMARY = 240
BOOKKEEPING = frozenset(
    {"changed", "failed", "skipped", "unreachable", "invocation", "diff", "warnings", "deprecations", "exception"}
    | {"item", "ansible_loop_var", "ansible_index_var", "ansible_loop", "stdout_lines", "stderr_lines"}
)
_PREAMBLE = re.compile(r"^(?:(?:Task|Module|Action) failed: )+")
_STATES = {status: State[status.name] for status in Status}


class Digest(Struct, frozen=True, gc=False, omit_defaults=True, tag_field="event", tag=True):
    """Stands in for a HostFinished or an ItemFinished, so that no queue holds whole results."""

    at: float
    host: str
    task_id: int
    state: State
    summary: str
    fingerprint: int
    has_diff: bool
    handle: int
    label: str | None = None  # set for a loop item
    seconds: float = 0.0
    silent: bool = False
    is_change: bool = False
    unchecked: bool = False


def digest(outcome: Outcome, handle: int) -> Digest:
    state = _state_of(outcome)
    label = first_line(outcome.label) if isinstance(outcome, ItemFinished) else None
    diffs = diffs_of(outcome)
    return Digest(
        at=outcome.at,
        host=outcome.host,
        task_id=outcome.task_id,
        state=state,
        summary=summarise(outcome),
        fingerprint=hash((state, label, _hash_content(outcome, diffs))),
        has_diff=bool(diffs),
        handle=handle,
        label=label,
        seconds=outcome.seconds if isinstance(outcome, HostFinished) else 0.0,
        silent=isinstance(outcome, HostFinished) and outcome.silent,
        is_change=bool(outcome.change) or state is State.CHANGED,
        unchecked=bool(outcome.change and outcome.change.unchecked),
    )


def _state_of(outcome: Outcome) -> State:
    state = _STATES[outcome.status]
    if isinstance(outcome, HostFinished) and outcome.declined:
        return State.DECLINED
    if isinstance(outcome, HostFinished) and state in FAILURES:
        if outcome.ignored:
            return State.IGNORED
        if outcome.rescued:
            return State.RESCUED
    return state


def _hash_content(outcome: Outcome, diffs: list[Mapping[str, Any]]) -> int:
    result = outcome.result
    parts = [result.get("rc"), result.get("dest") or result.get("path")]
    if outcome.always_show:
        parts.append(shown_fields(result))
    else:
        parts += [result.get("msg"), result.get("stdout"), result.get("stderr")]
    for diff in diffs:
        parts += [diff.get("before_header"), diff.get("before"), diff.get("after"), diff.get("prepared")]
    # Text is hashed without a copy: it may be very long.
    return hash(tuple(part if isinstance(part, str) else repr(part) for part in parts))


def summarise(outcome: Outcome) -> str:
    result = outcome.result
    if isinstance(outcome, HostFinished) and outcome.declined:
        return "declined"
    if outcome.no_log and outcome.error.startswith(NO_LOG_FAILURE):
        return f"{first_line(outcome.error.removeprefix(NO_LOG_FAILURE)).rstrip('.')} (no_log)"
    if outcome.no_log:
        return "hidden by no_log"
    if outcome.withheld:
        return "" if outcome.status is Status.SKIPPED else "withheld from the journal"
    if outcome.status in (Status.FAILED, Status.UNREACHABLE):
        return cause(result, outcome.error)
    if outcome.status is Status.SKIPPED:
        return ""
    if outcome.always_show and "msg" not in result:
        return first_line(", ".join(f"{key}: {value}" for key, value in shown_fields(result).items()))
    for key in ("stdout", "stderr"):
        if line := last_line(result.get(key) or ""):
            return line
    return first_line(result.get("msg") or result.get("dest") or result.get("path") or "")


def cause(result: Mapping[str, Any], error: str) -> str:
    """For a command, its own last line says more than "non-zero return code"."""
    message = without_preamble(first_line(result.get("msg") or "") or first_line(error))
    if not result.get("rc"):
        return message
    printed = last_line(result.get("stderr") or result.get("stdout") or "")
    return f"rc {first_line(result['rc'])} · {printed or message}"


def without_preamble(message: str) -> str:
    """The symbol beside it already says that it failed."""
    return _PREAMBLE.sub("", message) or message


def without_own_name(text: str, host: str, stand_in: str = "HOST") -> str:
    short_name = host.partition(".")[0]
    if short_name not in text:
        return text
    names = [host] if short_name.isdigit() else [host, short_name]
    return re.sub(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, names))})(?![\w-])", stand_in, text)


def shown_fields(result: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in result.items() if key not in BOOKKEEPING and not key.startswith("_ansible")}


def diffs_of(outcome: Outcome) -> list[Mapping[str, Any]]:
    """Those that say something, whether --diff asked for them or not."""
    result = outcome.result
    found = (outcome.change and outcome.change.diffs) or result.get("diff")
    diffs = found if isinstance(found, list | tuple) else [found]
    # A new file's diff names only its source.
    title = {"before_header": result["dest"]} if result.get("dest") else {}
    return [title | diff for diff in diffs if isinstance(diff, dict) and _has_content(diff)]


def _has_content(diff: Mapping[str, Any]) -> bool:
    notes = ("prepared", "src_binary", "dst_binary", "src_larger", "dst_larger")
    return diff.get("before") != diff.get("after") or any(diff.get(key) for key in notes)


def first_line(value: object) -> str:
    text = clean(str(value)[: LONGEST_SUMMARY * 4]).lstrip()
    return text.partition("\n")[0].replace("\t", " ")[:LONGEST_SUMMARY].rstrip()


def last_line(value: object) -> str:
    text = clean(str(value)[-LONGEST_SUMMARY * 8 :]).rstrip()
    return text.rpartition("\n")[2].replace("\t", " ").lstrip()[:LONGEST_SUMMARY]
