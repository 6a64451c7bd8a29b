"""Runs a function that edits files, but only if the controller has locked the right ones."""

from __future__ import annotations

import os
from contextlib import suppress

from .task import Result, expand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ....core.agent.remote.call import Call, resolve
else:
    from callboard_agent.call import resolve


def _machine() -> str:
    """The same for every login and user. Cloned machines differ in their boot, and containers in their root."""
    try:
        with open("/proc/sys/kernel/random/boot_id", "rb") as file:
            system = file.read().decode().strip()
    except OSError:
        system = os.uname().nodename
    root = os.stat("/")
    return f"{system} {root.st_dev} {root.st_ino}"


_MACHINE = _machine()


def run(call: Call) -> Result:
    turn = call.args["turn"]
    if turn["edits"] is not None:
        machine, locked = turn["locked"]
        paths: set[str] = set()
        for path, inner, follow in turn["edits"]:
            with suppress(OSError, ValueError):  # the module says what is wrong with the path
                if "$" in path or path.startswith("~"):
                    path = expand(path, {**call.environment(), **call.args["environment"]})
                paths |= _real_paths(path, inner, follow)
        if machine != _MACHINE or not paths.issubset(locked):
            return {"machine": _MACHINE, "paths": sorted(paths)}
    return {"result": resolve(turn["function"])(call)}


def _real_paths(path: str, inner: str, follow: bool) -> set[str]:
    """A link counts as itself, which an edit may replace, and as the file that it leads to."""
    if inner and (path.endswith("/") or os.path.isdir(path)):
        path = os.path.join(path, inner)
    directory, name = os.path.split(path.rstrip("/") or "/")
    own = os.path.normpath(os.path.join(os.path.realpath(directory), name))
    if follow and os.path.islink(own):
        return {own, os.path.realpath(own)}
    return {own}
