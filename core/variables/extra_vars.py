"""--extra-vars."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ..errors import OptionsError
from ..loader import DataLoader
from ..settings import Settings
from ..source import Origin, trusted
from ..values.key_values import parse_key_values
from ..values.merge import combine
from ..values.names import warn_if_reserved


def load_extra_vars(settings: Settings, loader: DataLoader) -> dict[str, Any]:
    variables: dict[str, Any] = {}
    for option in filter(None, settings.extra_vars):
        variables = combine(variables, _read_extra_vars(option, loader), settings.hash_behaviour == "merge")
    warn_if_reserved(variables)
    return variables


def _read_extra_vars(option: str, loader: DataLoader) -> Mapping[str, Any]:
    if option.startswith("@"):
        data = loader.load(os.path.abspath(os.path.expanduser(option[1:])))
    elif option[0] in "/.":
        raise OptionsError(f"Please prepend extra_vars filename '{option}' with '@'.")
    elif option[0] in "[{":
        data = loader.parse(option, "--extra-vars")
    else:
        data = parse_key_values(trusted(option, Origin("--extra-vars")))
    if not isinstance(data, dict):
        what = f"'{option}'" if option.startswith("@") else "The value"  # a value may hold a password
        raise OptionsError(f"Invalid extra vars option supplied. {what} could not be made into a dictionary.")
    return data
