"""How a process of ours reports what went wrong, and ends."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from ...core.errors import CallboardError, ExitCode
from ...core.runtime import display
from ...core.values.crash import describe_crash
from ...core.values.text import clean


def exit_code_of(work: Callable[[], int]) -> int:
    try:
        return int(work())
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


def exit_with(code: int) -> NoReturn:
    if "atexit" in sys.modules:  # a plugin or the screen may have something to clear up
        sys.exit(code)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)  # taking the interpreter apart would cost a tenth of a short run


def _complain(message: str) -> None:
    with suppress(OSError):
        os.write(2, f"[ERROR]: {clean(message)}\n".encode())
