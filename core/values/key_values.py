"""Arguments written as text: `key=value` pairs, and the free text around them."""

from __future__ import annotations

import codecs
import re
from typing import Any

from ..errors import ParseError
from ..source import origin_of, trusted_like

_COMMAND_KEYS = frozenset(
    {"chdir", "creates", "executable", "removes", "stdin", "stdin_add_newline", "strip_empty_ends", "warn"}
)
_JINJA_BRACKETS = (("{{", "}}"), ("{%", "%}"), ("{#", "#}"))
_QUOTE = re.compile(r"""(?<!\\)['"]""")
_SEPARATOR = re.compile(r"(?<=[^\\])=")
_ESCAPE = r"""\\(?:U[0-9a-fA-F]{8}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|N\{[^}]+\}|[\\'"abfnrtv])"""


def parse_key_values(text: str, *, free_form: bool = False) -> dict[str, Any]:
    """Split `a=1 b="x y" free text`. The free text goes to `_raw_params`, with its spacing.

    With `free_form`, as for command and shell, only their own keys are split off.
    """
    arguments: dict[str, Any] = {}
    free_text: list[str] = []
    for written in split_words(text):
        word = _unescape(written)
        if "=" not in word:
            kept = written
        elif not (separator := _SEPARATOR.search(word)):
            kept = word.replace("\\=", "=")
        elif free_form and word[: separator.start()] not in _COMMAND_KEYS:
            kept = written
        else:
            key, value = word[: separator.start()].strip(), word[separator.end() :].strip()
            arguments[trusted_like(key, text)] = trusted_like(unquote(value), text)
            continue
        if free_text and not free_text[-1].endswith("\n"):
            free_text.append(" ")
        if kept or free_text:
            free_text.append(kept)
    if free_text:
        arguments["_raw_params"] = trusted_like("".join(free_text), text)
    return arguments


def split_words(text: str) -> list[str]:
    """Split at spaces and line breaks that are outside quotes and Jinja brackets.

    A word keeps the line break or the further spaces that follow it, so that a script can be put together again.
    """
    words: list[list[str]] = []
    nesting = _Nesting()

    def extend_last(more: str) -> None:
        if not words:
            words.append([])
        words[-1].append(more)

    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        continued = False
        for position, piece in enumerate(line.split(" ")):
            if not piece:
                if position:
                    extend_last(" ")
            elif piece == "\\" and not nesting.quote:
                continued = True
            else:
                if nesting.is_open():
                    extend_last(f" {piece}" if position else piece)
                else:
                    words.append([piece])
                nesting.read(piece)
        if number < len(lines) and not continued:
            extend_last("\n")
    if nesting.is_open():
        message = "failed at splitting arguments, either an unbalanced jinja2 block or quotes"
        raise ParseError(f"{message}." if origin_of(text) else f"{message}: {text}", origin_of(text))
    return ["".join(word) for word in words]


class _Nesting:
    """The quote and the Jinja brackets that are open so far."""

    def __init__(self) -> None:
        self.quote = ""
        self._depths = [0] * len(_JINJA_BRACKETS)

    def is_open(self) -> bool:
        return bool(self.quote) or any(self._depths)

    def read(self, piece: str) -> None:
        for mark in _QUOTE.findall(piece):
            if not self.quote:
                self.quote = mark
            elif mark == self.quote:
                self.quote = ""
        if "{" in piece or "}" in piece:
            for index, (opening, closing) in enumerate(_JINJA_BRACKETS):
                self._depths[index] = max(0, self._depths[index] + piece.count(opening) - piece.count(closing))


def _unescape(word: str) -> str:
    def decode(escape: re.Match[str]) -> str:
        try:
            return codecs.decode(escape[0], "unicode-escape")
        except UnicodeError:
            return escape[0]

    return re.sub(_ESCAPE, decode, word) if "\\" in word else word


def unquote(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" and text[-2] != "\\":
        return text[1:-1]
    return text
