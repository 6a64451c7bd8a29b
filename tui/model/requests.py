"""What a screen asks for when it needs it, since the board keeps only a line of each result."""

from __future__ import annotations

from itertools import islice
from typing import Literal

from msgspec import Struct

from ...core.commands import VariableReport
from ...core.errors import CallboardError
from ...core.events import TaskInfo
from ...core.journal import ResultStore
from ...core.journal.format import AnyEvent
from ...plugins.callback.printer import Part
from .change_document import by_host, by_subject, headline, matching
from .changes import ChangeLog
from .hiding import for_screen
from .source import task_lines

MOST_CHANGE_LINES = 10_000
_NAMED_HOSTS = 4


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


class FetchChanges(Struct, frozen=True, tag=True):
    count: int  # the board's: the answer changes with it
    by_host: bool = False
    text: str = ""  # only those that have it
    all_names: bool = False


class FetchShell(Struct, frozen=True, tag=True):
    """The command that opens a shell on the host."""

    host: str
    at: float  # since its login may change


Request = FetchResult | FetchSource | RevealRequest | Inspect | FetchChanges | FetchShell


class Reply(Struct, frozen=True, omit_defaults=True):
    """Empty if what was asked for is not kept."""

    event: AnyEvent | None = None
    report: VariableReport | None = None
    lines: list[tuple[int, str]] = []
    document: list[list[Part]] = []
    command: list[str] = []
    error: str = ""


def fetch_result(store: ResultStore, request: FetchResult) -> Reply:
    outcome = store.fetch(request.handle)
    if outcome is None:
        return Reply()
    if request.reveal:
        return Reply(store.unmasked(outcome) or outcome)
    return Reply(for_screen(outcome))


def fetch_changes(log: ChangeLog, request: FetchChanges, *, dry_run: bool) -> Reply:
    changes = log.folded()
    document = [[(headline(changes, dry_run=dry_run), "")]]
    if request.text and not (changes := matching(changes, request.text)):
        document += [[], [("No change matches the filter.", "skip")]]
    lines = (by_host if request.by_host else by_subject)(changes, None if request.all_names else _NAMED_HOSTS)
    document += islice(lines, MOST_CHANGE_LINES)
    if next(lines, None) is not None:
        warning = [(f"Only the first {MOST_CHANGE_LINES:,} lines are within the limit. / finds the others.", "error")]
        document = [document[0], warning, *document[1:], warning]
    return Reply(document=document)


def fetch_source(request: FetchSource) -> Reply:
    try:
        return Reply(lines=task_lines(request.task))
    except CallboardError as error:
        return Reply(error=str(error))
