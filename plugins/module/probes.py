"""ping and setup."""

from __future__ import annotations

from .native import NativeModule
from .options import Option, Options

PING = NativeModule("ping:run", Options("ping", {"data": Option(default="pong")}))


SETUP = NativeModule(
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
    prefers_real=lambda args: True,  # ours knows only the commonest facts
)
