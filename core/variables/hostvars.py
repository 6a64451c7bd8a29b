"""The `hostvars` variable: lazy, read-only, and rendered with the other host's own variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ..templating import RenderedMapping, Templar
from ..templating.lazy import Pending
from ..templating.values import ABSENT
from ..values.layers import Variables
from .assembly import Assembler, RunVariables

_LOCALHOST = frozenset({"localhost", "127.0.0.1", "::1"})  # these exist without being listed
_PLAIN = frozenset({int, float, bool, str, type(None)})


class HostVars(RenderedMapping):
    """`find` gives a host's variables, and `expect` hears of hosts that it will be asked for."""

    __slots__ = ("_assembler", "_find", "_names", "_on_expect")

    def __init__(
        self,
        assembler: Assembler,
        run: RunVariables,
        find: Callable[[str], Variables],
        expect: Callable[[list[Any]], None] = lambda hosts: None,
    ) -> None:
        self._on_expect = expect
        self._assembler = assembler
        self._names = run.host_names.values
        self._find = find

    def __getitem__(self, name: str) -> HostView:
        if name not in self._names and name not in _LOCALHOST:
            raise KeyError(name)
        return HostView(self._assembler, self._find(name), self)

    def _unread(self, name: str) -> Any:
        return HostView(self._assembler, self._find(name), self) if name in self._names else ABSENT

    def _expect(self, keys: list[Any]) -> None:
        self._on_expect(keys)

    def __contains__(self, name: object) -> bool:
        return name in self._names or name in _LOCALHOST

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class HostView(RenderedMapping):
    __slots__ = ("_assembler", "_hostvars", "_variables")

    def __init__(self, assembler: Assembler, variables: Variables, hostvars: HostVars) -> None:
        self._assembler = assembler
        self._variables = variables
        self._hostvars = hostvars

    def __getitem__(self, name: str) -> Any:
        value = self._variables[name]
        return value if type(value) in _PLAIN else self._prepare(value)

    def _unread(self, name: str) -> Any:
        try:
            value = self._variables[name]
        except KeyError:
            return ABSENT
        return value if type(value) in _PLAIN else Pending(value, self._prepare)

    def _prepare(self, raw: Any) -> Any:
        variables = self._variables.between([{"hostvars": self._hostvars}], [])
        return Templar(variables, self._assembler.loader, self._assembler.settings).prepare(raw)

    def __contains__(self, name: object) -> bool:
        return name in self._variables

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)
