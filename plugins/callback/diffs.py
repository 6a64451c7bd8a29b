"""A result's `diff` for the plain output: hunks in the unified format."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .hunks import find_hunks, split_lines
from .printer import Part
from .results import to_json

_MOST_COMPARED_LINES = 20_000  # more than two files of Ansible's max_diff_size usually have
_ROLES = {"+": "diff_add", "-": "diff_remove", "@": "diff_lines"}
_FILES = {"dst": "destination file", "src": "source file"}


def diff_parts(diffs: Any, context: int) -> list[Part]:
    """The lines, without the last line break. Empty if nothing differs."""
    if not isinstance(diffs, list | tuple):
        diffs = [diffs]
    parts: list[Part] = []
    for diff in diffs:
        if isinstance(diff, Mapping):
            parts += [(f"diff skipped: {reason}\n", "") for reason in why_not_compared(diff)]
            parts += [(f"{row}\n", _ROLES.get(row[:1], "")) for row in _unified(diff, context)]
            if prepared := diff.get("prepared"):
                parts.append((str(prepared), ""))
    if parts:
        text, role = parts[-1]
        parts[-1] = (text.removesuffix("\n"), role)
    return parts


def why_not_compared(diff: Mapping[str, Any]) -> list[str]:
    reasons = [f"{file} appears to be binary" for side, file in _FILES.items() if f"{side}_binary" in diff]
    for side, file in _FILES.items():
        if f"{side}_larger" in diff:
            reasons.append(f"{file} size is greater than {diff[f'{side}_larger']}")
    return reasons


def hunk_rows(diff: Mapping[str, Any], context: int) -> list[str]:
    if "before" not in diff or "after" not in diff:
        return []
    rows = []
    before, after = _lines(diff["before"]), _lines(diff["after"])
    for hunk in find_hunks(before, after, context=context, most_lines=_MOST_COMPARED_LINES):
        rows += [f"@@ -{_extent(hunk.old)} +{_extent(hunk.new)} @@", *hunk.rows]
    return rows


def _unified(diff: Mapping[str, Any], context: int) -> list[str]:
    """The two titles, the hunks and an empty line."""
    rows = hunk_rows(diff, context)
    if not rows:
        return []
    return [f"--- {_title(diff, 'before')}", f"+++ {_title(diff, 'after')}", *rows, ""]


def _extent(lines: range) -> str:
    """The unified format leaves out a length of 1, and places an empty range at the line before it."""
    if len(lines) == 1:
        return str(lines.start + 1)
    first = lines.start + 1 if lines else lines.start
    return f"{first},{len(lines)}"


def _title(diff: Mapping[str, Any], side: str) -> str:
    key = f"{side}_header"
    return f"{side}: {diff[key]}" if key in diff else side


def _lines(content: Any) -> list[str]:
    if content is None:
        return []
    text = content if isinstance(content, str) else to_json(content, 4) + "\n"
    return split_lines(text, "\n\\ No newline at end of file")
