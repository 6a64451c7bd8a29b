"""Runs a program whose input and output the controller drives: sudo, and the agents behind it."""

from __future__ import annotations

import os
import subprocess
from functools import partial

from . import frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .call import Call


def run(call: Call) -> int:
    """With `terminal`, the program gets a controlling terminal beside its pipes, for requiretty and for doas."""
    master, slave = os.openpty() if call.args.get("terminal") else (None, None)
    source, feed = os.pipe()
    outlets = {frames.INPUT: frames.Outlet(feed)}
    if master is not None:
        outlets[frames.TYPED] = frames.Outlet(master)
    try:
        try:
            process = _start(call, source, slave)
        finally:
            os.close(source)
        call.listen(lambda kind, body: outlets[kind].write(body) if kind in outlets else outlets[frames.INPUT].close())
        return _relay(call, process, master)
    finally:
        for outlet in outlets.values():
            outlet.close()
        if slave is not None:
            os.close(slave)


def _start(call: Call, stdin: int, terminal: int | None) -> subprocess.Popen[bytes]:
    argv = call.args["argv"]
    environment = call.environment()
    if call.args.get("login_shell"):  # as sshd does; bash reads ~/.bashrc only as the outermost shell
        argv = [environment.get("SHELL") or "/bin/sh", "-c", *argv]
        environment.pop("SHLVL", None)
    take_terminal = None
    if terminal is not None:
        import fcntl
        import termios

        take_terminal = partial(fcntl.ioctl, terminal, termios.TIOCSCTTY, 0)
    folder = call.folder
    return subprocess.Popen(
        argv,
        env=environment,
        cwd=folder if os.path.isdir(folder) else None,
        bufsize=0,
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=take_terminal,
    )


def _relay(call: Call, process: subprocess.Popen[bytes], terminal: int | None) -> int:
    assert process.stdout and process.stderr
    pipes = {process.stdout.fileno(): "stdout", process.stderr.fileno(): "stderr"}
    streams = pipes if terminal is None else {**pipes, terminal: "terminal"}
    with process.stdout, process.stderr:
        sinks = {descriptor: partial(call.emit, name) for descriptor, name in streams.items()}
        return call.supervise(process, sinks, endless=terminal)
