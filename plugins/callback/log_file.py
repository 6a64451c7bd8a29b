"""The `log_path` file: the plain output, with Ansible's prefix on each message."""

from __future__ import annotations

import getpass
import os
import time
from collections.abc import Callable, Iterable

from ...core.runtime.batching import Batcher
from ...core.values.text import clean
from .printer import MIN_WIDTH, Part

_LEVELS = {"error": "ERROR", "unreachable": "ERROR", "warn": "WARNING", "deprecate": "WARNING"}


class LogFile:
    """`warn` is called at most once, if the file cannot be written, from any thread; it must not block."""

    width = MIN_WIDTH

    def __init__(self, path: str, warn: Callable[[str], None]) -> None:
        self._path = path
        self._warn = warn
        self._lost = False
        self._process = f"p={os.getpid()} u={_user()} n=ansible"
        self._messages: Batcher[str] = Batcher(self._write, "log file")

    def show(self, text: str, role: str = "", *, stderr: bool = False) -> None:
        now = time.time()
        moment = f"{time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(now))},{int(now % 1 * 1000):03}"
        if text := clean(text).lstrip("\n"):
            self._messages.add(f"{moment} {self._process} {_LEVELS.get(role, 'INFO')}| {text}\n", len(text))

    def show_parts(self, parts: Iterable[Part], *, stderr: bool = False) -> None:
        self.show("".join(text for text, _ in parts))

    def close(self) -> None:
        self._messages.close()

    def _write(self, messages: list[str]) -> None:
        if self._lost:
            return
        try:
            with open(self._path, "ab") as file:
                file.write("".join(messages).encode())
        except OSError as error:
            self._lost = True
            self._warn(f"The log file {self._path} cannot be written: {error.strerror}. The run goes on without it.")


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user often has no name
        return f"uid={os.getuid()}"
