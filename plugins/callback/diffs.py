"""A result's `diff` as a unified diff."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping
from typing import Any

from .printer import Part
from .results import to_json

_ROLES = {"+": "diff_add", "-": "diff_remove", "@": "diff_lines"}
_SKIPPED = {
    "dst_binary": "destination file appears to be binary",
    "src_binary": "source file appears to be binary",
    "dst_larger": "destination file size is greater than {}",
    "src_larger": "source file size is greater than {}",
}


def diff_parts(diffs: Any, context: int) -> list[Part]:
    """The lines, without the last line break. Empty if nothing differs."""
    listed = diffs if isinstance(diffs, list | tuple) else [diffs]
    parts = [part for diff in listed if isinstance(diff, Mapping) for part in _one_diff(diff, context) if part[0]]
    if parts:
        parts[-1] = (parts[-1][0].removesuffix("\n"), parts[-1][1])
    return parts


def _one_diff(diff: Mapping[str, Any], context: int) -> Iterator[Part]:
    for key, reason in _SKIPPED.items():
        if key in diff:
            yield f"diff skipped: {reason.format(diff[key])}\n", ""
    if "before" in diff and "after" in diff:
        before, after = _lines(diff["before"]), _lines(diff["after"])
        lines = list(difflib.unified_diff(before, after, _header(diff, "before"), _header(diff, "after"), n=context))
        yield from ((line, _ROLES.get(line[0], "")) for line in lines)
        if lines:
            yield "\n", ""
    if diff.get("prepared"):
        yield str(diff["prepared"]), ""


def _header(diff: Mapping[str, Any], side: str) -> str:
    return f"{side}: {diff[f'{side}_header']}" if f"{side}_header" in diff else side


def _lines(side: Any) -> list[str]:
    if side is None:
        return []
    text = side if isinstance(side, str) else to_json(side, 4) + "\n"
    *lines, unfinished = text.split("\n")
    ending = [f"{unfinished}\n\\ No newline at end of file\n"] if unfinished else []
    return [f"{line}\n" for line in lines] + ending
