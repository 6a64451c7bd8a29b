"""--extra-vars."""

from __future__ import annotations

import os
from typing import Any

from ..errors import OptionsError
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
