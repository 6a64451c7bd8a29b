"""The secrets that this process knows, and their removal from whatever is shown or kept.

Masking is by value, so it cannot catch a secret that was hashed, encoded or cut up on the way.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

MASK = "********"
# A shorter secret is masked only where it stands as a word: a stray "e" must not blot out every line.
SHORTEST_INSIDE_WORDS = 4
_MANY_ITEMS = 1000
# Front ends find their way in a result by these keys, so they stay even if a secret is spelt the same.
_RESULT_KEYS = frozenset(
    {"after", "before", "changed", "cmd", "diff", "failed", "item", "msg", "rc", "results", "skipped"}
    | {"stderr", "stderr_lines", "stdout", "stdout_lines"}
)

T = TypeVar("T")
Span = tuple[int, int]

listener: Callable[[bool, str], None] | None = None  # hears (sensitive, value) for each new secret


class _Needles:
    """Strings to find. It only grows, so readers need no lock."""

    def __init__(self) -> None:
        self.all: list[str] = []
        self._short: list[str] = []
        self._by_head: dict[str, list[str]] = {}
        self._beginnings: set[str] = set()  # those too short to be a head
        self._longest = 0

    def add(self, needle: str) -> None:
        head = needle[:SHORTEST_INSIDE_WORDS]
        bucket = self._short if len(needle) < SHORTEST_INSIDE_WORDS else self._by_head.setdefault(head, [])
        if needle not in bucket:
            bucket.append(needle)
            self._beginnings.update(needle[:size] for size in range(1, SHORTEST_INSIDE_WORDS))
            self._longest = max(self._longest, len(needle))
            self.all.append(needle)

    def spans(self, text: str) -> list[Span]:
        """Every occurrence, overlapping ones too."""
        if len(self.all) <= len(text):
            return [span for needle in self.all if needle in text for span in _occurrences(needle, text)]
        # A vault can hold thousands of values, and most strings in a result are short.
        found = [span for needle in self._short if needle in text for span in _occurrences(needle, text)]
        for start in range(len(text) - SHORTEST_INSIDE_WORDS + 1):
            for needle in self._by_head.get(text[start : start + SHORTEST_INSIDE_WORDS], ()):
                if text.startswith(needle, start):
                    found.append((start, start + len(needle)))
        return found

    def undecided_from(self, text: str, first: int) -> int:
        """Where the tail of `text` begins that more text could turn into a secret."""
        for start in range(max(first, len(text) - self._longest), len(text)):
            head = text[start : start + SHORTEST_INSIDE_WORDS]
            if head in self._beginnings:
                return start
            for needle in self._by_head.get(head, ()):
                if len(needle) > len(text) - start and needle.startswith(text[start:]):
                    return start
        return len(text)


_lock = threading.Lock()
_known: dict[tuple[bool, str], None] = {}
_secrets = _Needles()
_all_secrets = _Needles()


def add_secret(value: str) -> None:
    """An answer that was typed at one of our prompts: masked everywhere."""
    _add(False, value)


def add_sensitive(value: str) -> None:
    """A vault value, a password from a file or a variable, or a module's no_log value.

    A playbook may print it on the terminal. It is masked in files, live output, -v lines and the variables view.
    """
    _add(True, value)


def known() -> list[tuple[bool, str]]:
    """Every (sensitive, value) so far, for a process that starts late."""
    with _lock:
        return list(_known)


def has_secrets(*, sensitive: bool = False) -> bool:
    return bool(_needles(sensitive).all)


def forget() -> None:
    global _secrets, _all_secrets
    with _lock:
        _known.clear()
        _secrets, _all_secrets = _Needles(), _Needles()


def mask(value: T, *, sensitive: bool = False) -> T:
    """Mask JSON data, deeply. The same object comes back if it holds no secret."""
    needles = _needles(sensitive)
    return cast(T, _mask(value, needles)) if needles.all else value


def without(secrets: Iterable[str], value: T) -> T:
    """Like `mask`, for these secrets alone."""
    needles = _Needles()
    for secret in secrets:
        for form in filter(None, _forms(secret)):
            needles.add(form)
    return cast(T, _mask(value, needles))


class StreamMasker:
    """Masks both kinds of secret in text that comes in pieces, by holding back what may be the start of one."""

    def __init__(self) -> None:
        self._before = ""  # the last character let out, which tells whether a word starts after it
        self._held = ""
        self._covered = 0  # so much of the held text is the end of a secret whose mask is already out

    def feed(self, text: str) -> str:
        if not _all_secrets.all:
            return text
        text = self._before + self._held + text
        return self._release(text, _all_secrets.undecided_from(text, len(self._before)))

    def flush(self) -> str:
        text = self._before + self._held
        return self._release(text, len(text))

    def _release(self, text: str, cut: int) -> str:
        first = len(self._before)
        spans = [span for span in _all_secrets.spans(text) if first <= span[0] < cut]
        shown, reached = _blot(text, spans, first + self._covered)
        self._before, self._held, self._covered = text[:cut][-1:], text[cut:], max(0, reached - cut)
        return shown + text[reached:cut]


def _needles(sensitive: bool) -> _Needles:
    return _all_secrets if sensitive else _secrets


def _add(sensitive: bool, value: str) -> None:
    if (sensitive, value) in _known or not value.strip():
        return
    value = str(value)
    with _lock:
        if (sensitive, value) in _known:
            return
        for form in _forms(value):
            _all_secrets.add(form)
            if not sensitive:
                _secrets.add(form)
        _known[sensitive, value] = None
    if listener:
        listener(sensitive, value)


def _forms(value: str) -> set[str]:
    """A secret as it is, as messages quote it, and line by line, as in `stdout_lines`."""
    value = value.strip()
    lines = (line.strip() for line in value.splitlines())
    return {
        value,
        repr(value)[1:-1],
        json.dumps(value)[1:-1],
        json.dumps(value, ensure_ascii=False)[1:-1],
        value.replace("'", "'\"'\"'"),
        *(line for line in lines if len(line) >= SHORTEST_INSIDE_WORDS),
    }


def _occurrences(needle: str, text: str) -> Iterator[Span]:
    start = text.find(needle)
    while start >= 0:
        end = start + len(needle)
        inside_a_word = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
        if len(needle) >= SHORTEST_INSIDE_WORDS or not inside_a_word:
            yield start, end
        start = text.find(needle, start + 1)


def _blot(text: str, spans: list[Span], position: int = 0) -> tuple[str, int]:
    """The text from `position` to the end of the last span, with one mask for spans that overlap; and that end."""
    pieces = []
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces), position


def _mask_lines(lines: list[str] | tuple[str, ...], needles: _Needles) -> Any:
    """The millions of `stdout_lines` of a flood are searched many at a time."""
    masked = None
    for start in range(0, len(lines), _MANY_ITEMS):
        some = lines[start : start + _MANY_ITEMS]
        if needles.spans("\n".join(some)):
            masked = masked or list(lines)
            masked[start : start + _MANY_ITEMS] = [_mask(line, needles) for line in some]
    if masked is None:
        return lines
    return masked if isinstance(lines, list) else tuple(masked)


def _mask(value: Any, needles: _Needles) -> Any:
    if isinstance(value, str):
        if not (spans := needles.spans(value)):
            return value
        shown, reached = _blot(value, spans)
        return shown + value[reached:]
    if isinstance(value, dict):
        pairs = [(key if key in _RESULT_KEYS else _mask(key, needles), _mask(value[key], needles)) for key in value]
        same = all(new[0] is old[0] and new[1] is old[1] for new, old in zip(pairs, value.items(), strict=True))
        return value if same else dict(pairs)
    if isinstance(value, list | tuple):
        if len(value) > _MANY_ITEMS and set(map(type, value)) == {str}:
            return _mask_lines(value, needles)
        items = [_mask(item, needles) for item in value]
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        return items if isinstance(value, list) else tuple(items)
    if type(value) is int and len(digits := str(value)) >= SHORTEST_INSIDE_WORDS:
        return MASK if (0, len(digits)) in needles.spans(digits) else value
    return value
