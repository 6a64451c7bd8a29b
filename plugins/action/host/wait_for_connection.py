"""wait_for_connection."""

from __future__ import annotations

import time

from ....core.errors import CallboardError
from ....core.plugin_api.action import Action, Result, TaskContext
from ...module import native
from ...module.options import Option, Options
from .arguments import invalid_options
from .retrying import OutOfTimeError, until_it_works

_DEFAULTS = {"connect_timeout": 5, "delay": 0, "sleep": 1, "timeout": 600}
_OPTIONS = Options("wait_for_connection", {name: Option("int", default) for name, default in _DEFAULTS.items()})
_SHORTEST_PAUSE = 0.1


class WaitForConnection(Action):
    changes_host = False

    def run(self, context: TaskContext) -> Result:
        if refusal := invalid_options(context, _OPTIONS.names):
            return refusal
        args = _OPTIONS.parse(context.args)
        if context.check_mode:
            return {"skipped": True}
        started = time.monotonic()
        context.cancellation.sleep(args["delay"])
        context.reset_connection()  # a link from before a restart may look alive for a while
        result: Result = {}
        try:
            pause = max(args["sleep"], _SHORTEST_PAUSE)
            until_it_works(
                context, _ping, seconds=args["timeout"], pause=pause, connect_timeout=args["connect_timeout"]
            )
        except OutOfTimeError as error:
            result = {"failed": True, "msg": f"timed out waiting for ping module test: {error}"}
        return result | {"elapsed": int(time.monotonic() - started)}


def _ping(context: TaskContext) -> None:
    if native.call(context, "ping:run", {"data": "pong"}).get("ping") != "pong":
        raise CallboardError("ping test failed")
