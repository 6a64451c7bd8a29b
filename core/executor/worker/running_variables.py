"""A task's variables while it runs: later items and retries see what earlier ones set."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...errors import CallboardError
from ...playbook.keywords import CONNECTION_KEYWORDS
from ...templating import Templar
from ...values.layers import Variables
from ...variables import facts
from ...variables.host_state import HostState

if TYPE_CHECKING:
    from .job_runner import TaskRun


class RunningVariables:
    def __init__(self, run: TaskRun, state: HostState) -> None:
        self._run = run
        self._state = state
        self._set_meanwhile: dict[str, Any] = {}
        self._stack = Variables([], False)

    def prepare(self) -> None:
        self._stack = self._run.stack(self._state)

    def templar(self, loop_variables: Mapping[str, Any], delegate: str | None = None) -> Templar:
        """Make a new one after each change: a templar may remember what it has rendered."""
        variables = self._stack.between([source for source in (loop_variables, self._set_meanwhile) if source], [])
        if delegate is None:
            return self._templar(variables, lambda: self._connection_variables(variables, self._run.host))
        return self._templar(variables, lambda: self._delegated_variables(delegate, loop_variables))

    def delegate_templar(self, delegate: str, loop_variables: Mapping[str, Any]) -> Templar:
        run = self._run
        state = run.services.mirror.state(run.assignment.run, run.assignment.version, delegate)
        variables = run.stack(state).between([loop_variables, {"inventory_hostname": run.host}], [])
        return self._templar(variables, lambda: self._connection_variables(variables, delegate))

    def set(self, values: Mapping[str, Any]) -> None:
        self._set_meanwhile.update(values)

    def add_facts(self, new: Mapping[str, Any]) -> None:
        added = facts.as_variables(new, self._run.services.settings.inject_facts_as_vars)
        known = self._set_meanwhile.get("ansible_facts") or self._state.facts.variables["ansible_facts"]
        self.set(added | {"ansible_facts": known | added["ansible_facts"]})

    def _templar(self, variables: Variables, fallbacks: Callable[[], dict[str, Any]]) -> Templar:
        services = self._run.services
        return Templar(variables.between([], [_ConnectionFallbacks(fallbacks)]), services.loader, services.settings)

    def _delegated_variables(self, delegate: str, loop_variables: Mapping[str, Any]) -> dict[str, Any]:
        theirs = self.delegate_templar(delegate, loop_variables)
        names = {*self._connection_variables(Variables([], False), delegate), "ansible_user", "ansible_port"}
        found = {name: theirs.variable(name) for name in names if name in theirs.variables}
        return found | {"ansible_delegated_vars": {delegate: dict(theirs.variables)}}

    def _connection_variables(self, variables: Variables, host: str) -> dict[str, Any]:
        from ...transport.play_context import connection_variables

        services = self._run.services
        templar = Templar(variables, services.loader, services.settings)
        keywords = {}
        for name in CONNECTION_KEYWORDS:
            try:
                keywords[name] = self._run.task.keyword(name, templar)
            except CallboardError:
                continue  # It is reported if the task gets as far as running.
        return connection_variables(
            services.settings, host, {k: v for k, v in keywords.items() if v is not None}, variables
        )


class _ConnectionFallbacks(Mapping[str, Any]):
    """`ansible_host`, `ansible_user` and their kin, worked out only if a template finds them nowhere else."""

    def __init__(self, compute: Callable[[], dict[str, Any]]) -> None:
        self._compute = compute

    @cached_property
    def _values(self) -> dict[str, Any]:
        return self._compute()

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name.startswith("ansible_") and name in self._values

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)
