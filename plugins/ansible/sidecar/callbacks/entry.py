"""What the parent calls."""

from __future__ import annotations

import atexit
import gc
import io
import sys
import threading
from contextlib import suppress

from ansible import context
from ansible.utils.context_objects import CLIArgs

from .....core.events import RunFinished
from ...callbacks.records import Delivery, Exit, Loaded, Start
from ..messages import PluginSetup
from . import clock
from .calls import Calls
from .output import Output
from .plugins import ExitedError, Plugins

_output: Output
_calls: Calls


def load(setup: PluginSetup, start: Start) -> Loaded | Exit:
    global _output, _calls
    atexit._clear()  # those of the sidecar
    sys.argv = start.argv
    context.CLIARGS = CLIArgs(start.flags)  # some plugins copy it as they are imported
    clock.set_to(start.at)
    _output = Output()
    try:
        plugins = Plugins(start)
        if plugins.has_stdout and start.owns_output:
            _output.take_over(colour=start.colour, width=start.width)
    except ExitedError as error:
        return error.exit
    finally:
        _output.send()
    _calls = Calls(setup, plugins, start.flags["subset"])
    return Loaded(plugins.names(), plugins.has_stdout, plugins.may_steer())


def deliver(_: PluginSetup, deliveries: list[Delivery]) -> Exit | None:
    for delivery in deliveries:
        clock.set_to(delivery.event.at)
        try:
            _calls.make(delivery)
            if isinstance(delivery.event, RunFinished):
                _end_as_a_program_does()
        except ExitedError as error:
            _end_as_a_program_does()
            return error.exit
        finally:
            _output.send()
    return None


def _end_as_a_program_does() -> None:
    """The fork is about to be killed, and a plugin may have left its last work to the end of the process."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    for each in gc.get_objects():
        if issubclass(type(each), io.TextIOWrapper | io.BufferedWriter | io.BufferedRandom):
            with suppress(OSError, ValueError):
                each.flush()
