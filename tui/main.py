# PYTHON_ARGCOMPLETE_OK
"""The `callboard` command. Each subcommand imports only what it needs, since start-up time matters."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..core.errors import CallboardError
from .cli.exits import exit_code_of, exit_with

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000  # imports and playbooks make many objects, and hardly any cycles


def run_and_exit() -> NoReturn:
    exit_with(main())


def main(argv: Sequence[str] | None = None, drop_in: str = "") -> int:
    """`drop_in` is the name of the Ansible command whose place it takes."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    _open_missing_streams()
    return exit_code_of(lambda: _dispatch(list(sys.argv[1:] if argv is None else argv), drop_in))


def _dispatch(argv: list[str], drop_in: str) -> int:
    from .cli.arguments import parse_arguments, parse_drop_in  # after `main` has made collections rare

    _require_working_directory()
    command, arguments = parse_drop_in(drop_in, argv) if drop_in else parse_arguments(argv)
    if command == "play":
        from .cli.play import play as run_command
    elif command == "exec":
        from .cli.play import one_task as run_command
    elif command == "shims":
        from .cli.shims import shims as run_command
    elif command == "demo":
        from .demo.command import demo as run_command
    elif command == "attach":
        from .cli.watch import attach as run_command
    elif command == "launch":
        from .launcher.command import launch as run_command
    elif command == "changes":
        from .cli.history import changes as run_command
    elif command == "report":
        from .cli.history import report as run_command
    elif command == "compare":
        from .cli.history import compare as run_command
    elif command == "runs":
        from .cli.journals import runs as run_command
    else:
        from .cli.journals import replay as run_command
    return run_command(arguments)


def _open_missing_streams() -> None:
    """If a standard stream was closed, the next file that we open would take its place."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout = sys.stdout or os.fdopen(1, "w")
    sys.stderr = sys.stderr or os.fdopen(2, "w")


def _require_working_directory() -> None:
    try:
        os.getcwd()
    except OSError as error:
        raise CallboardError(f"The current directory cannot be used: {error.strerror}.") from None
