"""async_status."""

from __future__ import annotations

from ....core.errors import CallboardError
from ....core.plugin_api.action import Action, Result, TaskContext
from ...module import native
from ...module.options import Option, Options

_OPTIONS = Options(
    "async_status", {"jid": Option(required=True), "mode": Option(default="status", choices=("status", "cleanup"))}
)


class AsyncStatus(Action):
    changes_host = False

    def run(self, context: TaskContext) -> Result:
        args = _OPTIONS.parse(context.args)
        if "/" in args["jid"]:
            raise CallboardError(f"'{args['jid']}' is not a job's id.")
        folder = context.target_templar.variable("ansible_async_dir", context.settings.async_dir)
        result = native.call(context, "jobs:status", args | {"folder": str(folder)})
        for stream in ("stdout", "stderr"):
            if isinstance(text := result.get(stream), str):
                result.setdefault(f"{stream}_lines", text.splitlines())
        return result
