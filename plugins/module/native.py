"""Calling the agent's own modules, and handing over to the real one where they fall short."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...core.errors import CallboardError
from ...core.plugin_api.action import Module, Result, TaskContext
from ...core.plugin_loader import module_loader
from ..ansible import modules
from ..options.spec import NotNativeError, ParameterError, Spec
from .batch import call_once
from .bundle import REMOTE_PACKAGE, remote_bundle
from .edits import Edit, call_in_turn, edits_by
from .interpreter import with_discovered_interpreter
from .jobs import start_job

Step = tuple[str, Mapping[str, Any], bytes]  # a function, its arguments and its payload

_EDITING_FUNCTIONS = ("copy:put", "copy:run", "file:run", "lineinfile:run")


def _request(context: TaskContext, **fields: Any) -> dict[str, Any]:
    return {
        "check": context.check_mode,
        "diff": context.diff,
        "environment": context.environment,
        "shell": context.play_context.executable,
        **fields,
    }


def call(
    context: TaskContext, function: str, args: Mapping[str, Any], *, last: bool = False, **transfers: Any
) -> Result:
    """Run `module:function` of the `remote` directory, in one round trip. `transfers` are as for `Target.call`."""
    request = _request(context, function=function, args=args)
    edits = _edits_by(function, args)
    send = call_once if last else call_in_turn
    return _as_result(
        send(context, edits, f"{REMOTE_PACKAGE}.entry:run", request, bundles=(remote_bundle(),), **transfers)
    )


def call_steps(context: TaskContext, steps: Sequence[Step]) -> list[Result]:
    """Run several functions in one round trip, up to the first that fails."""
    request = _request(context, steps=[(function, args, len(payload)) for function, args, payload in steps])
    payload = b"".join(payload for _, _, payload in steps)
    edits = [edit for function, args, _ in steps for edit in _edits_by(function, args)]
    results = call_in_turn(
        context, edits, f"{REMOTE_PACKAGE}.entry:run_steps", request, bundles=(remote_bundle(),), payload=payload
    )
    if not isinstance(results, list):
        raise CallboardError("The host's reply is not a list of results.")
    return [_as_result(result) for result in results]


def _edits_by(function: str, args: Mapping[str, Any]) -> list[Edit]:
    return edits_by(function.partition(":")[0], args) if function in _EDITING_FUNCTIONS else []


def _as_result(reply: object) -> Result:
    if not isinstance(reply, dict):
        raise CallboardError("The host's reply is not a module's result.")
    return reply


def is_native(context: TaskContext, name: str) -> bool:
    """False without an agent, or if the user has a module of this name. Actions must then call the module."""
    return context.target.has_agent and isinstance(module_loader.get(f"ansible.legacy.{name}"), NativeModule)


def real_module(name: str) -> Module | None:
    return modules.real_module(name)


class NativeModule(Module):
    rehearsable = True

    def __init__(
        self,
        name: str,
        function: str,
        spec: Spec,
        *,
        prefers_real: Callable[[Mapping[str, Any]], bool] = lambda args: False,
    ) -> None:
        """`prefers_real` picks the arguments that this module can serve, but the real one serves better."""
        self.name = name
        self.function = function
        self.spec = spec
        self._prefers_real = prefers_real

    def run(self, context: TaskContext, args: Mapping[str, Any]) -> Result:
        if (self._prefers_real(args) or not context.target.has_agent) and (real := real_module(self.name)):
            return real.run(context, args)
        try:
            parsed = self._parse(context, args)
            result = call(context, self.function, parsed, last=True, on_output=context.output)
            if "lacking" in result:
                raise NotNativeError(str(result.get("msg")))
        except ParameterError as error:
            return self._real(error).run(context, args)
        # Playbooks read a loop item's arguments back from here.
        result["invocation"] = {"module_args": {**args, **parsed}}
        return with_discovered_interpreter(context, result)

    def start_job(self, context: TaskContext, args: Mapping[str, Any]) -> Result:
        # A job cannot change its mind once it has started, nor use the agent's temporary directory.
        if (self.name != "command" or not context.target.has_agent) and (real := real_module(self.name)):
            return real.start_job(context, args)
        try:
            parsed = self._parse(context, args)
        except ParameterError as error:
            return self._real(error).start_job(context, args)
        request = _request(context, function=self.function, args=parsed)
        return start_job(context, f"{REMOTE_PACKAGE}.entry:run", request)

    def _parse(self, context: TaskContext, args: Mapping[str, Any]) -> dict[str, Any]:
        return self.spec.parse(args, self.name)

    def _real(self, reason: ParameterError) -> Module:
        if real := real_module(self.name):
            return real
        raise reason
