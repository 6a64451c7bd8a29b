"""Standard output and standard error. All text is cleaned on its way, and a stream that breaks raises nothing."""

from __future__ import annotations

import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter

from ...core.runtime.batching import Batcher
from ...core.settings import Settings
from ...core.values.text import clean
from .colours import colour_sequences
from .printer import MIN_WIDTH, Part

STDOUT, STDERR = 1, 2
_RESET = "\x1b[0m"


class Console:
    def __init__(self, settings: Settings) -> None:
        self.width = MIN_WIDTH
        self.stdout_error: OSError | None = None
        self.on_stdout_lost: Callable[[], None] = lambda: None  # called from any thread
        self._encoding = getattr(sys.__stdout__, "encoding", None) or "utf-8"
        self._chunks: Batcher[tuple[int, bytes]] = Batcher(self._write, "console")
        self._colours: dict[int, dict[str, str]] = {}
        for stream in (STDOUT, STDERR):
            if settings.force_color or (_shows_colour(stream) and not settings.nocolor):
                self._colours[stream] = colour_sequences(settings)
        self.measure()

    def measure(self) -> None:
        try:
            self.width = max(MIN_WIDTH, os.get_terminal_size(STDOUT).columns)
        except OSError:
            self.width = MIN_WIDTH

    def has_colour(self, stream: int) -> bool:
        return stream in self._colours

    def show(self, text: str, role: str = "", *, stderr: bool = False) -> None:
        stream = STDERR if stderr else STDOUT
        self.write(f"{self._paint(text, role, stream)}\n".encode(self._encoding, "replace"), stream)

    def show_parts(self, parts: Iterable[Part], *, stderr: bool = False) -> None:
        stream = STDERR if stderr else STDOUT
        text = "".join(self._paint(text, role, stream) for text, role in parts)
        self.write(f"{text}\n".encode(self._encoding, "replace"), stream)

    def write(self, data: bytes, stream: int = STDOUT) -> None:
        """For bytes that are already safe."""
        self._chunks.add((stream, data), len(data))

    def flush(self) -> None:
        self._chunks.flush()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep the output back while a question is open on the terminal."""
        self._chunks.hold()
        try:
            yield
        finally:
            self._chunks.release()

    def _paint(self, text: str, role: str, stream: int) -> str:
        colours = self._colours.get(stream)
        if colours is None:
            return clean(text)
        text = clean(text, keep_colour=True)
        if role:  # line by line, so that each keeps its colour in a pager or a CI log
            return "\n".join(f"{colours[role]}{line}{_RESET}" if line else "" for line in text.split("\n"))
        if "\x1b" in text:
            body = text.rstrip("\n")
            return f"{body}{_RESET}{text[len(body) :]}"
        return text

    def _write(self, chunks: list[tuple[int, bytes]]) -> None:
        for stream, group in groupby(chunks, itemgetter(0)):
            if stream == STDOUT and self.stdout_error:
                continue
            try:
                _write_all(stream, b"".join(data for _, data in group))
            except OSError as error:
                if stream == STDOUT:
                    self.stdout_error = error
                    self.on_stdout_lost()


def _shows_colour(stream: int) -> bool:
    return os.isatty(stream) and os.environ.get("TERM") != "dumb"


def _write_all(stream: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(stream, rest) :]
        except BlockingIOError:  # another program left the shared descriptor non-blocking
            select.select([], [stream], [])
