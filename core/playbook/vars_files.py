"""A play's `vars_files`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import ParseError
from ..loader import DataLoader
from ..runtime import display, vault_reads
from ..source import Origin, origin_of
from ..values.layers import Layer
from ..values.names import warn_if_reserved


def load_vars_file(names: Sequence[str], loader: DataLoader, origin: Origin | None = None) -> Layer:
    """The first of `names` that exists."""
    for name in names:
        for directory in (os.path.join(loader.basedir, "vars"), loader.basedir):
            path = os.path.normpath(os.path.join(directory, os.path.expanduser(name)))
            if not os.path.exists(path):
                continue
            with vault_reads.apart():  # a task reads the file only by using one of its variables
                return Layer(f"vars_files {name}", _variables(loader.load(path), path))
    display.warn(
        f"The vars_files entry '{', '.join(names)}' was not found, so it is skipped.", origin or origin_of(*names)
    )
    return Layer("vars_files", {})


def _variables(data: Any, path: str) -> Mapping[str, Any]:
    if isinstance(data, list) and all(isinstance(part, dict) for part in data):
        data = {name: value for part in data for name, value in part.items()}
    if data is not None and not isinstance(data, dict):
        raise ParseError(f"A vars file must contain a dictionary of variables: {path}", origin_of(data))
    warn_if_reserved(data or {})
    return data or {}
