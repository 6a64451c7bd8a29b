"""Answers for the variables view: a value, where it was set, and what it overrode."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from .. import masking
from ..commands import Definition, VariableReport
from ..current import current
from ..errors import CallboardError
from ..plain_data import to_plain
from ..source import origin_of, trusted
from ..templating import Templar
from ..vault import VaultValue
from .assembly import Source
from .manager import VariableManager

_PASSWORD_NAME = re.compile(r"ansible_(\w+_)?(pass|password|passphrase|private_key)")
_HIDDEN = "********"


class Inspector:
    def __init__(self, variables: VariableManager) -> None:
        self._variables = variables

    def names(self, host: str, task_id: int | None) -> list[str]:
        try:
            return sorted({str(name) for _, values in self._view(host, task_id)[0] for name in values})
        except CallboardError:
            return []

    def describe(self, host: str, task_id: int | None, name: str, reveal: bool) -> VariableReport:
        return self._report(host, task_id, reveal, lambda templar: templar.variable(name), name)

    def evaluate(self, host: str, task_id: int | None, expression: str, reveal: bool) -> VariableReport:
        text = trusted(expression)
        is_template = "{{" in text or "{%" in text
        return self._report(host, task_id, reveal, lambda t: t.render(text) if is_template else t.evaluate(text))

    def _report(
        self, host: str, task_id: int | None, reveal: bool, compute: Callable[[Templar], Any], name: str = ""
    ) -> VariableReport:
        # Looking must never raise a question of its own.
        may_wait, current.may_wait = current.may_wait, False
        definitions: list[Definition] = []
        value, error = None, ""
        try:
            sources, templar = self._view(host, task_id)
            _register_passwords(templar)
            definitions = [_definition(label, values, name) for label, values in reversed(sources) if name in values]
            value = to_plain(compute(templar))
        except CallboardError as failure:
            error = str(failure)
        finally:
            current.may_wait = may_wait

        def hide(data: Any) -> Any:
            return masking.mask(data, vaulted=not reveal)

        hidden = not reveal and hide(value) != masking.mask(value)
        shown = tuple(item.__replace__(value=hide(item.value)) for item in definitions)
        return VariableReport(hide(value), hide(error), hidden, shown)

    def _view(self, host: str, task_id: int | None) -> tuple[list[Source], Templar]:
        manager = self._variables
        if (moment := manager.history.at(host, task_id, manager.state(host))) is None:
            raise CallboardError(f"{host} has not started a task yet.")
        play, task, state = moment
        sources = manager.assembler.sources(
            manager.run_variables, play.variables, task.scope, state, manager.top(task.scope)
        )
        return sources, manager.templar(play, task.scope, state=state)


def _register_passwords(templar: Templar) -> None:
    """A host that has not connected yet has not had its password variables masked."""
    for name in templar.variables:
        if _PASSWORD_NAME.fullmatch(str(name)):
            try:
                masking.add_secret(str(templar.variable(name)))
            except CallboardError:
                continue


def _definition(label: str, values: Mapping[str, Any], name: str) -> Definition:
    key = next(key for key in values if key == name)
    written = "(all hosts' variables)" if name == "hostvars" else _as_written(values[name])
    return Definition(label, origin_of(key, values[name]), _HIDDEN if _PASSWORD_NAME.fullmatch(name) else written)


def _as_written(value: Any) -> Any:
    if isinstance(value, VaultValue):
        return "!vault (encrypted)"
    if isinstance(value, Mapping):
        return {str(key): _as_written(item) for key, item in value.items()}
    return [_as_written(item) for item in value] if isinstance(value, list) else to_plain(value)
