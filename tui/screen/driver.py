"""Textual's terminal driver, made to survive the loss of its terminal."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from typing import Any, TextIO, cast

from textual.drivers.linux_driver import LinuxDriver

_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"


class _Output:
    """A failed write would end Textual's writer thread, and the app would then wait for it for ever."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._pending: list[str] = []

    def write(self, text: str) -> None:
        self._pending.append(text)

    def flush(self) -> None:
        data = "".join(self._pending).encode(errors="replace")
        self._pending = []
        with suppress(OSError):
            while data:
                data = data[os.write(self._descriptor, data) :]


class TerminalDriver(LinuxDriver):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        # Textual paints on stderr, which may be redirected. It is stdout that is known to be the terminal.
        self._file = cast(Any, _Output(cast(TextIO, sys.__stdout__).fileno()))

    @property
    def is_lost(self) -> bool:
        return self.input_tty and not os.isatty(self.fileno)

    def start_application_mode(self) -> None:
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.write(_SAVE_TITLE)

    def stop_application_mode(self) -> None:
        self.write(_RESTORE_TITLE)
        super().stop_application_mode()

    def _sigcont_application(self, *args: object) -> None:
        """A hang-up sends SIGCONT too. To start twice would leave an input thread that never ends."""
        if self._must_signal_resume:
            super()._sigcont_application(*args)

    def run_input_thread(self) -> None:
        with suppress(OSError):  # the app sees `is_lost`
            while not self.exit_event.is_set():
                with suppress(UnicodeDecodeError):  # a key in another encoding is dropped
                    super().run_input_thread()
