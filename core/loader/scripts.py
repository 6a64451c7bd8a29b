"""Runs the user's inventory and password scripts."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from contextlib import suppress

from ..current import current

_SECONDS_BETWEEN_CHECKS = 0.1


def run_script(command: Sequence[str], *, interactive: bool) -> subprocess.CompletedProcess[bytes]:
    """An interactive script keeps standard input and error, so that it can ask for a passphrase of its own.

    Either kind stays in our process group, since it may open the terminal. It is killed if the run is stopped.
    """
    stdin, stderr = (None, None) if interactive else (subprocess.DEVNULL, subprocess.PIPE)
    with subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr) as process:
        try:
            while True:
                current.cancellation.check()
                with suppress(subprocess.TimeoutExpired):
                    output, complaint = process.communicate(timeout=_SECONDS_BETWEEN_CHECKS)
                    return subprocess.CompletedProcess(command, process.returncode, output, complaint)
        finally:
            process.kill()
