"""`callboard runs` and `callboard replay`."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

from ...core.errors import ExitCode
from ...core.events import Event, Level, Log, RunFinished
from ...core.journal import RunRecord, find_run, is_being_written, read_events
from ...core.journal.reader import read_ends
from ...core.settings import Settings
from ...core.settings.load import load_settings
from ...plugins.callback.console import Console
from ...plugins.callback.default import DefaultOutput
from ...plugins.callback.json_lines import JsonLinesOutput
from ...plugins.callback.printer import Part
from ...plugins.callback.results import to_json
from ..history.runs import all_runs
from ..model.monitor import ReplayMonitor
from ..model.past_run import mode_of, result_of, selection_of, shown_result, started_at
from ..plurals import took
from .arguments import Arguments
from .presentation import FrontEnd, Presentation
from .supervisor import Supervisor

_HEADINGS = ("RUN", "STARTED", "TOOK", "MODE", "RESULT", "HOSTS", "PLAYBOOK", "INVENTORY", "LIMIT", "TAGS", "DIRECTORY")
_RESULT_ROLES = {"ok": "ok", "changed": "changed", "running": "skip", "interrupted": "warn", "cut off": "warn"}
_RESULT_ROLES |= {"paused": "warn", "waiting for an answer": "warn", "would change": "skip"}


def open_console() -> Console:
    """For a command that reads no ansible.cfg."""
    return Console(Settings(nocolor=bool(os.environ.get("NO_COLOR"))))


def runs(arguments: Arguments) -> int:
    console = open_console()
    found, states = all_runs()
    if arguments.get("json"):
        for run in found:
            console.show(to_json(_as_data(run) | ({"state": states[run.id]} if run.id in states else {})))
    elif found:
        for row in _table(found, states):
            console.show_parts(row)
    else:
        console.show("No run has a journal yet.")
    console.flush()
    return ExitCode.OK


def replay(arguments: Arguments) -> int:
    path = find_run(arguments.pop("run", None), os.getcwd())
    read_ends(path)  # a file that is no journal is refused before the screen opens
    front_end = Presentation.take_from(arguments).front_end
    if front_end == "screen":
        from ..screen.app import CallboardApp

        leaving = threading.Event()
        Supervisor(leaving.set, lambda: None).start()
        CallboardApp(ReplayMonitor(path), leaving).show()
    else:
        _print_again(path, load_settings(arguments), front_end)
    return ExitCode.OK


def _print_again(path: str, settings: Settings, front_end: FrontEnd) -> None:
    console = Console(settings)
    text_output = DefaultOutput(settings, console)
    output: Callable[[Event], None] = JsonLinesOutput(console) if front_end == "json" else text_output
    event = None
    try:
        # A script gets what is there, and is not kept waiting.
        for event in read_events(path, may_grow=lambda: os.isatty(1) and is_being_written(path)):
            output(event)
            if console.stdout_error:
                return
        if not isinstance(event, RunFinished):
            warning = "The journal ends before its run does: the run was killed, or is still going."
            text_output(Log(Level.WARNING, warning))
    finally:
        console.flush()


def _as_data(run: RunRecord) -> dict[str, Any]:
    return {
        "id": run.id,
        "path": run.path,
        "playbooks": run.start.playbooks,
        "folder": run.start.folder,
        "started": run.start.at,
        "mode": mode_of(run.start),
        "inventory": run.start.inventory,
        "limit": run.start.limit,
        "tags": run.start.tags,
        "skip_tags": run.start.skip_tags,
        "extra_vars": run.start.extra_vars,
        "result": result_of(run),
        "seconds": round(run.end.at - run.start.at, 3) if run.end else None,
        "exit_code": run.end.exit_code if run.end else None,
        "hosts": len(run.end.recap or {}) if run.end else None,
    }


def _table(found: list[RunRecord], states: dict[str, str]) -> Iterator[list[Part]]:
    rows = [_HEADINGS, *(_cells(run, states.get(run.id) or shown_result(run)) for run in found)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        parts = [(f"{cell:{width}}  ", "") for cell, width in zip(row[:-1], widths, strict=False)]
        if row is not _HEADINGS:
            column = _HEADINGS.index("RESULT")
            parts[column] = (parts[column][0], _RESULT_ROLES.get(row[column], "error"))
        yield [*parts, (row[-1], "")]


def _cells(run: RunRecord, result: str) -> tuple[str, ...]:
    return (
        run.id,
        started_at(run),
        took(run.end.at - run.start.at) if run.end else "-",
        mode_of(run.start),
        result,
        str(len(run.end.recap)) if run.end and run.end.recap else "-",
        " ".join(run.start.playbooks),
        *(" ".join(text.split()) or "-" for text in selection_of(run.start)),
        _with_tilde(run.start.folder),
    )


def _with_tilde(directory: str) -> str:
    home = os.path.expanduser("~")
    if directory == home or directory.startswith(f"{home}/"):
        return "~" + directory.removeprefix(home)
    return directory
