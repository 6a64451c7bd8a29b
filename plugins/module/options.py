"""A native module's options: their types, defaults and aliases, by Ansible's rules."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

from ...core.errors import CallboardError, suggest
from ...core.values.convert import to_bool


class Option(Struct, frozen=True):
    kind: Literal["str", "bool", "int", "list", "mode"] = "str"
    default: Any = None
    required: bool = False
    aliases: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    native: bool = True  # if not, giving it calls for the real module


TEXT = Option()
OFF = Option("bool", False)
ON = Option("bool", True)

FILE_OPTIONS = {
    "mode": Option("mode"),
    "owner": TEXT,
    "group": TEXT,
    "unsafe_writes": Option("bool"),  # unset, the host's ANSIBLE_UNSAFE_WRITES decides
    "attributes": Option(aliases=("attr",), native=False),
    **{name: Option(native=False) for name in ("seuser", "serole", "setype", "selevel")},
}


class NotNativeError(CallboardError):
    """The arguments are wrong, or beyond the native module. The real module, if there is one, has the last word."""


class Options:
    def __init__(
        self,
        module: str,
        table: Mapping[str, Option],
        *,
        exclusive: tuple[tuple[str, ...], ...] = (),
        one_of: tuple[str, ...] = (),
    ) -> None:
        self.module = module
        self._table = table
        self._exclusive = exclusive
        self._one_of = one_of
        self.names = {alias: name for name, option in table.items() for alias in (name, *option.aliases)}
        self._defaults = {name: option.default for name, option in table.items()}
        self._required = [name for name, option in table.items() if option.required]

    def parse(self, args: Mapping[str, Any]) -> dict[str, Any]:
        """Every option under its own name, as plain JSON data. Raises NotNativeError."""
        if unknown := sorted(str(key) for key in args if key not in self.names):
            known = ", ".join(sorted(name for name in self._table if not name.startswith("_")))
            raise NotNativeError(
                f"Unsupported parameters for ({self.module}) module: {', '.join(unknown)}. "
                f"Supported parameters include: {known}.",
                hint=suggest(unknown[0], self.names),
            )
        given = {self.names[key]: value for key, value in args.items()}
        if len(given) < len(args):
            twice = sorted(key for key in args if sum(self.names[other] == self.names[key] for other in args) > 1)
            raise NotNativeError(f"These parameters are names of one option, so give only one: {', '.join(twice)}")
        for group in self._exclusive:
            if sum(name in given for name in group) > 1:
                raise NotNativeError(f"parameters are mutually exclusive: {'|'.join(group)}")
        if missing := [name for name in self._required if name not in given]:
            raise NotNativeError(f"missing required arguments: {', '.join(missing)}")
        if self._one_of and not any(name in given for name in self._one_of):
            raise NotNativeError(f"one of the following is required: {', '.join(self._one_of)}")
        return self._defaults | {name: self._convert(name, value) for name, value in given.items()}

    def _convert(self, name: str, value: Any) -> Any:
        option = self._table[name]
        if value is None and option.default is None and not option.required:
            return None
        if not option.native:
            raise NotNativeError(f"The option '{name}' of {self.module} needs ansible-core.", hint=INSTALL_HINT)
        try:
            value = _CONVERTERS[option.kind](value)
        except (TypeError, ValueError) as error:
            found = "str" if isinstance(value, str) else type(value).__name__
            message = f"argument '{name}' is of type {found} and we were unable to convert to {option.kind}"
            raise NotNativeError(message) from error
        if option.choices and value not in option.choices:
            raise NotNativeError(f"value of {name} must be one of: {', '.join(option.choices)}, got: {value}")
        return value


INSTALL_HINT = "Install it with: pip install 'callboard[ansible]'"


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode()
    return "" if value is None else str(value)


def _texts(value: Any) -> list[str]:
    if isinstance(value, str):
        return str(value).split(",")
    if isinstance(value, int | float):
        return [str(value)]
    if isinstance(value, list | tuple):
        return [_text(element) for element in value]
    raise TypeError


def _mode(value: Any) -> int | str:
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise TypeError
    return int(value) if isinstance(value, int) else str(value)


_CONVERTERS: dict[str, Any] = {"str": _text, "bool": to_bool, "int": int, "list": _texts, "mode": _mode}
