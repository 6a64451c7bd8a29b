"""Untrusted text, data and diffs as lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rich.ansi import AnsiDecoder
from rich.style import Style

from ....core.values.masking import MASK
from ....core.values.text import clean
from ....plugins.callback.hunks import find_hunks, split_lines
from .lines import Line, Span, one_line, plain

MOST_LINES = 5_000
MOST_CHARACTERS = 256 * 1024  # of any one text
_MOST_COMPARED_LINES = 4_000  # the screen waits while they are compared
_MOST_IN_A_PAGE = 4 * MOST_CHARACTERS
_MOST_OUTPUT_LINES = MOST_LINES - 100  # the rest of the page needs room too
_DEEPEST = 40
_CONTEXT = 3
_OVERWRITTEN = re.compile(r"^[^\n]*\r(?=[^\r\n])", re.MULTILINE)
_NEEDS_NO_QUOTES = re.compile(
    r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)(?:[^\W\d]|/)(?:[^:#]|:(?=\S)|(?<=\S)#)*(?<!\s)"
)
_DIFF_ROLES = {"+": "added", "-": "removed", "@": "accent"}


def note(text: str) -> Line:
    return [(one_line(text), "muted italic")]


def has_mask(lines: Iterable[Line]) -> bool:
    return any(MASK in text for line in lines for text, _ in line)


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
    rows = clean(text[:MOST_CHARACTERS]).rstrip("\n").split("\n")
    lines: list[Line] = [[(row.expandtabs(), role)] for row in rows]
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
    lines = [note("Earlier output is not shown.")] if is_cut or len(rows) > _MOST_OUTPUT_LINES else []
    rows = rows[-_MOST_OUTPUT_LINES:]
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
        style = span.style
        if isinstance(style, Style) and span.start >= start:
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
    if isinstance(value, Mapping):
        return "{}", "muted"
    if isinstance(value, list | tuple):
        return "[]", "muted"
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
        if header := diff.get("before_header"):
            yield [(one_line(str(header)), "bold")]
        elif source := diff.get("after_header"):
            yield note(f"A new file, from {source}")
        before, after = _as_rows(diff.get("before")), _as_rows(diff.get("after"))
        for hunk in find_hunks(before, after, context=_CONTEXT, most_lines=_MOST_COMPARED_LINES):
            yield _diff_line(f"@@ line {hunk.new.start + 1}")
            yield from map(_diff_line, hunk.rows)
    if prepared := diff.get("prepared"):
        yield from map(_diff_line, str(prepared)[:MOST_CHARACTERS].splitlines())


def _diff_line(row: str) -> Line:
    text = row.replace("\r", "␍").expandtabs(4)
    return [(one_line(text), _DIFF_ROLES.get(row[:1], "muted"))]


def _as_rows(content: Any) -> list[str]:
    if not content:
        return []
    if isinstance(content, Mapping | list):
        return [plain(line) for line in yaml_lines(content)]
    return split_lines(str(content), "  (no line break at the end)")
