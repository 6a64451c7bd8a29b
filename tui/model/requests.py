"""What a screen asks for when it needs it, since the board keeps only a line of each result."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from ...core.commands import VariableReport
from ...core.errors import CallboardError
from ...core.events import TaskInfo
from ...core.journal import ResultStore
from ...core.journal.format import AnyEvent
from .hiding import for_screen
from .source import task_lines


class FetchResult(Struct, frozen=True, tag=True):
    handle: int
    reveal: bool = False


class FetchSource(Struct, frozen=True, tag=True):
    task: TaskInfo


class RevealRequest(Struct, frozen=True, tag=True):
    """An open question, proposal or hold, with the vault values in it."""

    kind: Literal["question", "proposal", "hold"]
    key: int | str  # its id, or the held host
    at: float  # since a key may come again


class Inspect(Struct, frozen=True, tag=True):
    """The names of a host's variables at a task, one of them, or an expression."""

    host: str
    task_id: int
    state: int  # of the job: the answer may change with it
    kind: Literal["names", "variable", "expression"]
    text: str = ""
    reveal: bool = False


Request = FetchResult | FetchSource | RevealRequest | Inspect


class Reply(Struct, frozen=True, omit_defaults=True):
    """Empty if what was asked for is not kept."""

    event: AnyEvent | None = None
    report: VariableReport | None = None
    lines: list[tuple[int, str]] = []
    error: str = ""


def fetch_result(store: ResultStore, request: FetchResult) -> Reply:
    outcome = store.fetch(request.handle)
    if outcome is None:
        return Reply()
    if request.reveal:
        return Reply(store.unmasked(outcome) or outcome)
    return Reply(for_screen(outcome))


def fetch_source(request: FetchSource) -> Reply:
    try:
        return Reply(lines=task_lines(request.task))
    except CallboardError as error:
        return Reply(error=str(error))
