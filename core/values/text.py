"""Makes text from hosts and playbooks safe for a terminal."""

from __future__ import annotations

import re
from functools import cache

_SUSPECT = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_ASCII_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def clean(text: str, *, keep_colour: bool = False) -> str:
    """Drop escape sequences, control characters and direction overrides. Tabs and line breaks stay.

    A carriage return becomes a line break, so that no text can paint over other text.
    """
    if text.isprintable() or (text.isascii() and not _ASCII_CONTROL.search(text)):
        return text
    return _unsafe().sub(_keep_colour if keep_colour else _replacement, text)


@cache
def _unsafe() -> re.Pattern[str]:
    # A string sequence must end on its own line: a stray introducer may not hide the text after it.
    return re.compile(
        r"(?P<colour>\x1b\[[0-9;:]{0,64}m)"
        r"|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
        r"|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90\x98\x9c-\x9f\n]*(?:\x07|\x1b\\|\x9c)"
        r"|\x1b[ -/]*[0-~]"
        r"|(?P<line_break>\r+\n?)"
        r"|(?P<undecodable>[\ud800-\udfff])"
        rf"|[{_SUSPECT}]"
    )


def _replacement(match: re.Match[str]) -> str:
    return "\n" if match["line_break"] else "\ufffd" if match["undecodable"] else ""


def _keep_colour(match: re.Match[str]) -> str:
    return match["colour"] or _replacement(match)
