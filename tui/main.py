# PYTHON_ARGCOMPLETE_OK
"""The `callboard` command. Each subcommand imports only what it needs, since start-up time matters."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from ..core.errors import CallboardError, ExitCode
from ..core.runtime import display
from ..core.values.crash import describe_crash
from ..core.values.text import clean
from .cli.arguments import parse_arguments

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000  # imports and playbooks make many objects, and hardly any cycles


def run_and_exit() -> NoReturn:
    code = main()
    if "atexit" in sys.modules:  # a plugin or the screen may have something to clear up
        sys.exit(code)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)  # taking the interpreter apart would cost a tenth of a short run


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    _open_missing_streams()
    try:
        return int(_dispatch(list(sys.argv[1:] if argv is None else argv)))
    except CallboardError as error:
        _complain(error.report())
        return int(error.exit_code)
    except KeyboardInterrupt:
        _complain("User interrupted execution")
        return int(ExitCode.INTERRUPTED)
    except Exception as error:
        _complain(describe_crash(error, display.verbosity))
        return int(ExitCode.CRASH)
    finally:
        gc.freeze()  # or Python searches the whole run for cycles as it exits


def _dispatch(argv: list[str]) -> int:
    _require_working_directory()
    command, arguments = parse_arguments(argv)
    if command == "play":
        from .cli.play import play as run_command
    elif command == "demo":
        from .demo.command import demo as run_command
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


def _complain(message: str) -> None:
    with suppress(OSError):
        os.write(2, f"[ERROR]: {clean(message)}\n".encode())
