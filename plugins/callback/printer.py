"""What the text formats write to: the console, or the log file."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol
from unicodedata import east_asian_width

# A piece of text and its role, which is a key of Ansible's [colors] section. "" is no colour.
Part = tuple[str, str]

MIN_WIDTH = 80


class Printer(Protocol):
    """Both methods clean the text, and end it with a line break."""

    width: int

    def show(self, text: str, role: str = "", *, stderr: bool = False) -> None: ...

    def show_parts(self, parts: Iterable[Part], *, stderr: bool = False) -> None: ...


def banner(title: str, width: int) -> str:
    title = title.strip()
    columns = len(title)
    if not title.isascii():
        columns += sum(east_asian_width(char) in "WF" for char in title)  # these take two
    return f"\n{title} {'*' * max(3, width - 1 - columns)}"
