"""Ends a login that waits for a person, before sshd's LoginGraceTime does.

sshd 9.8 and later hold 10 seconds against our address for a login that they must end, and at most 5 for one that we
end. At 15 they refuse it. A client cannot learn the grace time, so a login that is cheap to repeat ends early.
"""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ....core.agent.stream import Stream
from ....core.questions import Credentials

_CHECK_SECONDS = 1.5
_MOST_CHECKS = 33  # within the 60 seconds that hardening guides allow
_PENALTY_SECONDS = 10
_LONGEST_PENALTY = 600

_unfinished: list[float] = []  # when this process's logins were left so


def note_unfinished() -> None:
    _unfinished.append(time.monotonic())


def end_of_penalty(forks: int) -> float:
    """At the latest: if every worker has left as many logins unfinished as this one, all at one server."""
    last = max(_unfinished, default=0.0)
    recent = sum(when > last - _LONGEST_PENALTY for when in _unfinished)
    workers = min(forks, os.cpu_count() or 1)
    return last + min(_LONGEST_PENALTY, recent * workers * _PENALTY_SECONDS)


class HangUp:
    def __init__(self, credentials: Credentials) -> None:
        self.happened = False
        self.is_costly = False  # a new login would want another code, or another touch of a key
        self._credentials = credentials
        self._lock = threading.Lock()

    @contextmanager
    def if_slow(self, stream: Stream) -> Iterator[None]:
        answered = threading.Event()
        threading.Thread(target=self._watch, args=(stream, answered), name="hang up", daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                answered.set()

    def _watch(self, stream: Stream, answered: threading.Event) -> None:
        for _ in range(_MOST_CHECKS):
            if answered.wait(_CHECK_SECONDS):
                return
            # With no question open, it waits only for another host to prove a password.
            if not self.is_costly and self._credentials.is_question_open():
                break
        with self._lock:
            if not answered.is_set():
                self.happened = True
                note_unfinished()
                stream.kill()
