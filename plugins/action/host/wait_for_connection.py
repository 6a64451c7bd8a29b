"""wait_for_connection."""

from __future__ import annotations

import time

from ....core.errors import CallboardError
from ....core.plugin_api.action import Result, TaskContext
from ...module import native
from ...options.spec import Parameter, Spec
from ..base import CheckedAction, Options
from .retrying import OutOfTimeError, until_it_works

_SHORTEST_PAUSE = 0.1


class WaitForConnection(CheckedAction):
    changes_host = False
    spec = Spec(
        {
            "connect_timeout": Parameter(int, default=5),
            "delay": Parameter(int, default=0),
            "sleep": Parameter(int, default=1),
            "timeout": Parameter(int, default=600),
        }
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        if context.check_mode:
            return {"skipped": True}
        started = time.monotonic()
        context.cancellation.sleep(options["delay"])
        context.reset_connection()  # a link from before a restart may look alive for a while
        result: Result = {}
        try:
            pause = max(options["sleep"], _SHORTEST_PAUSE)
            until_it_works(
                context, _ping, seconds=options["timeout"], pause=pause, connect_timeout=options["connect_timeout"]
            )
        except OutOfTimeError as error:
            result = {"failed": True, "msg": f"timed out waiting for ping module test: {error}"}
        return result | {"elapsed": int(time.monotonic() - started)}


def _ping(context: TaskContext) -> None:
    context.target.log_in()
    if native.call(context, "ping:run", {"data": "pong"}).get("ping") != "pong":
        raise CallboardError("ping test failed")
