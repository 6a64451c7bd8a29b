"""Starts a program with a controlling terminal, for both ends.

Only the child can take the terminal, and Python that runs between fork and exec may wait for ever on a lock that
another thread held. So a launcher takes it after exec, and then replaces itself with the program.
"""

from __future__ import annotations

import os
import sys
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Sequence

# On Linux, a session leader takes the first terminal that it opens.
_BY_OPENING = 'true <"$1" && shift && exec "$@"'
_BY_IOCTL = """
import fcntl, os, signal, sys, termios
terminal = int(sys.argv[1])
fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
os.close(terminal)
for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(ignored_by_python, signal.SIG_DFL)
os.execvp(sys.argv[2], sys.argv[2:])
"""


def with_terminal(argv: Sequence[str], terminal: int) -> tuple[list[str], list[int]]:
    """The command line, and the descriptors to pass to it. Start it in a new session, and keep `terminal` open."""
    if sys.platform == "linux":
        with suppress(OSError):  # in a chroot, the terminal may have no path
            return ["/bin/sh", "-c", _BY_OPENING, "sh", os.ttyname(terminal), *argv], []
    return [sys.executable, "-ISc", _BY_IOCTL, str(terminal), *argv], [terminal]
