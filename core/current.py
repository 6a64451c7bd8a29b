"""The task that this thread works for, for code too deep to be handed it (a vault value, a warning)."""

from __future__ import annotations

import threading

from .cancellation import Cancellation


class _Current(threading.local):
    def __init__(self) -> None:
        self.host = ""
        self.no_log = False
        self.notices: dict[str, list[str]] | None = None  # the warnings and deprecations that go in its result
        self.cancellation = Cancellation()
        # False while the strategy only probes: a locked vault must then raise, and not wait for a person.
        self.may_wait = True


current = _Current()
