"""Tests of paths on the controller."""

from __future__ import annotations

import os

from ...core.errors import TemplateError
from ...core.vault import is_encrypted

absolute = os.path.isabs
directory = os.path.isdir
exists = os.path.exists
file = os.path.isfile
link = os.path.islink
link_exists = os.path.lexists
mount = os.path.ismount
same_file = os.path.samefile


def vaulted_file(path: str) -> bool:
    try:
        with open(path, "rb") as opened:
            return is_encrypted(opened.read(64))
    except OSError as error:
        raise TemplateError(f"Cannot test if the file '{path}' is a vault: {error.strerror}") from error
