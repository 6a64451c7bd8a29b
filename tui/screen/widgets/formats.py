"""Untrusted text, data and diffs as lines."""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rich.ansi import AnsiDecoder
from rich.style import Style

from ....core.values.text import clean
from .lines import Line, Span, one_line

MOST_LINES = 5_000
MOST_CHARACTERS = 256 * 1024  # of any one text
_MOST_COMPARED_LINES = 4_000  # of the part of a file that differs; difflib is quadratic
_MOST_IN_A_PAGE = 4 * MOST_CHARACTERS
_DEEPEST = 40
_CONTEXT = 3
_OVERWRITTEN = re.compile(r"^[^\n]*\r(?=[^\r\n])", re.MULTILINE)
_NEEDS_NO_QUOTES = re.compile(
    r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)(?:[^\W\d]|/)(?:[^:#]|:(?=\S)|(?<=\S)#)*(?<!\s)"
)
_DIFF_ROLES = {"+": "added", "-": "removed", "@": "accent"}


def note(text: str) -> Line:
    return [(one_line(text), "muted italic")]


def limited(lines: Iterable[Line]) -> list[Line]:
    kept: list[Line] = []
    room = _MOST_IN_A_PAGE
    for line in lines:
        if len(kept) == MOST_LINES or room < 0:
            return [*kept, note("The rest is past the screen's limit for one page.")]
        kept.append(line)
        room -= sum(len(text) for text, _ in line)
    return kept


def indented(lines: Iterable[Line], margin: str = "  ") -> Iterator[Line]:
    return ([(margin, ""), *line] for line in lines)


def text_lines(text: str, role: str = "") -> list[Line]:
    lines: list[Line] = [[(line.expandtabs(), role)] for line in clean(text[:MOST_CHARACTERS]).rstrip("\n").split("\n")]
    if len(text) > MOST_CHARACTERS:
        lines.append(note(f"{len(text) - MOST_CHARACTERS:,} more characters are not shown."))
    return lines


def terminal_lines(text: str, role: str = "") -> list[Line]:
    """A program's output as a terminal would leave it: in colour, and each progress bar in its last state."""
    ending = text[-MOST_CHARACTERS:]
    is_cut = len(ending) < len(text)
    if "\r" in ending:
        ending = _OVERWRITTEN.sub("", ending)
    rows = clean(ending, keep_colour=True).removesuffix("\n").split("\n")
    lines = [note("Earlier output is not shown.")] if is_cut or len(rows) > MOST_LINES - 100 else []
    rows = rows[-(MOST_LINES - 100) :]
    if "\x1b" not in ending:
        return lines + [[(row.expandtabs(), role)] for row in rows]
    decoder = AnsiDecoder()
    return lines + [_coloured(decoder, row, role) for row in rows]


def _coloured(decoder: AnsiDecoder, row: str, role: str) -> Line:
    text = decoder.decode_line(row)
    text.expand_tabs(8)
    spans: list[Span] = []
    start = 0
    for span in text.spans:
        if isinstance(style := span.style, Style) and span.start >= start:
            colour = Style(color=style.color, bgcolor=style.bgcolor, bold=style.bold)
            spans += [(text.plain[start : span.start], role), (text.plain[span.start : span.end], colour)]
            start = span.end
    return [*spans, (text.plain[start:], role)]


def yaml_lines(value: Any) -> Iterator[Line]:
    """YAML with real line breaks. It is drawn here, since PyYAML will not use a block for text with tabs."""
    if isinstance(value, str) and "\n" in value:
        return iter(text_lines(value))
    return _node([], value, 0)


def _node(lead: list[Span], value: Any, depth: int) -> Iterator[Line]:
    """`lead` is what stands before the value on its first line: a key, a dash or nothing."""
    margin: Span = ("  " * depth, "")
    entries: Iterable[tuple[list[Span], Any]]
    if depth > _DEEPEST:
        yield [*lead, *note("nested past the screen's limit")]
        return
    if isinstance(value, Mapping) and value:
        entries = (([(_scalar(str(key))[0], "accent"), (": ", "muted")], item) for key, item in value.items())
    elif isinstance(value, list | tuple) and value:
        entries = (([("- ", "muted")], item) for item in value)
    elif isinstance(value, str) and "\n" in value.rstrip("\n"):
        yield [*lead, ("|" if value.endswith("\n") else "|-", "muted")]
        yield from indented(text_lines(value), margin[0])
        return
    else:
        yield [*lead, _scalar(value)]
        return
    if lead and lead[-1][0] != "- ":
        yield [*lead[:-1], (":", "muted")]
        lead = []
    for label, item in entries:
        yield from _node([*(lead or [margin]), *label], item, depth + 1)
        lead = []


def _scalar(value: Any) -> Span:
    if isinstance(value, Mapping | list | tuple):
        return "{}" if isinstance(value, Mapping) else "[]", "muted"
    if value is None or isinstance(value, bool | int | float):
        return json.dumps(value), "running"
    text = str(value)
    if len(text) > MOST_CHARACTERS:
        text = f"{text[:MOST_CHARACTERS]} … ({len(text) - MOST_CHARACTERS:,} more characters)"
    if text.isprintable() and _NEEDS_NO_QUOTES.fullmatch(text):
        return text, ""
    return one_line(json.dumps(text, ensure_ascii=False)), ""


def diff_lines(diff: Mapping[str, Any]) -> Iterator[Line]:
    for side, name in (("dst", "The old file"), ("src", "The new file")):
        if diff.get(f"{side}_binary"):
            yield note(f"{name} is binary.")
        if diff.get(f"{side}_larger"):
            yield note(f"{name} is too large to compare.")
    if diff.get("before") != diff.get("after"):
        if header := diff.get("before_header") or diff.get("after_header"):
            yield [(one_line(str(header)), "bold")]
        yield from map(_diff_line, _compare(_as_rows(diff.get("before")), _as_rows(diff.get("after"))))
    if prepared := diff.get("prepared"):
        yield from map(_diff_line, str(prepared)[:MOST_CHARACTERS].splitlines())


def _diff_line(row: str) -> Line:
    return [(one_line(row.removesuffix("\n").replace("\r", "␍").expandtabs(4)), _DIFF_ROLES.get(row[:1], "muted"))]


def _as_rows(content: Any) -> list[str]:
    if isinstance(content, Mapping | list):
        return ["".join(text for text, _ in line) for line in yaml_lines(content)] if content else []
    *rows, unended = str(content or "").split("\n")
    return [*rows, f"{unended}  (no line break at the end)"] if unended else rows


def _compare(before: list[str], after: list[str]) -> Iterator[str]:
    head = max(0, _shared_start(before, after) - _CONTEXT)
    before, after = before[head:], after[head:]
    if (tail := _shared_start(before[::-1], after[::-1]) - _CONTEXT) > 0:
        before, after = before[:-tail], after[:-tail]
    hunks: Iterable[Iterable[tuple[str, int, int, int, int]]] = [[("replace", 0, len(before), 0, len(after))]]
    if len(before) + len(after) <= _MOST_COMPARED_LINES:
        hunks = difflib.SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT)
    for hunk in hunks:
        for number, (kind, old_start, old_end, new_start, new_end) in enumerate(hunk):
            if number == 0:
                yield f"@@ line {head + new_start + 1}"
            yield from (f"{' ' if kind == 'equal' else '-'}{row}" for row in before[old_start:old_end])
            if kind != "equal":
                yield from (f"+{row}" for row in after[new_start:new_end])


def _shared_start(first: list[str], second: list[str]) -> int:
    differences = (n for n, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))
