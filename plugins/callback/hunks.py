"""Compares two texts, for the plain output and for the screen, which each give the hunks their own style."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple


class Hunk(NamedTuple):
    old: range  # the lines that it covers, counted from 0
    new: range
    rows: list[str]  # each starts with " ", "-" or "+"


def split_lines(text: str, unended_mark: str) -> list[str]:
    """Lines without their line breaks. A last line that has none gets the mark, so that it differs."""
    *lines, unended = text.split("\n")
    if unended:
        lines.append(unended + unended_mark)
    return lines


def find_hunks(before: list[str], after: list[str], *, context: int, most_lines: int) -> Iterator[Hunk]:
    """difflib is quadratic, so a changed part of more than `most_lines` lines is shown as replaced whole."""
    skipped = 0
    if len(before) + len(after) > most_lines:
        skipped = max(0, _shared_start(before, after) - context)
        before, after = before[skipped:], after[skipped:]
        shared_end = max(0, _shared_start(before[::-1], after[::-1]) - context)
        before, after = before[: len(before) - shared_end], after[: len(after) - shared_end]
    if len(before) + len(after) > most_lines:
        rows = _signed("-", before) + _signed("+", after)
        yield Hunk(range(skipped, skipped + len(before)), range(skipped, skipped + len(after)), rows)
        return
    for edits in SequenceMatcher(None, before, after).get_grouped_opcodes(context):
        rows = []
        for kind, old_start, old_end, new_start, new_end in edits:
            if kind == "equal":
                rows += _signed(" ", before[old_start:old_end])
            else:
                rows += _signed("-", before[old_start:old_end]) + _signed("+", after[new_start:new_end])
        _, old_start, _, new_start, _ = edits[0]
        _, _, old_end, _, new_end = edits[-1]
        yield Hunk(range(skipped + old_start, skipped + old_end), range(skipped + new_start, skipped + new_end), rows)


def _signed(sign: str, lines: list[str]) -> list[str]:
    return [sign + line for line in lines]


def _shared_start(first: list[str], second: list[str]) -> int:
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return index
    return min(len(first), len(second))
