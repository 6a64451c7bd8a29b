"""Reads one line. readline cannot be used: it takes no Esc, and cannot be interrupted from another thread."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable

from ...core.values.text import clean
from .tty import ENTER, ESCAPE, Superseded, Tty

_END_OF_FILE = "\x04"
_FEWEST_COLUMNS = 20
_TYPING_PAUSE_SECONDS = 1.0


class Line:
    """The text and the cursor, under the usual editing keys."""

    def __init__(self, text: str = "") -> None:
        self.before, self.after = text, ""

    @property
    def text(self) -> str:
        return self.before + self.after

    def press(self, key: str) -> None:
        match key:
            case "\x7f" | "\b":
                self.before = self.before[:-1]
            case "\x1b[3~":
                self.after = self.after[1:]
            case "\x15":  # Ctrl-U
                self.before = ""
            case "\x0b":  # Ctrl-K
                self.after = ""
            case "\x17":  # Ctrl-W
                self.before = self.before[: self.before.rstrip().rfind(" ") + 1]
            case "\x1b[D" | "\x1bOD":
                self.before, self.after = self.before[:-1], self.before[-1:] + self.after
            case "\x1b[C" | "\x1bOC":
                self.before, self.after = self.before + self.after[:1], self.after[1:]
            case "\x01" | "\x1b[H" | "\x1bOH" | "\x1b[1~":
                self.before, self.after = "", self.text
            case "\x05" | "\x1b[F" | "\x1bOF" | "\x1b[4~":
                self.before, self.after = self.text, ""
            case _ if len(key) == 1 and (key >= " " or key == "\t"):
                self.before += key


def read_line(
    tty: Tty, prompt: str, *, hidden: bool, start: str = "", on_key: Callable[[str], bool] = lambda key: False
) -> str | None:
    """None if it was declined. `on_key` may take a key and print a note; the prompt is then shown again."""
    *heading, prompt = clean(prompt).split("\n")
    for text in heading:
        tty.say(text)
    line = Line(start)
    echo = _Echo(tty, prompt, hidden)
    try:
        while True:
            echo.show(line)
            key = tty.key()
            if key == ENTER:
                return line.text
            if key == ESCAPE or (key == _END_OF_FILE and not line.text):
                return None
            if key and on_key(key):
                echo = _Echo(tty, prompt, hidden)
            elif key:
                line.press(key)
    except Superseded:
        if line.text:  # the rest of a password must not land in the next question
            tty.drain(_TYPING_PAUSE_SECONDS)
        raise
    finally:
        tty.end_line()


class _Echo:
    """Shows a line after its prompt, scrolled sideways so that it stays on one row."""

    def __init__(self, tty: Tty, prompt: str, hidden: bool) -> None:
        self._tty = tty
        self._hidden = hidden
        self._shown = ("", "")
        self._room = tty.width - 1 - _columns(prompt) % tty.width
        tty.end_line()
        tty.write(prompt)
        if not hidden and self._room < _FEWEST_COLUMNS:
            tty.end_line()
            self._room = tty.width - 1

    def show(self, line: Line) -> None:
        if self._hidden:
            return
        before = _fitting(clean(line.before).replace("\t", " ")[::-1], self._room)[::-1]
        after = _fitting(clean(line.after).replace("\t", " "), self._room - _columns(before))
        old_before, old_after = self._shown
        if (before, after) == self._shown:
            return
        if before.startswith(old_before) and not after and not old_after:
            self._tty.write(before[len(old_before) :])
        else:
            blank = max(0, _columns(old_before + old_after) - _columns(before + after))
            back = "\b" * (_columns(after) + blank)
            self._tty.write("\b" * _columns(old_before) + before + after + " " * blank + back)
        self._shown = (before, after)


def _fitting(text: str, room: int) -> str:
    for index, character in enumerate(text):
        if (room := room - _columns(character)) < 0:
            return text[:index]
    return text


def _columns(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
