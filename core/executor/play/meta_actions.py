"""`meta` tasks, which act on the run itself and so never leave the parent."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...errors import CallboardError, suggest
from ...events import Event, HostFinished, HostStarted, Status
from ...playbook.model import Task
from ...runtime import display
from ...variables.manager import VariableManager
from .batch_state import BatchState
from .task_renderer import TaskRenderer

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


def acts_on_own_host(task: Task) -> bool:
    return str(task.args.get("_raw_params")) in _PER_HOST


class MetaActions:
    def __init__(
        self,
        state: BatchState,
        renderer: TaskRenderer,
        variables: VariableManager,
        reset_connection: Callable[[str], None],
        emit: Callable[[Event], None],
    ) -> None:
        self._state = state
        self._renderer = renderer
        self._variables = variables
        self._reset_connection = reset_connection
        self._emit = emit

    def run(self, task: Task, hosts: Sequence[str]) -> None:
        action = str(task.args.get("_raw_params"))
        if task.implicit:
            for host in hosts:
                self._act(task, action, host)
            return
        if action not in _SAID:
            raise CallboardError(f"There is no meta action '{action}'.", task.origin, suggest(action, _SAID))
        conditions = task.scope.when
        if conditions and action in _UNCONDITIONAL:
            display.warn(f"{action} task does not support when conditional", task.origin)
            conditions = ()
        self._emit(self._renderer.banner(task, hosts[0]))
        wanted = True
        for host in hosts:
            decides = action in _PER_HOST or host == hosts[0]  # otherwise the first host has decided for all
            if decides and conditions:
                templar = self._renderer.task_templar(task, host)
                wanted = all(templar.is_true(condition) for condition in conditions)
            step, steps = self._state.count_step(host)
            self._emit(HostStarted(host, task.number, step, steps))
            if decides and wanted:
                self._act(task, action, host)
            self._announce(task, action, host, done=wanted, decided=decides)

    def _announce(self, task: Task, action: str, host: str, *, done: bool, decided: bool) -> None:
        if done:
            message = _SAID[action].format(host=host)
            self._emit(HostFinished(host, task.number, Status.OK, {"msg": message}, silent=True))
        else:
            message = f"{action} conditional evaluated to False"
            if action == "end_host":
                message += f", continuing execution for {host}"  # scripts that wrap a run look for this
            result = {"msg": action, "skipped": True, "skip_reason": message}
            self._emit(HostFinished(host, task.number, Status.SKIPPED, result, silent=not decided))
        if decided:
            display.verbose(2, f"META: {message}")

    def _act(self, task: Task, action: str, host: str) -> None:
        state = self._state
        role = task.scope.role
        match action:
            case "flush_handlers":
                if state.flush_handlers(host) and task.implicit:
                    display.verbose(6, f"META: {_SAID[action].format(host=host)}")
            case "role_complete" if role:
                state.complete_role(host, role)
            case "end_role" if role:
                state.leave_role(host, role)
            case "end_host":
                state.end_host(host)
            case "end_batch" | "end_play":
                state.end_batch()
                state.ends_play = action == "end_play"
            case "clear_facts":
                for member in state.hosts:
                    self._variables.clear_facts(member)
            case "clear_host_errors":
                state.clear_errors()
            case "refresh_inventory":
                self._variables.refresh_inventory()
                if state.drop_due_handlers():
                    lost = "the handlers that a flush has yet to run, and those that other handlers have notified"
                    display.warn(f"As in Ansible, refresh_inventory drops {lost}.", task.origin)
            case "reset_connection":
                self._reset_connection(str(self._renderer.keyword(task, "delegate_to", host, host)))
