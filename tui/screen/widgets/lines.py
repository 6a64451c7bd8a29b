"""Styled lines as plain data, and the arithmetic of fitting them into cells.

A span's role is a few words: a palette colour, `bold` and the like, and last `@action` for a click.
No text here is ever read as markup.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.style import Style

from ....core.values.text import clean
from ...model.records import State

Span = tuple[str, str | Style]
Line = Sequence[Span]

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
SYMBOLS = {
    State.PENDING: "·",
    State.SKIPPED: "–",
    State.OK: "✓",
    State.CHANGED: "◆",
    State.DECLINED: "○",
    State.IGNORED: "!",
    State.RESCUED: "↻",
    State.RUNNING: "▸",
    State.STOPPED: "■",
    State.WAITING: "?",
    State.UNREACHABLE: "⊘",
    State.FAILED: "✗",
}
CELLS = SYMBOLS | {State.OK: "▪"}  # in a strip or on the map, where ticks would drown the rest
ROLES = {
    State.PENDING: "faint",
    State.SKIPPED: "muted",
    State.OK: "ok",
    State.CHANGED: "changed",
    State.DECLINED: "unreachable",
    State.IGNORED: "unreachable",
    State.RESCUED: "unreachable",
    State.RUNNING: "running",
    State.STOPPED: "muted",
    State.WAITING: "waiting",
    State.UNREACHABLE: "unreachable",
    State.FAILED: "failed",
}


def symbol(state: State, now: float | None = None) -> Span:
    """With the time, a running state spins."""
    if state is State.RUNNING and now is not None:
        return _SPINNER[int(now * 7) % len(_SPINNER)], ROLES[state]
    return SYMBOLS[state], ROLES[state]


def one_line(text: str) -> str:
    return text if text.isprintable() else clean(text).replace("\n", " ").replace("\t", " ")


def width_of(line: Line) -> int:
    return sum(cell_len(text) for text, _ in line)


def plain(line: Line) -> str:
    return "".join(text for text, _ in line)


def fit(text: str, width: int) -> str:
    """Exactly `width` cells."""
    text = one_line(text[: max(0, width) * 4 + 64])
    size = cell_len(text)
    if size <= width:
        return text + " " * (width - size)
    return set_cell_size(text, width - 1) + "…" if width > 0 else ""


def crop(line: Line, width: int) -> list[Span]:
    """At most `width` cells."""
    cropped: list[Span] = []
    spans = [(one_line(text), role) for text, role in line]
    if width_of(spans) <= width:
        return spans
    for text, role in spans:
        if cell_len(text) >= width:
            return [*cropped, (fit(text + "  ", width), role)]
        cropped.append((text, role))
        width -= cell_len(text)
    return cropped


def spread(left: Line, right: Line, width: int, fill: Span = (" ", "")) -> list[Span]:
    """Both ends of a line. The left gives way."""
    room = width - width_of(right)
    gap = 1 if right else 0
    left = crop(left, room - gap)
    return [*left, (fill[0] * (room - width_of(left)), fill[1]), *right]


def joined(parts: Iterable[Line], separator: Span) -> list[Span]:
    line: list[Span] = []
    for part in parts:
        if line and part:
            line.append(separator)
        line += part
    return line


def wrap(line: Line, width: int) -> list[Line]:
    """Breaks at a space where one is near. Further rows keep the first one's indentation."""
    text = plain(line)
    if cell_len(text) <= width or width < 4:
        return [line]
    indent = min(len(text) - len(text.lstrip(" ")), width // 2)
    rows: list[Line] = []
    starts = [0, *accumulate(len(piece) for piece, _ in line)]
    start = 0
    while start < len(text):
        margin = indent if rows else 0
        room = width - margin
        piece = text[start : start + room]
        if not piece.isascii():
            piece = chop_cells(piece, room)[0] or piece[0]
        space = piece.rfind(" ")
        if start + len(piece) < len(text) and space > len(piece) // 3 + indent:
            piece = piece[: space + 1]
        end = start + len(piece)
        first, last = bisect_right(starts, start) - 1, bisect_right(starts, end)
        spans = cut(line[first:last], start - starts[first], end - starts[first])
        rows.append([(" " * margin, ""), *spans])
        start = end
    return rows


def flow(parts: Iterable[Line], gap: str, width: int) -> list[Line]:
    """As many parts in each row as fit whole, so that a key is never parted from its label."""
    rows: list[Line] = [[]]
    for part in parts:
        longer = joined([rows[-1], part], (gap, ""))
        if width_of(longer) <= width:
            rows[-1] = longer
        else:
            rows += wrap(part, width)
    return rows


def cut(line: Line, start: int, end: int) -> list[Span]:
    """The spans between two character positions."""
    spans: list[Span] = []
    for text, role in line:
        if end <= 0:
            break
        if start < len(text):
            spans.append((text[max(start, 0) : end], role))
        start, end = start - len(text), end - len(text)
    return spans


def duration(seconds: float) -> str:
    """At most five cells."""
    if seconds < 9.95:
        return f"{seconds:.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes}m{rest:02}" if minutes else f"{rest}s"
    return f"{minutes // 60}h{minutes % 60:02}"


def stopwatch(seconds: float) -> str:
    minutes, rest = divmod(max(0, int(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    clock = f"{minutes:02}:{rest:02}"
    return f"{hours}:{clock}" if hours else clock


def some_of(names: Sequence[str], shown: int = 3) -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return one_line(", ".join(names[:shown])) + more


def gauge(share: float, width: int, role: str, track: str = "─") -> list[Span]:
    whole, half = divmod(round(min(1.0, max(0.0, share)) * width * 2), 2)
    return [("━" * whole + "╸" * half, role), (track * (width - whole - half), "faint")]


def hint(key: str, label: str, action: str = "") -> list[Span]:
    click = f" @{action}" if action else ""
    return [(key, f"accent bold{click}"), (f" {label}", f"muted{click}")]


def fit_path(path: str, width: int) -> str:
    """At most `width` cells. It is the start that gives way."""
    path = one_line(path)
    return path if cell_len(path) <= width else fit(path[::-1], width)[::-1]
