"""Runs a program whose input and output the controller drives: sudo, and the agents behind it."""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress
from functools import partial

from . import frames
from .terminal import with_terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .call import Call
    from .messages import TunnelArgs


def run(call: Call) -> int:
    args: TunnelArgs = call.args  # type: ignore[assignment]  # `cast` would import typing
    master = slave = None
    if args["terminal"]:
        master, slave = os.openpty()
    source, feed = os.pipe()
    with suppress(OSError):  # only Linux keeps a pipe's mode
        os.fchmod(source, frames.PIPE_MARK | 0o600)
    outlets = {frames.INPUT: frames.Outlet(feed)}
    if master is not None:
        outlets[frames.TYPED] = frames.Outlet(master)

    def on_input(kind: int, body: bytes) -> None:
        if kind in outlets:
            outlets[kind].write(body)
        else:
            outlets[frames.INPUT].close()

    try:
        try:
            process = _start(call, args, source, slave)
        finally:
            os.close(source)
        call.listen(on_input)
        return _relay(call, process, master)
    finally:
        for outlet in outlets.values():
            outlet.close()
        if slave is not None:
            os.close(slave)


def _start(call: Call, args: TunnelArgs, stdin: int, terminal: int | None) -> subprocess.Popen[bytes]:
    argv = args["argv"]
    environment = call.environment()
    if args["login_shell"]:  # as sshd does; bash reads ~/.bashrc only as the outermost shell
        argv = [environment.get("SHELL") or "/bin/sh", "-c", *argv]
        environment.pop("SHLVL", None)
    inherited: list[int] = []
    if terminal is not None:
        argv, inherited = with_terminal(argv, terminal)
    return subprocess.Popen(
        argv,
        env=environment,
        cwd=call.directory if os.path.isdir(call.directory) else None,
        bufsize=0,
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        pass_fds=inherited,
    )


def _relay(call: Call, process: subprocess.Popen[bytes], terminal: int | None) -> int:
    assert process.stdout and process.stderr
    streams = {process.stdout.fileno(): "stdout", process.stderr.fileno(): "stderr"}
    if terminal is not None:
        streams[terminal] = "terminal"
    with process.stdout, process.stderr:
        sinks = {descriptor: partial(call.emit, name) for descriptor, name in streams.items()}
        return call.supervise(process, sinks, endless=terminal)
