"""ping and setup."""

from __future__ import annotations

from ..options.spec import Parameter, Spec
from .native import NativeModule

PING = NativeModule("ping", "ping:run", Spec({"data": Parameter(default="pong")}))


SETUP = NativeModule(
    "setup",
    "facts:run",
    Spec(
        {
            "gather_subset": Parameter("list", elements="str", default=["all"]),
            "gather_timeout": Parameter("int", default=10),
            "filter": Parameter("list", elements="str", default=[]),
            "fact_path": Parameter(default="/etc/ansible/facts.d"),
        },
    ),
    prefers_real=lambda args: True,  # ours knows only the commonest facts
)
