"""The run's process: a run and its reruns as screens see them, which is as one board."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from ...core.commands import Answer, Command, Decline, UsePrevious, VariableReport
from ...core.errors import CallboardError, ExitCode
from ...core.events import ChangeProposed, Event, HostHeld, QuestionAsked, RunFinished
from ...core.journal import JournalWriter, ResultStore
from ...core.run import Run
from ...plugins.callback.summary import Summary
from ..model.board import Board
from ..model.feed import Feed, Message
from ..model.records import State
from ..model.requests import (
    FetchChanges,
    FetchResult,
    FetchShell,
    FetchSource,
    Inspect,
    Reply,
    Request,
    RevealRequest,
    fetch_changes,
    fetch_result,
    fetch_source,
)
from ..model.typed_command import TypedCommand
from .served_command import ServedCommand

Recorder = Callable[[Run], JournalWriter | None]  # attaches all that a run leaves behind

_SUPPLIED = ("ansible_", "inventory_", "playbook_dir", "play_hosts", "role_", "group_names", "groups", "hostvars")


class ServedRun:
    def __init__(self, run: Run, record: Recorder, on_event: Callable[[], None]) -> None:
        self.journal_ids: list[str] = []
        self._record = record
        self._on_event = on_event
        self._store = ResultStore()
        self._command: ServedCommand | None = None
        self._begin(run)

    def _begin(self, run: Run) -> None:
        self.run = run
        self.board = Board()
        self.summary = Summary(run.settings)
        self._feed = Feed(self._store)
        self._first_run = run
        self._reruns: dict[str, Run] = {}  # each host's last
        self._others: RunFinished | None = None  # how it ended for the hosts that the present rerun leaves out
        self._unhidden: dict[tuple[str, int | str], Event] = {}
        self._follow(run)

    def advance(self) -> list[Message]:
        """Bring the board up to date. Returns what did so."""
        messages = self._feed.take() + (self._command.take() if self._command else [])
        self.board.apply(messages)
        return messages

    def run_again(self, hosts: Sequence[str]) -> None:
        assert self.board.finished
        self._others = _without(self.board.finished, set(hosts), self.board)
        self.run = self.run.again(hosts)
        self._reruns |= dict.fromkeys(hosts, self.run)
        self.summary.forget(hosts)
        self._feed.start_rerun(hosts)
        self._follow(self.run)
        self.run.start()

    def apply_plan(self, hosts: Sequence[str] | None, *, unchecked_too: bool) -> None:
        """The real run has a new board, since the dry run's results are no part of it."""
        limit = self._first_run.settings.limit if hosts is None else ",".join(hosts) + ","
        beside = self.board.beside
        self._begin(self.run.apply(limit, unchecked_too=unchecked_too))
        self.board.beside = beside
        self.run.start()

    def run_command(self, command: TypedCommand, hosts: Sequence[str]) -> None:
        if not (self._command and self._command.is_running):  # another screen may have been first
            self._command = ServedCommand(self._store, self._on_event)
            self._command.start(self._run_of(hosts[0]), command, hosts)

    def cancel_command(self) -> None:
        if self._command:
            self._command.cancel()

    def send(self, command: Command) -> None:
        if self._command and isinstance(command, Answer | Decline | UsePrevious) and command.id < 0:
            self._command.answer(command)
        else:
            self.run.send(command)

    def answer(self, request: Request) -> Reply:
        """From any thread. An `Inspect` may take as long as its template likes."""
        match request:
            case FetchResult():
                return fetch_result(self._store, request)
            case FetchSource():
                return fetch_source(request)
            case RevealRequest():
                return Reply(self._unhidden.get((request.kind, request.key)))
            case Inspect():
                return Reply(report=_inspect(self._run_of(request.host), request))
            case FetchChanges():
                return fetch_changes(self._feed.changes, request, dry_run=self.run.settings.check)
            case FetchShell():
                try:
                    return Reply(command=self._run_of(request.host).shell_command(request.host))
                except CallboardError as error:
                    return Reply(error=str(error))

    def _run_of(self, host: str) -> Run:
        return self._reruns.get(host, self._first_run)

    def _follow(self, run: Run) -> None:
        journal = self._record(run)
        self._store.go_on_in(journal)
        if journal:
            self.journal_ids.append(journal.id)
        run.subscribe(self._take)
        run.subscribe_unmasked(self._store.keep_unmasked)

    def _take(self, event: Event) -> None:
        if isinstance(event, QuestionAsked):
            self._unhidden["question", event.id] = event
        elif isinstance(event, ChangeProposed):
            self._unhidden["proposal", event.id] = event
        elif isinstance(event, HostHeld):
            self._unhidden["hold", event.host] = event
        elif isinstance(event, RunFinished) and self._others:
            event = _joined(self._others, event)
        self.summary(event)
        self._feed(event)
        self._on_event()


def _inspect(run: Run, request: Inspect) -> VariableReport:
    host, task_id = request.host, request.task_id
    try:
        if request.kind == "variable":
            return run.describe_variable(host, task_id, request.text, reveal=request.reveal)
        if request.kind == "expression":
            return run.evaluate(host, task_id, request.text, reveal=request.reveal)
        names = run.variable_names(host, task_id)
        return VariableReport(sorted(names, key=lambda name: (name.startswith(_SUPPLIED), name.lower())))
    except CallboardError as error:
        return VariableReport(error=str(error))
    except Exception as error:  # a thread's boundary: the operator gets a message and the run goes on
        return VariableReport(error=f"{type(error).__name__}: {error}")


def _without(end: RunFinished, hosts: set[str], board: Board) -> RunFinished:
    """Its exit code is that of the hosts which remain."""

    def of_others(named: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        remaining = {name: tuple(host for host in all_ if host not in hosts) for name, all_ in named.items()}
        return {name: others for name, others in remaining.items() if others}

    others = [host for host in board.hosts.values() if host.name not in hosts]
    verdicts = {host.verdict for host in others}
    exit_code: int = ExitCode.OK
    if State.UNREACHABLE in verdicts:
        exit_code = ExitCode.UNREACHABLE
    elif State.FAILED in verdicts:
        exit_code = ExitCode.HOST_FAILED
    elif any(host.is_unfinished for host in others):
        exit_code = end.exit_code
    recap = {host: counts for host, counts in (end.recap or {}).items() if host not in hosts}
    return RunFinished(exit_code, recap, of_others(end.pending_handlers), declined=of_others(end.declined))


def _joined(others: RunFinished, end: RunFinished) -> RunFinished:
    def both(first: dict[str, tuple[str, ...]], second: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        return {name: first.get(name, ()) + second.get(name, ()) for name in first | second}

    return replace(
        end,
        exit_code=end.exit_code or others.exit_code,
        recap=(others.recap or {}) | (end.recap or {}),
        pending_handlers=both(others.pending_handlers, end.pending_handlers),
        declined=both(others.declined, end.declined),
    )
