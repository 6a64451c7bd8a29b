"""ping and setup."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...core.plugin_api.action import Result, TaskContext
from .native import NativeModule, real_module
from .options import Option, Options

PING = NativeModule("ping:run", Options("ping", {"data": Option(default="pong")}))


class Setup(NativeModule):
    """The real module whenever there is one: ours knows only the commonest facts."""

    def run(self, context: TaskContext, args: Mapping[str, Any]) -> Result:
        return (real_module("setup") or super()).run(context, args)

    def start_job(self, context: TaskContext, args: Mapping[str, Any]) -> Result:
        return (real_module("setup") or super()).start_job(context, args)


SETUP = Setup(
    "facts:run",
    Options(
        "setup",
        {
            "gather_subset": Option("list", ["all"]),
            "gather_timeout": Option("int", 10),
            "filter": Option("list", []),
            "fact_path": Option(default="/etc/ansible/facts.d"),
        },
    ),
)
