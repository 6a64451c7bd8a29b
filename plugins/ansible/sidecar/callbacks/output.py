"""Gathers what plugins print. The parent writes it, since only that knows when a question has the terminal."""

from __future__ import annotations

import codecs
import io
import sys
from collections import deque
from itertools import groupby
from operator import itemgetter
from typing import Any

from ansible.utils import color as colours
from ansible.utils.display import Display

from .....core.values.text import clean
from ... import runtime
from ..fork import ask

_STDOUT, _STDERR = 1, 2


class QuestionError(BaseException):
    """A plugin reads standard input. It may want leave to go on, so the run must not pass over that."""


class Output:
    def __init__(self) -> None:
        self._pieces: deque[tuple[int, str]] = deque()  # a plugin's threads may add to it
        self._is_own = False
        sys.stdout, sys.stderr = (
            io.TextIOWrapper(_Stream(number, self._pieces), "utf-8", "replace", write_through=True)
            for number in (_STDOUT, _STDERR)
        )
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_NoInput()))
        colours.ANSIBLE_COLOR = False

        def display(_: object, *args: Any, **options: Any) -> None:
            self._display(*args, **options)

        Display.display = display  # before any plugin is loaded, since one may wrap it

    def take_over(self, *, colour: bool, width: int) -> None:
        """From now on the text is the run's output, and not lines of its log."""
        self._is_own = True
        colours.ANSIBLE_COLOR = colour
        Display().columns = width - 1

    def send(self) -> None:
        pieces = [self._pieces.popleft() for _ in range(len(self._pieces))]
        joined = [(stream, "".join(text for _, text in group)) for stream, group in groupby(pieces, itemgetter(0))]
        if joined:
            ask("print", joined, self._is_own)

    def _display(
        self,
        msg: str,
        color: str | None = None,
        stderr: bool = False,
        screen_only: bool = False,
        log_only: bool = False,
        newline: bool = True,
        caplevel: int | None = None,
    ) -> None:
        text = clean(str(msg), keep_colour=True)  # it may come from a host
        if log_only or runtime.is_noise(text) or (not self._is_own and stderr and runtime.show_notice(text)):
            return
        ending = "\n" if newline or text.endswith("\n") else ""
        text = text.removesuffix("\n")
        if color:
            text = colours.stringc(text, color)
        (sys.stderr if stderr else sys.stdout).write(text + ending)


class _Stream(io.RawIOBase):
    def __init__(self, number: int, pieces: deque[tuple[int, str]]) -> None:
        self._number = number
        self._pieces = pieces
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    @property
    def name(self) -> int:
        return self._number

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if text := self._decoder.decode(bytes(data)):
            self._pieces.append((self._number, text))
        return len(data)


class _NoInput(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        raise QuestionError
