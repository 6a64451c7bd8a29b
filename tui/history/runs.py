"""The runs that can be listed: those with a journal, and those that are going on."""

from __future__ import annotations

from ...core.journal import RunRecord, list_runs
from ..attach.protocol import RunStatus
from ..attach.sockets import live_runs


def all_runs() -> tuple[list[RunRecord], dict[str, str]]:
    """Newest first, with the state of each that a screen could be attached to."""
    going = {run.status.ids[-1]: run.status for run in live_runs() if not run.status.finished}
    found = {run.id: run for run in list_runs()}
    for run_id, status in going.items():
        found.setdefault(run_id, RunRecord(run_id, "", status.start, None, running=True))
    states = {run_id: _state(status) for run_id, status in going.items()}
    return sorted(found.values(), key=lambda run: -run.start.at), states


def _state(status: RunStatus) -> str:
    if status.paused:
        return "paused"
    return "waiting for an answer" if status.waiting else "running"
