"""`meta` tasks, which act on the run itself and so never leave the parent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...errors import CallboardError, suggest
from ...events import HostFinished, HostStarted, Status
from ...playbook.model import Task
from ...runtime import display
from . import play_iterator

if TYPE_CHECKING:
    from .batch import Batch

_PER_HOST = frozenset({"noop", "flush_handlers", "end_host", "end_role", "reset_connection", "role_complete"})
_UNCONDITIONAL = frozenset({"noop", "refresh_inventory", "reset_connection"})
_SAID = {
    "noop": "noop",
    "flush_handlers": "triggered running handlers for {host}",
    "refresh_inventory": "inventory successfully refreshed",
    "clear_facts": "facts cleared",
    "clear_host_errors": "cleared host errors",
    "end_play": "ending play",
    "end_batch": "ending batch",
    "end_host": "ending play for {host}",
    "end_role": "ending the role for {host}",
    "reset_connection": "reset connection",
}
_NOT_DONE = {
    "end_host": "end_host conditional evaluated to False, continuing execution for {host}",
    "": "{action} conditional evaluated to False",
}


def run_meta(batch: Batch, task: Task, hosts: Sequence[str]) -> None:
    action = str(task.args.get("_raw_params"))
    if task.implicit:
        for host in hosts:
            before = batch.cursors[host]
            _act(batch, task, action, host)
            if batch.cursors[host] is not before:
                display.verbose(6, f"META: {_SAID[action].format(host=host)}")
        return
    if action not in _SAID:
        raise CallboardError(f"Invalid meta action requested: {action}", task.origin, suggest(action, _SAID))
    conditions = task.scope.when
    if conditions and action in _UNCONDITIONAL:
        display.warn(f"{action} task does not support when conditional", task.origin)
        conditions = ()
    batch.emit(batch.banner(task, hosts[0]))
    wanted = True
    for host in hosts:
        decides = action in _PER_HOST or host == hosts[0]
        if decides and conditions:
            templar = batch.templar(task, host)
            wanted = all(templar.is_true(condition) for condition in conditions)
        batch.emit(HostStarted(host, task.number, *batch.count_step(host)))
        if decides and wanted:
            _act(batch, task, action, host)
        message = (_SAID[action] if wanted else _NOT_DONE.get(action, _NOT_DONE[""])).format(host=host, action=action)
        result = {"msg": message} if wanted else {"msg": action, "skipped": True, "skip_reason": message}
        batch.emit(
            HostFinished(
                host, task.number, Status.OK if wanted else Status.SKIPPED, result, silent=wanted or not decides
            )
        )
        if decides:
            display.verbose(2, f"META: {message}")


def _act(batch: Batch, task: Task, action: str, host: str) -> None:
    cursor, role = batch.cursors[host], task.scope.role
    match action:
        case "flush_handlers" if cursor and (handlers := batch.handlers.flush(host)):
            batch.cursors[host] = play_iterator.enter(cursor, [(0, handlers)])
        case "role_complete" if role and (role.key, host) in batch.roles_begun:
            batch.roles_done.add((role.key, host))
        case "end_role" if cursor and role:
            batch.cursors[host] = play_iterator.leave_role(cursor, role.key)
        case "end_host":
            batch.cursors[host] = None
            batch.unlisted.add(host)
            batch.progress_changed()
        case "end_batch" | "end_play":
            batch.cursors = dict.fromkeys(batch.cursors)
            batch.ends_play = action == "end_play"
        case "clear_facts":
            for other in batch.hosts:
                batch.variables.clear_facts(other)
        case "clear_host_errors":
            _clear_host_errors(batch)
        case "refresh_inventory":
            batch.variables.change_inventory(lambda inventory: inventory.refresh())
        case "reset_connection":
            batch.manager.reset_connection(str(batch.keyword(task, "delegate_to", host, host)))


def _clear_host_errors(batch: Batch) -> None:
    """The hosts are back for later plays. One that has left this play stays out of it."""
    batch.unlisted |= {host for host in batch.hosts if batch.tally.is_out(host)}
    batch.tally.failed.difference_update(batch.hosts)
    batch.tally.unreachable.difference_update(batch.hosts)
    batch.cursors = {host: play_iterator.forgive(cursor) for host, cursor in batch.cursors.items()}
    batch.progress_changed()
