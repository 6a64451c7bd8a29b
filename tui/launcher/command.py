"""`callboard` alone."""

from __future__ import annotations

import os
import shlex
import sys

from ...core.errors import ExitCode
from ...core.values.text import clean
from ..cli.arguments import Arguments
from .state import Launcher


def launch(arguments: Arguments) -> int:
    launcher = Launcher()
    try:
        launcher.update()  # the surveys go on while Textual is imported
        from ..screen.launcher.app import LauncherApp

        words = LauncherApp(launcher).show()
    finally:
        launcher.close()
    if words:
        print(clean(shlex.join(["callboard", *words])), flush=True)
        # A run must fork before any thread starts, so it needs a new program.
        os.execv(sys.executable, [*sys.orig_argv, *words])
    return ExitCode.OK
