"""`callboard shims DIR`."""

from __future__ import annotations

import os
import shlex
import sys

from ...core.errors import CallboardError, ExitCode
from ...core.plugin_loader.search import SHIM_MARK, is_shim
from ...core.values.text import clean
from .arguments import DROP_INS, Arguments


def shims(arguments: Arguments) -> int:
    directory = arguments["directory"]
    paths = {program: os.path.join(directory, program) for program in DROP_INS}
    for path in paths.values():
        if os.path.lexists(path) and not is_shim(path):
            raise CallboardError(f"{path} exists, and callboard did not write it.", hint="Name another directory.")
    try:
        os.makedirs(directory, exist_ok=True)
        for program, path in paths.items():
            _write(path, program)
    except OSError as error:
        raise CallboardError(f"Cannot write to {directory}: {error.strerror}.") from error
    print(clean(f'Wrote {" and ".join(paths)}. To use them:\n\n  export PATH={shlex.quote(directory)}:"$PATH"'))
    return ExitCode.OK


def _write(path: str, program: str) -> None:
    # Not Python itself after `#!`, which takes neither a long path nor one with a space.
    command = shlex.join([sys.executable, "-P", "-m", "callboard.tui.drop_in", program])
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o777), "wb") as file:
        file.write(SHIM_MARK + os.fsencode(f'exec {command} "$@"\n'))
