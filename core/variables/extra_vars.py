"""--extra-vars."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from ..errors import CallboardError, OptionsError
from ..loader import DataLoader
from ..settings import Settings
from ..source import Origin, trusted
from ..values.key_values import parse_key_values
from ..values.merge import combine
from ..values.names import warn_if_reserved

_FLAG = "--extra-vars"


def load_extra_vars(settings: Settings, loader: DataLoader) -> dict[str, Any]:
    """A later option wins."""
    variables: dict[str, Any] = {}
    for option in settings.extra_vars:
        read = _READERS.get(option[:1], _from_pairs)
        variables = combine(variables, read(option, loader), settings.hash_behaviour == "merge")
    warn_if_reserved(variables)
    return variables


def names_of_extra_vars(settings: Settings, loader: DataLoader) -> tuple[str, ...]:
    """A file stands for its variables. What is malformed is left out: its text may be a password."""
    names: list[str] = []
    for option in settings.extra_vars:
        with suppress(CallboardError):
            names += [option] if option.startswith("@") else _READERS.get(option[:1], _from_pairs)(option, loader)
    return tuple(str(name) for name in dict.fromkeys(names) if name != "_raw_params")


def _from_pairs(option: str, loader: DataLoader) -> dict[str, Any]:
    if option.startswith((".", "/")):
        raise OptionsError(f"{_FLAG} '{option}' looks like a path.", hint=f"To read the file, write '@{option}'.")
    return parse_key_values(trusted(option, Origin(_FLAG)))


def _from_file(option: str, loader: DataLoader) -> dict[str, Any]:
    path = option.removeprefix("@")
    return _dictionary(loader.load(os.path.abspath(os.path.expanduser(path))), f"The file '{path}'")


def _from_yaml(option: str, loader: DataLoader) -> dict[str, Any]:
    return _dictionary(loader.parse(option, _FLAG), "The value")  # it is not shown, as it may hold a password


def _dictionary(data: object, subject: str) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise OptionsError(f"{subject} given to {_FLAG} must hold a dictionary of variables.")
    return data


_READERS = {"@": _from_file, "{": _from_yaml, "[": _from_yaml}  # by the option's first character
