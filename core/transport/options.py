"""The options of connection and become plugins, and where their values come from."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from ..errors import CallboardError
from ..settings import Settings
from ..templating import OMIT, Templar
from ..values.convert import to_bool


class ConfigOption(Struct, frozen=True):
    """A variable beats a keyword, then come a flag, the environment and ansible.cfg. In each list the last wins."""

    variables: tuple[str, ...] = ()
    ini: tuple[tuple[str, str], ...] = ()
    env: tuple[str, ...] = ()
    setting: str = ""  # the field of Settings that a flag or a general key sets
    default: object = None
    kind: type = object  # str, int and bool are converted to
    secret: bool = False

    def resolve(self, name: str, settings: Settings, keywords: Mapping[str, Any], templar: Templar) -> Any:
        for variable in reversed(self.variables):
            value = templar.variable(variable) if variable in templar.variables else None
            if value is not None and value is not OMIT:
                return self._convert(variable, value)
        value = keywords.get(name)
        if value is None and (self.ini or self.env) and self.setting not in settings.from_flags:
            value = settings.option(self.ini, self.env)
        if value is None and self.setting:
            value = getattr(settings, self.setting)
        return self.default if value is None else self._convert(name, value)

    def _convert(self, name: str, value: Any) -> Any:
        try:
            if self.kind is bool:
                return to_bool(value)
            if self.kind is int:
                return int(value) if value != "" else self.default
        except (TypeError, ValueError):
            wanted = "true or false" if self.kind is bool else "a whole number"
            raise CallboardError(f"{name} must be {wanted}, and is {value!r}.") from None
        if self.kind is not str:
            return value
        if isinstance(value, list | Mapping) or "\0" in str(value):
            raise CallboardError(f"{name} must be plain text, without NUL characters.")
        return str(value)


def split_words(text: str | None, name: str) -> list[str]:
    try:
        return shlex.split(text) if text else []
    except ValueError as error:
        raise CallboardError(f"{name} cannot be split into arguments: {error}.") from None


def as_list(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else str(value or "").split(",")
    return tuple(str(item).strip() for item in items if str(item).strip())
