"""async_status."""

from __future__ import annotations

from ....core.errors import CallboardError
from ....core.plugin_api.action import Result, TaskContext
from ...module import native
from ...options.spec import Parameter, Spec
from ..base import CheckedAction, Options


class AsyncStatus(CheckedAction):
    changes_host = False
    spec = Spec({"jid": Parameter(required=True), "mode": Parameter(default="status", choices=("status", "cleanup"))})

    def act(self, context: TaskContext, options: Options) -> Result:
        if "/" in options["jid"]:
            raise CallboardError(f"'{options['jid']}' is not a job's id.")
        directory = context.target_templar.variable("ansible_async_dir", context.settings.async_dir)
        result = native.call(context, "jobs:status", options | {"folder": str(directory)})
        for stream in ("stdout", "stderr"):
            if isinstance(text := result.get(stream), str):
                result.setdefault(f"{stream}_lines", text.splitlines())
        return result
