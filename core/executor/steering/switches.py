"""The switches that the operator can turn during a run."""

from __future__ import annotations

from collections.abc import Callable

from ...commands import SetForks, SetHold, SetPaused, Stop
from ...events import Event, SteeringChanged
from ...settings import Settings


class RunStoppedError(BaseException):
    """Unwinds the strategy once a stop was asked for and no task runs any more."""


class Switches:
    def __init__(self, settings: Settings, emit: Callable[[Event], None], on_change: Callable[[], None]) -> None:
        self.forks = settings.forks
        self.hold = settings.hold
        self.paused = False
        self.stopping = False
        self.stopping_now = False
        self.crashed: BaseException | None = None
        self._emit = emit
        self._on_change = on_change

    def obey(self, command: SetPaused | SetForks | SetHold | Stop) -> None:
        match command:
            case SetPaused():
                self.paused = command.paused
            case SetForks():
                self.forks = max(1, command.forks)
            case SetHold():
                self.hold = command.hold
            case Stop():
                self.stopping = True
                self.stopping_now |= command.now
        self._on_change()
        self.announce()

    def announce(self) -> None:
        self._emit(SteeringChanged(self.forks, self.paused, self.hold, self.stopping))

    def crash(self, error: BaseException) -> None:
        self.crashed = self.crashed or error
        self.stopping = self.stopping_now = True
        self._on_change()
