"""How a job ended: what the strategy acts on, and what may be shown."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from ... import events
from ...errors import (
    CallboardError,
    LimitError,
    MissingFileError,
    ParseError,
    TemplateError,
    UnansweredError,
    UndefinedError,
    VaultError,
    describe_place,
)
from ...events import NO_LOG_FAILURE, Status
from ...plugin_api.action import Result, SetStats, SetVariables
from ...source import Origin
from ...values.plain_data import to_plain

CENSORED = "the output has been hidden, as the task's no_log asks"
CENSORED_LABEL = "(censored due to no_log)"
_SAFE_UNDER_NO_LOG = ("attempts", "changed", "retries")
_FAILURE_KINDS = {  # the first that fits
    UndefinedError: "an undefined variable",
    TemplateError: "a template error",
    VaultError: "a vault could not be opened",
    MissingFileError: "a file was not found",
    ParseError: "a malformed file or keyword",
    LimitError: "a limit was passed",
    UnansweredError: "a question was not answered",
    CallboardError: "the task could not be carried out",
}


class StoreFacts(Struct, frozen=True):
    facts: dict[str, Any]


Change = SetVariables | SetStats | StoreFacts


class Inclusion(Struct, frozen=True):
    args: dict[str, Any]
    loop_variables: dict[str, Any]
    label: str | None = None


class JobReport(Struct):
    status: Status
    result: Result  # left empty if nothing can refer to it
    shown: Result
    error: str = ""
    no_log: bool = False
    vaulted: bool = False  # the job read a vault value
    always_show: bool = False
    looped: bool = False
    delegate: str = ""
    ignore: bool = False  # by ignore_errors or ignore_unreachable, whichever applies
    changes: list[tuple[str | None, Change]] = []  # each for a delegate, or else the task's hosts
    notify: list[str] = []
    inclusions: list[Inclusion] = []
    failed_task: dict[str, Any] = {}  # its name and arguments as rendered, for a rescue
    unchecked: bool = False  # a preview that could not tell what would change
    arguments: list[dict[str, Any]] = []  # of such a preview, for each item
    declined: bool = False
    change: events.Change | None = None
    fingerprints: dict[str, bool] = {}  # of what a dry run or a preview would do, and whether it saw the effect
    fatal: CallboardError | None = None  # it ends the whole run


def status_of(result: Result) -> Status:
    items = result.get("results")
    if not isinstance(items, list):
        items = []
    if result.get("unreachable") or (items and any(_has_flag(item, "unreachable") for item in items)):
        return Status.UNREACHABLE
    if _counts_as_failed(result, items):
        return Status.FAILED
    if result.get("skipped") or (items and all(_has_flag(item, "skipped") for item in items)):
        return Status.SKIPPED
    return Status.CHANGED if result.get("changed") else Status.OK


def _has_flag(item: Any, flag: str) -> bool:
    """A module's own `results` count as a loop's do, and may hold anything."""
    return isinstance(item, dict) and bool(item.get(flag))


def _counts_as_failed(result: Result, items: list[Any]) -> bool:
    """As in Ansible, the verdict of `failed_when` is final: over spent retries, and over items that it never saw."""
    if "failed_when_result" in result:
        return bool(result["failed_when_result"])
    judged = [item for item in items if isinstance(item, dict) and "failed_when_result" in item]
    if judged:
        return any(item["failed_when_result"] for item in judged)
    return bool(result.get("failed"))


def showable(result: Result, no_log: bool) -> Result:
    if no_log:
        safe = {key: to_plain(result[key]) for key in _SAFE_UNDER_NO_LOG if key in result}
        return {"censored": CENSORED} | safe
    plain: Result = to_plain(result)
    return plain


def describe_failure(
    result: Result, origin: Origin | None, no_log: bool, cause: CallboardError | None = None, source: str = ""
) -> str:
    if no_log:
        return _describe_hidden_failure(result, origin, cause, source)
    place = origin
    if cause and cause.origin and cause.origin.line:
        place = cause.origin
    message = str(cause or result.get("msg") or result.get("stderr") or "Unknown error.")
    if not message.startswith("Task failed: "):
        if source and not cause:
            message = f"{source} failed: {message}"
        message = f"Task failed: {message}"
    return f"{message}\n{describe_place(place)}" if place else message


def _describe_hidden_failure(result: Result, origin: Origin | None, cause: CallboardError | None, source: str) -> str:
    """The kind and the places, but not the lines themselves: they may hold the secret."""
    lines = [f"{NO_LOG_FAILURE}{_kind_of_failure(result, cause, source)}."]
    place = cause.origin if cause and cause.origin else origin
    if place:
        lines.append(f"Origin: {place}")
    if origin and place != origin:
        lines.append(f"Task: {origin}")
    return "\n".join(lines)


def _kind_of_failure(result: Result, cause: CallboardError | None, source: str) -> str:
    if result.get("unreachable"):
        return "the host is unreachable"
    if cause:
        return next(words for kind, words in _FAILURE_KINDS.items() if isinstance(cause, kind))
    if result.get("failed_when_result"):
        return "`failed_when` was true"
    if "attempts" in result:
        return "no attempt succeeded"
    if result.get("rc"):
        return "a non-zero return code"
    return f"the {source.lower() or 'task'} reported a failure"


def failure_report(message: str, origin: Origin | None, *, unreachable: bool = False) -> JobReport:
    """For a failure that is not the task's own doing."""
    verdict = "unreachable" if unreachable else "failed"
    result = {"changed": False, "msg": message, verdict: True}
    return JobReport(status_of(result), result, dict(result), describe_failure(result, origin, False))


def skip_report(reason: str) -> JobReport:
    result = {"changed": False, "skipped": True, "skip_reason": reason}
    return JobReport(Status.SKIPPED, result, dict(result))
