"""Runs a program on the controller: an inventory or password script, or a lookup's command."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress

from ..errors import LimitError
from .current import current

OUTPUT_LIMIT = 128 * 1024 * 1024  # bytes, of stdout and stderr together
_SECONDS_BETWEEN_CHECKS = 0.1
_READ_SIZE = 256 * 1024


def run_program(
    command: Sequence[str], *, cwd: str | None = None, interactive: bool = False, own_group: bool = False
) -> subprocess.CompletedProcess[bytes]:
    """The program is killed if the job is cancelled or the run is stopped.

    An `interactive` one keeps standard input and error, so that it can ask for a passphrase of its own.
    With `own_group`, all that it started is killed with it, but it cannot read from the terminal.
    """
    with subprocess.Popen(
        command,
        cwd=cwd,
        env=current.environment,
        stdin=None if interactive else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=None if interactive else subprocess.PIPE,
        process_group=0 if own_group else None,
    ) as process:
        try:
            stdout, stderr = _read_output(process)
            return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)
        except BaseException:
            if own_group:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            raise


def _read_output(process: subprocess.Popen[bytes]) -> tuple[bytes, bytes]:
    """Until it has ended and closed stdout. A daemon that it started, such as ssh's master, may keep stderr open."""
    stdout, stderr = bytearray(), bytearray()
    with selectors.DefaultSelector() as selector:
        for pipe, buffer in ((process.stdout, stdout), (process.stderr, stderr)):
            if pipe:
                selector.register(pipe, selectors.EVENT_READ, buffer)
        ended = False
        while selector.get_map() and not ended:
            current.cancellation.check()
            reading_stdout = any(key.data is stdout for key in selector.get_map().values())
            ended = not reading_stdout and process.poll() is not None
            for key, _ in selector.select(0 if ended else _SECONDS_BETWEEN_CHECKS):
                if data := os.read(key.fd, _READ_SIZE):
                    key.data.extend(data)
                else:
                    selector.unregister(key.fd)
            if len(stdout) + len(stderr) > OUTPUT_LIMIT:
                raise LimitError(f"A program printed more than the limit of {OUTPUT_LIMIT:,} bytes.")
    while process.poll() is None:
        current.cancellation.check()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_BETWEEN_CHECKS)
    return bytes(stdout), bytes(stderr)
