"""Where a run waits for something outside it. Listeners cannot serve for that, since they must be quick."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...events import RunFinished
from ...playbook.play import Play
from ...variables.manager import VariableManager
from .batch import Batch


class RunHooks:
    """Each is called on the run's thread, and may block until `current.cancellation` says otherwise."""

    def playbooks_read(self, variables: VariableManager) -> None:
        """Every directory of plugins is now known, except those of roles that are included later."""

    def play_started(self, play: Play, patterns: Sequence[str], batch: Batch | None) -> None:
        """After each `PlayStarted`, before any task. There is no batch if no host matched."""

    def run_ending(self, ending: RunFinished, is_hurried: Callable[[], bool]) -> RunFinished:
        """Gives the ending to emit, however the run went. It must not raise, and must return soon once hurried."""
        return ending
