"""What one pass of a task changed or would change: for the changes view, and for comparing with a plan."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from ...events import WITHHELD, Change, Subject
from ...playbook import keywords
from ...playbook.model import Task
from ...plugin_api.action import Result
from ...plugin_loader import short_name
from ...subjects import subject_of
from ...values.plain_data import to_plain
from .task_context import WorkerTaskContext
from .vault_marks import is_written_in_vault

# The modules of which we know what `diff` holds outside diff mode.
_EMPTY_LIST = ("copy", "template")
_EMPTY_TEXTS = ("lineinfile", "blockinfile", "ini_file", "community.general.ini_file")
_EMPTY_MAPPING = ("apt",)
_ABSENT = ("file", "replace", "assemble")
_CLOCKS = ("atime", "mtime")


def may_gather_diff(context: WorkerTaskContext, task: Task) -> bool:
    """Whether diff mode can be turned on unasked, with no trace in what the playbook sees."""
    module = short_name(context.action)
    if module == "file" and context.args.get("state") == "absent":
        return False  # it would list a whole tree, of any size
    return "register" not in task.own or module in (*_EMPTY_LIST, *_EMPTY_TEXTS, *_EMPTY_MAPPING, *_ABSENT)


def undo_diff_mode(action: str, result: Result) -> None:
    if "diff" not in result:
        return
    module, diff = short_name(action), result["diff"]
    is_tree = "src" in result and "checksum" not in result
    if module in _EMPTY_LIST and not is_tree:
        result["diff"] = []
    elif module in _EMPTY_TEXTS:
        result["diff"] = [_without_texts(diff[0]), *diff[1:]] if isinstance(diff, list) else _without_texts(diff)
    elif module in _EMPTY_MAPPING:
        result["diff"] = {}
    else:
        del result["diff"]


def _without_texts(diff: Mapping[str, Any]) -> dict[str, Any]:
    return {**diff, "before": "", "after": ""}


def diffs_in(result: Result) -> list[dict[str, Any]]:
    return [to_plain(diff) for diff in keywords.as_tuple(result.get("diff")) if isinstance(diff, Mapping) and diff]


def subject_for(task: Task, action: str, arguments: Mapping[str, Any], *, vaulted: bool) -> Subject | None:
    """`vaulted` is whether a vault value was read up to the rendering of the arguments."""
    subject = subject_of(action, arguments)
    if subject is None or not vaulted:
        return subject
    written = None if is_written_in_vault(task) else subject_of(action, _texts(task.args))
    return replace(subject, stored_name=written.name if written else WITHHELD)


def _texts(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Without inline vault values."""
    return {
        key: value
        for key, value in arguments.items()
        if all(isinstance(part, str) for part in keywords.as_tuple(value))
    }


def within_limit(change: Change, limit: int) -> Change:
    """Only `copy` keeps to `max_diff_size` by itself."""

    def is_large(diff: dict[str, Any]) -> bool:
        return any(isinstance(diff.get(side), str) and 0 < limit < len(diff[side]) for side in ("before", "after"))

    return replace(change, diffs=tuple({"dst_larger": limit} if is_large(diff) else diff for diff in change.diffs))


def fingerprint(
    context: WorkerTaskContext, arguments: Mapping[str, Any], diffs: list[dict[str, Any]], sent: list[str]
) -> str:
    """Equal for the same change to the same machine."""
    login = context.play_context
    where = login.host, login.connection, login.address, login.port, login.remote_user
    who = login.become and login.become_user
    edits = [edit for edit in map(_edit, diffs) if any(edit)]
    said = to_plain([where, who, context.action, arguments, context.environment, edits, sent])
    return hashlib.sha256(ascii(said).encode()).hexdigest()


def _edit(diff: dict[str, Any]) -> list[Any]:
    """Only what differs: in a dry run, a file lacks the edits of earlier tasks."""
    before, after = diff.get("before") or "", diff.get("after") or ""
    if isinstance(before, dict) and isinstance(after, dict):
        changed = [key for key in after if before.get(key) != after[key] and key not in _CLOCKS]
        return [[(key, before.get(key), after[key]) for key in changed], diff.get("prepared")]
    old, new = Counter(str(before).splitlines()), Counter(str(after).splitlines())
    return [sorted((old - new).items()), sorted((new - old).items()), diff.get("prepared")]
