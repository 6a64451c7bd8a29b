"""Answers for the variables view: a value, where it was set, and what it overrode."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from ..commands import Definition, VariableReport
from ..errors import CallboardError
from ..runtime.current import current
from ..source import origin_of, trusted
from ..templating import Templar, has_template
from ..values import masking
from ..values.layers import Variables
from ..values.plain_data import to_plain
from ..vault import VaultValue
from .assembly import Source
from .hostvars import HostVars
from .manager import VariableManager

_PASSWORD_NAME = re.compile(r"ansible_(\w+_)?(pass|password|passphrase|private_key)")
_HIDDEN = "********"
_ENCRYPTED = "!vault (encrypted)"


class Inspector:
    def __init__(self, variables: VariableManager) -> None:
        self._manager = variables

    def names(self, host: str, task_id: int | None) -> list[str]:
        with current.without_waiting(), suppress(CallboardError):
            return sorted({str(name) for _, values in self._view(host, task_id)[0] for name in values})
        return []

    def describe(self, host: str, task_id: int | None, name: str, reveal: bool) -> VariableReport:
        return self._report(host, task_id, reveal, lambda templar: templar.variable(name), name)

    def evaluate(self, host: str, task_id: int | None, expression: str, reveal: bool) -> VariableReport:
        text = trusted(expression)
        if "{{" in text or "{%" in text:
            return self._report(host, task_id, reveal, lambda templar: templar.render(text))
        return self._report(host, task_id, reveal, lambda templar: templar.evaluate(text))

    def _report(
        self, host: str, task_id: int | None, reveal: bool, compute: Callable[[Templar], Any], name: str = ""
    ) -> VariableReport:
        read: list[Any] = []
        definitions: tuple[Definition, ...] = ()
        passwords: list[str] = []
        value, error = None, ""
        try:
            with current.without_waiting():
                sources, variables = self._view(host, task_id)
                definitions = _definitions(sources, name, reveal)
                passwords = _register_passwords(self._templar(variables, []))
                value = to_plain(compute(self._templar(variables, read)))
        except CallboardError as failure:
            error = str(failure)
        if reveal:  # A login's password stays hidden even so.
            return VariableReport(
                masking.without(passwords, value), masking.without(passwords, error), False, definitions
            )
        if not any(map(_holds_secret, read)):
            masked = masking.mask(value, sensitive=True)
            return VariableReport(masked, masking.mask(error, sensitive=True), masked != value, definitions)
        # What was computed from a secret cannot be masked by its text, so only a literal is shown in part.
        literal = name and not has_template(read[0])
        shown = masking.mask(_as_written(read[0]), sensitive=True) if literal else _HIDDEN
        return VariableReport(None if error else shown, masking.mask(error, sensitive=True), True, definitions)

    def _view(self, host: str, task_id: int | None) -> tuple[list[Source], Variables]:
        manager = self._manager
        moment = manager.history.at(host, task_id, manager.state(host))
        if moment is None:
            raise CallboardError(f"{host} has not started a task yet.")
        play, task, state = moment
        top = manager.top(task.scope)
        sources = manager.assembler.sources(manager.run_variables, play.variables, task.scope, state, top)
        return sources, manager.variables(play, task.scope, state)

    def _templar(self, variables: Variables, read: list[Any]) -> Templar:
        """One that notes in `read` each value that it looks at, on any host."""
        manager, run = self._manager, self._manager.run_variables

        def find(host: str) -> Variables:
            return Variables([_Watched(manager.assembler.host_variables(run, manager.state(host)), read)], False)

        watched = Variables([{"hostvars": HostVars(manager.assembler, run, find)}, _Watched(variables, read)], False)
        return Templar(watched, manager.loader, manager.settings)


class _Watched(Mapping[str, Any]):
    def __init__(self, values: Mapping[str, Any], read: list[Any]) -> None:
        self._values = values
        self._read = read

    def __getitem__(self, name: str) -> Any:
        self._read.append(self._values[name])
        return self._read[-1]

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def _register_passwords(templar: Templar) -> list[str]:
    """A host that has not connected yet has not had its password variables masked."""
    passwords = []
    for name in templar.variables:
        if _PASSWORD_NAME.fullmatch(str(name)):
            with suppress(CallboardError):
                passwords.append(str(templar.variable(name)))
                masking.add_sensitive(passwords[-1])
    return passwords


def _holds_secret(value: Any) -> bool:
    written = _as_written(value)
    return _ENCRYPTED in repr(written) or masking.mask(written, sensitive=True) != written


def _definitions(sources: list[Source], name: str, reveal: bool) -> tuple[Definition, ...]:
    definitions = []
    seen = set()  # a role's variables stand on several rungs
    for label, values in reversed(sources):
        if name not in values or id(values) in seen:
            continue
        seen.add(id(values))
        key = next(key for key in values if key == name)
        written = "(all hosts' variables)" if name == "hostvars" else _as_written(values[name])
        if _PASSWORD_NAME.fullmatch(name):
            written = _HIDDEN
        elif not reveal:
            written = masking.mask(written, sensitive=True)
        definitions.append(Definition(label, origin_of(key, values[name]), written))
    return tuple(definitions)


def _as_written(value: Any) -> Any:
    if isinstance(value, VaultValue):
        return _ENCRYPTED
    if isinstance(value, Mapping):
        return {str(key): _as_written(item) for key, item in value.items()}
    return [_as_written(item) for item in value] if isinstance(value, list) else to_plain(value)
