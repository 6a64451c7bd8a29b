"""Makes a fork of the agent start and end as a new Python does."""

from __future__ import annotations

import _io
import atexit
import gc
import locale
import os
import signal
import stat
import sys
import threading
import time
import traceback
import weakref
from contextlib import suppress
from types import ModuleType
from typing import TYPE_CHECKING, Any, Callable, NoReturn

if TYPE_CHECKING:
    from ....core.agent.remote.processes import close_descriptors
else:
    from callboard_agent.processes import close_descriptors

# The agent's standard streams. A child keeps them, since dropping one would close a descriptor of the module's.
_inherited: list[object] = []


def run_and_exit(
    pipes: dict[str, int], environment: dict[str, str], body: Callable[[dict[str, int]], None]
) -> NoReturn:
    status: Any = 1
    try:
        preloaded = set(sys.modules)
        try:
            _start(pipes, environment)
            body(pipes)
            status = 0
        except SystemExit as leaving:
            status = leaving.code or 0
        except BaseException:
            traceback.print_exc()
        if not isinstance(status, int):
            print(status, file=sys.stderr)
            status = 1
        _finish(preloaded)
    finally:
        os._exit(status if isinstance(status, int) else 1)


def _start(pipes: dict[str, int], environment: dict[str, str]) -> None:
    gc.freeze()  # nothing of the agent's may be finalised here: it would close descriptors that are now the module's
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(pipes.pop("stdout"), 1)
    os.dup2(pipes.pop("stderr"), 2)
    close_descriptors(keep=set(pipes.values()))
    _inherited.extend((sys.stdin, sys.stdout, sys.stderr))
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    sys.stdout = open(1, "w", encoding="utf-8", errors="surrogateescape", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", 1, encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
    vars(sys).update(__stdin__=sys.stdin, __stdout__=sys.stdout, __stderr__=sys.stderr)
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGCHLD, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if os.environ != environment:
        os.environ.clear()
        os.environ.update(environment)
    time.tzset()
    try:
        locale.setlocale(locale.LC_CTYPE, "")
    except locale.Error:
        locale.setlocale(locale.LC_CTYPE, "C")
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].__dict__["tempdir"] = None  # it remembers TMPDIR


def _finish(preloaded: set[str]) -> None:
    """Python's own steps, but for what the agent had loaded: tearing that down would take longer than most modules."""
    vars(threading)["_shutdown"]()  # tells thread pools to stop, and waits for all threads but daemons
    atexit._run_exitfuncs()
    _flush_files()  # the collector may close a file's descriptor before its buffer
    _unload([name for name in list(sys.modules) if name not in preloaded])
    _flush_files()
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()  # type: ignore[union-attr]
    if "ctypes" in sys.modules:
        with suppress(AttributeError, OSError):
            sys.modules["ctypes"].pythonapi.fflush(None)  # what a C library has buffered


def _unload(names: list[str]) -> None:
    """Finalise what these modules hold, which completes an archive or removes a temporary file."""
    modules = [weakref.ref(sys.modules[name]) for name in names if _is_ansibles(name)]
    for name in names:
        sys.modules.pop(name, None)
        package, _, inner = name.rpartition(".")
        if _is_ansibles(package):
            vars(sys.modules[package]).pop(inner, None)
    gc.collect()
    for reference in reversed(modules):  # those that something of the agent's still refers to
        if module := reference():
            _clear(vars(module))


def _is_ansibles(name: str) -> bool:
    return name.startswith("ansible") and isinstance(sys.modules.get(name), ModuleType)


def _clear(names: dict[str, Any]) -> None:
    for name in reversed(list(names)):  # imports last, since a finaliser may use them
        if name != "__builtins__":
            names[name] = None


def _flush_files() -> None:
    """Only regular files: a daemon thread may be stuck in a write to anything else."""
    for thing in gc.get_objects():
        if issubclass(type(thing), (_io.TextIOWrapper, _io.BufferedWriter, _io.BufferedRandom)):
            with suppress(Exception):
                if stat.S_ISREG(os.fstat(thing.fileno()).st_mode):
                    thing.flush()
