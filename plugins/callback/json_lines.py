"""`--json`: each event on a line of its own, as the journal has it."""

from __future__ import annotations

from ...core.events import Event, Output
from ...core.journal.format import encode_line
from ...core.withholding import for_storage
from .console import Console
from .results import escape_controls


class JsonLinesOutput:
    """A listener."""

    def __init__(self, console: Console) -> None:
        self._console = console

    def __call__(self, event: Event) -> None:
        if event.vaulted and isinstance(event, Output):
            return  # the task's result says that it is withheld
        self._console.write(escape_controls(encode_line(for_storage(event)).decode()).encode())
