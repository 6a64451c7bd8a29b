"""Stops a run when a signal comes or its output is lost, and sees that the process then really ends."""

from __future__ import annotations

import os
import signal
import termios
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from types import FrameType

from ...core.errors import ExitCode

STOP_SECONDS = 20  # from a stop to the end of the process, whatever hangs
_LAST_WORDS_SECONDS = 2
_STOP = 0  # a request that is not a signal


class Supervisor:
    """Handlers only queue the signal. A thread acts on it, since a handler may interrupt code that holds a lock."""

    def __init__(
        self, stop: Callable[[], None], last_words: Callable[[], None], on_hang_up: Callable[[], None] | None = None
    ) -> None:
        self.offer_stop: Callable[[], bool] = lambda: False  # on Ctrl-C: True if it offered a gentle stop
        self.stopping = False
        self._stop = stop
        self._on_hang_up = on_hang_up or stop
        self._last_words = last_words
        self._requests: SimpleQueue[int] = SimpleQueue()
        self._deadline: float | None = None
        self._terminal_modes = termios.tcgetattr(0) if os.isatty(0) else None

    def start(self) -> None:
        threading.Thread(target=self._serve, name="supervisor", daemon=True).start()
        signal.signal(signal.SIGINT, self._on_signal)
        signal.signal(signal.SIGTERM, self._on_signal)
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # nohup asks us to carry on
            signal.signal(signal.SIGHUP, self._on_signal)

    def stop(self) -> None:
        """From any thread. It never blocks."""
        self._requests.put(_STOP)

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        self._requests.put(number)

    def _serve(self) -> None:
        while True:
            try:
                wait = None if self._deadline is None else max(0.0, self._deadline - time.monotonic())
                request = self._requests.get(timeout=wait)
            except Empty:
                self._give_up()
                return
            if self.stopping or (request == signal.SIGINT and self.offer_stop()):
                continue
            self.stopping = True
            self._deadline = time.monotonic() + STOP_SECONDS
            if request == signal.SIGHUP:
                self._on_hang_up()
            else:
                self._stop()

    def _give_up(self) -> None:
        """Workers, and through them the remote commands, end when this process does."""
        speaker = threading.Thread(target=self._tidy_up, daemon=True)  # it may block, on a full pipe
        speaker.start()
        speaker.join(_LAST_WORDS_SECONDS)
        os._exit(ExitCode.INTERRUPTED)

    def _tidy_up(self) -> None:
        if self._terminal_modes:
            with suppress(OSError, termios.error):
                termios.tcsetattr(0, termios.TCSANOW, self._terminal_modes)
        self._last_words()
