"""command and shell."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...core.errors import CallboardError
from ...core.plugin_api.action import Module, Result, TaskContext
from ...core.plugin_loader import module_loader
from .native import NativeModule
from .options import OFF, ON, TEXT, Option, Options

_WAYS_TO_GIVE_IT = ("_raw_params", "cmd", "argv")

COMMAND = NativeModule(
    "command:run",
    Options(
        "command",
        {
            **dict.fromkeys(("_raw_params", "cmd", "chdir", "executable", "creates", "removes", "stdin"), TEXT),
            **dict.fromkeys(("expand_argument_vars", "stdin_add_newline", "strip_empty_ends"), ON),
            "argv": Option("list"),
            "_uses_shell": OFF,
        },
        exclusive=(_WAYS_TO_GIVE_IT,),
        one_of=_WAYS_TO_GIVE_IT,
    ),
)


class Shell(Module):
    """As in Ansible, this is `command` with a flag, so a user's own `command` module serves both."""

    def run(self, context: TaskContext, args: Mapping[str, Any]) -> Result:
        return _command().run(context, _through_shell(args))

    def start_job(self, context: TaskContext, args: Mapping[str, Any]) -> Result:
        return _command().start_job(context, _through_shell(args))


def _command() -> Module:
    module: Module = module_loader.get("ansible.legacy.command")
    return module


def _through_shell(args: Mapping[str, Any]) -> dict[str, Any]:
    if "expand_argument_vars" in args:
        raise CallboardError("Unsupported parameters for (shell) module: expand_argument_vars")
    return {**args, "_uses_shell": True}


SHELL = Shell()
