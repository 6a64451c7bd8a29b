"""A job's variables while it runs: later items and retries see what earlier ones set."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any

from msgspec.structs import replace

from ...errors import CallboardError
from ...playbook.keywords import CONNECTION_KEYWORDS
from ...runtime import rehearsal
from ...runtime.current import current
from ...templating import Templar
from ...transport.play_context import connection_variables
from ...values.layers import Variables
from ...variables import facts
from ...variables.assembly import Assembler
from ...variables.host_state import HostState
from ...variables.hostvars import HostVars
from ..protocol.to_worker import StartJob
from .host_mirror import HostMirror

_WITHOUT_DEFAULT = [f"ansible_{ssh}{name}" for name in ("user", "port", "private_key_file") for ssh in ("", "ssh_")]


class JobVariables:
    def __init__(self, order: StartJob, search_path: tuple[str, ...], assembler: Assembler, mirror: HostMirror) -> None:
        self._order = order
        self._search_path = search_path
        self._assembler = assembler
        self._settings = assembler.settings
        self._mirror = mirror
        self._state = mirror.states[order.host]
        self._set_meanwhile: dict[str, Any] = {}
        self._stack = Variables([], False)

    def assemble(self) -> None:
        """Call it first, on the job's thread: it may read `vars_files`, and wait for a vault password."""
        self._stack = self._stack_for(self._order.host, self._state)

    def templar(self, loop_variables: Mapping[str, Any], delegate: str | None = None) -> Templar:
        """Make a new one after each change: a templar may remember what it has rendered."""
        variables = self._with(loop_variables)
        if delegate is None:
            return self._templar(variables, partial(self._connection_variables, variables, self._order.host))
        return self._templar(variables, partial(self._delegated_variables, delegate, loop_variables))

    def early_templar(self, loop_variables: Mapping[str, Any]) -> Templar:
        """For what comes before there is a connection, such as a loop's items and `delegate_to`."""
        return self._templar(self._with(loop_variables), dict)

    def delegate_templar(self, delegate: str, loop_variables: Mapping[str, Any]) -> Templar:
        state = self._mirror.state(self._order.run, self._order.version, delegate)
        stack = self._stack_for(delegate, state)
        variables = stack.between([loop_variables, {"inventory_hostname": self._order.host}], [])
        templar = self._templar(variables, partial(self._connection_variables, variables, delegate))
        templar.listed = stack
        return templar

    def set(self, values: Mapping[str, Any]) -> None:
        self._set_meanwhile.update(values)

    def add_facts(self, new: Mapping[str, Any]) -> None:
        added = facts.as_variables(new, self._settings.inject_facts_as_vars)
        known = self._set_meanwhile.get("ansible_facts") or self._state.facts.variables["ansible_facts"]
        self.set(added | {"ansible_facts": known | added["ansible_facts"]})

    def _with(self, loop_variables: Mapping[str, Any]) -> Variables:
        above = [source for source in (loop_variables, self._set_meanwhile) if source]
        if current.rehearsing and (name := self._order.task.own.get("register")):
            above.insert(0, _NotYetRegistered(name))
        return self._stack.between(above, [])

    def _stack_for(self, host: str, state: HostState) -> Variables:
        order = self._order
        if roots := order.task.vars_roots(self._settings.playbook_vars_root):
            state = replace(state, inventory=self._mirror.inventory(host, roots))
        find = partial(self._mirror.variables, order.run, order.version)
        top = {
            "hostvars": HostVars(self._assembler, order.run, find, self._mirror.expect),
            "ansible_search_path": list(self._search_path),
            "environment": list(order.task.scope.environment),
        }
        return self._assembler.variables(order.run, order.play, order.task.scope, state, top)

    def _templar(self, variables: Variables, fallbacks: Callable[[], dict[str, Any]]) -> Templar:
        variables = variables.between([], [_ConnectionFallbacks(fallbacks)])
        templar = Templar(variables, self._assembler.loader, self._settings)
        templar.listed = self._stack  # As in Ansible, `vars` stays as it was before the task began.
        return templar

    def _delegated_variables(self, delegate: str, loop_variables: Mapping[str, Any]) -> dict[str, Any]:
        theirs = self.delegate_templar(delegate, loop_variables)
        names = {*self._connection_variables(Variables([], False), delegate), *_WITHOUT_DEFAULT}
        found = {}
        for name in names:
            older = name.replace("ansible_", "ansible_ssh_")  # It wins, as it does for the connection.
            source = older if older in theirs.variables else name
            if source in theirs.variables:
                found[name] = theirs.variables[source]  # As in Ansible, the job's own variables render it.
        return found | {"ansible_delegated_vars": {delegate: dict(theirs.variables)}}

    def _connection_variables(self, variables: Variables, host: str) -> dict[str, Any]:
        templar = Templar(variables, self._assembler.loader, self._settings)
        keywords = {}
        for name in CONNECTION_KEYWORDS:
            try:
                value = self._order.task.keyword(name, templar)
            except CallboardError:
                continue  # It is reported if the task gets as far as running.
            if value is not None:
                keywords[name] = value
        return connection_variables(self._settings, host, keywords, variables)


class _NotYetRegistered(dict[str, Any]):
    """An empty source. It ends the rehearsal of an item that reads the result of the one before."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __contains__(self, name: object) -> bool:
        if name == self._name:
            rehearsal.refuse()
        return False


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
