"""The place of the login that others wait for at a jump host."""

from __future__ import annotations

from collections.abc import Callable

from ....core.questions import Passage


class Lead:
    """It lasts through that login's restarts. Without `leave`, nobody waits."""

    def __init__(self, leave: Callable[[Passage], None] | None) -> None:
        self.met_code = False
        self._leave = leave

    @property
    def is_held(self) -> bool:
        return self._leave is not None

    def passed(self) -> None:
        self.end(Passage.WITH_CODE if self.met_code else Passage.CLEAR)

    def end(self, passage: Passage) -> None:
        leave, self._leave = self._leave, None
        if leave:
            leave(passage)
