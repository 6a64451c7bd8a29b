"""command and shell."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...core.plugin_api.action import Module, Result, TaskContext
from ...core.plugin_loader import module_loader
from ..options.common import OFF, ON, TEXT
from ..options.requirements import one_of
from ..options.spec import NotNativeError, Parameter, Spec
from .interpreter import open_files_limit
from .native import NativeModule

_WAYS_TO_GIVE_IT = ("_raw_params", "cmd", "argv")
_NOT_FOR_SHELL = {"failed": True, "msg": "Unsupported parameters for (shell) module: expand_argument_vars"}


class Command(NativeModule):
    def _parse(self, context: TaskContext, args: Mapping[str, Any]) -> dict[str, Any]:
        if open_files_limit(context):  # the agent's threads share one limit, while a real module has its own process
            raise NotNativeError("python_module_rlimit_nofile needs ansible-core.")
        return super()._parse(context, args)


COMMAND = Command(
    "command",
    "command:run",
    Spec(
        {
            **dict.fromkeys(("_raw_params", "cmd", "chdir", "executable", "creates", "removes", "stdin"), TEXT),
            **dict.fromkeys(("expand_argument_vars", "stdin_add_newline", "strip_empty_ends"), ON),
            "argv": Parameter("list", elements="str"),
            "_uses_shell": OFF,
        },
        exclusive=(_WAYS_TO_GIVE_IT,),
        requirements=[one_of(*_WAYS_TO_GIVE_IT)],
    ),
)


class Shell(Module):
    """As in Ansible, this is `command` with a flag, so a user's own `command` module serves both."""

    rehearsable = True

    def run(self, context: TaskContext, args: Mapping[str, Any]) -> Result:
        if "expand_argument_vars" in args:
            return dict(_NOT_FOR_SHELL)
        return _command().run(context, {**args, "_uses_shell": True})

    def start_job(self, context: TaskContext, args: Mapping[str, Any]) -> Result:
        if "expand_argument_vars" in args:
            return dict(_NOT_FOR_SHELL)
        return _command().start_job(context, {**args, "_uses_shell": True})


def _command() -> Module:
    module: Module = module_loader.get("ansible.legacy.command")
    return module


SHELL = Shell()
