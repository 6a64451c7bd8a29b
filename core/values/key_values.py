"""Arguments written as text: `key=value` pairs, and the free text around them."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from typing import Any

from ..errors import ParseError
from ..source import origin_of, trusted_like

_COMMAND_KEYS = frozenset(
    {"chdir", "creates", "executable", "removes", "stdin", "stdin_add_newline", "strip_empty_ends", "warn"}
)
_JINJA_CLOSERS = {"{{": "}}", "{%": "%}", "{#": "#}"}
_CHARACTER_ESCAPES = dict(zip("abfnrtv\\'\"", "\a\b\f\n\r\t\v\\'\"", strict=True))

_PAIR = re.compile(r"(?s)(?P<key>.*?[^\\])=(?P<value>.*)")
_QUOTED = re.compile(r"""(?s)(?<!\\)(?P<quote>['"])(?P<inside>.*?)(?<!\\)(?P=quote)""")
_STRAY_QUOTE = re.compile(r"""(?:^|[^\\])['"]""")
_CHUNK = re.compile(r"[^ \n]+")
_LONE_BACKSLASH = re.compile(r"(?:(?m:^)| )\\(?![^ \n])")
_ESCAPE = r"\\(?:N\{(?P<name>[^}]+)\}|(?P<code>xHH|uHHHH|UHHHHHHHH)|(?P<character>.))".replace("H", "[0-9A-Fa-f]")


def parse_key_values(text: str, *, free_form: bool = False) -> dict[str, Any]:
    """Split `a=1 b="x y" free text`. The free text goes to `_raw_params`, with its spacing.

    With `free_form`, as for command and shell, only their own keys are split off.
    """
    arguments: dict[str, Any] = {}
    free_text = ""
    for word in _words(text):
        decoded = _decode_escapes(word)
        pair = _PAIR.match(decoded)
        if pair and (pair["key"] in _COMMAND_KEYS or not free_form):
            arguments[trusted_like(pair["key"].strip(), text)] = trusted_like(unquote(pair["value"].strip()), text)
            continue
        if free_text and not free_text.endswith("\n"):
            free_text += " "
        only_escaped_equals = "=" in decoded and not pair
        free_text += decoded.replace("\\=", "=") if only_escaped_equals else word
    if free_text:
        arguments["_raw_params"] = trusted_like(free_text, text)
    return arguments


def unquote(text: str) -> str:
    """Take off a pair of quotes around the whole text, unless the last one is escaped."""
    quoted = _QUOTED.fullmatch(text)
    return quoted["inside"] if quoted else text


def _words(text: str) -> list[str]:
    """A word runs up to the space before the next one, so that a script's layout can be put together again."""
    # The outline has the offsets of the text, but nothing that is quoted shows in it.
    outline = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)
    if _STRAY_QUOTE.search(outline):
        raise _unclosed("A quote", text)
    characters = list(text)
    for offset in _continuation_offsets(text, outline):
        characters[offset] = ""
    starts = [start for start in _chunks_outside_jinja(text) if characters[start] and _follows_gap(outline, start)]
    for start in starts:
        if text[start - 1 : start] == " ":
            characters[start - 1] = ""
    words = ("".join(characters[start:end]) for start, end in pairwise([0, *starts, len(text)]))
    return [word for word in words if word]


def _follows_gap(outline: str, offset: int) -> bool:
    return offset == 0 or outline[offset - 1] in " \n"


def _continuation_offsets(text: str, outline: str) -> list[int]:
    """A backslash on its own, anywhere in a line, vanishes along with that line's break."""
    offsets: list[int] = []
    for backslash in _LONE_BACKSLASH.finditer(outline):
        offsets += range(*backslash.span())
        line_break = text.find("\n", backslash.end())
        if line_break != -1:
            offsets.append(line_break)
    return offsets


def _chunks_outside_jinja(text: str) -> list[int]:
    """Where each run of non-blank characters starts, but for those within Jinja's brackets, quoted or not."""
    starts = []
    unclosed: Counter[str] = Counter()
    for chunk in _CHUNK.finditer(text):
        if not unclosed:
            starts.append(chunk.start())
        if "{" in chunk[0] or "}" in chunk[0]:
            # Subtraction drops the counts that are not positive, so the `}}` that ends nested JSON does no harm.
            unclosed += Counter({opener: chunk[0].count(opener) for opener in _JINJA_CLOSERS})
            unclosed -= Counter({opener: chunk[0].count(closer) for opener, closer in _JINJA_CLOSERS.items()})
    if unclosed:
        raise _unclosed(f"A '{next(iter(unclosed))}'", text)
    return starts


def _unclosed(what: str, text: str) -> ParseError:
    message = f"{what} in the arguments is never closed"
    if origin := origin_of(text):
        return ParseError(f"{message}.", origin)
    return ParseError(f"{message}: {text}")


def _decode_escapes(word: str) -> str:
    return re.sub(_ESCAPE, _escaped_character, word) if "\\" in word else word


def _escaped_character(escape: re.Match[str]) -> str:
    """What is no valid escape stays as it was written."""
    with suppress(KeyError, ValueError, OverflowError):
        if escape["name"]:
            return unicodedata.lookup(escape["name"])
        if escape["code"]:
            return chr(int(escape["code"][1:], 16))
        return _CHARACTER_ESCAPES[escape["character"]]
    return escape[0]
