"""The one function that the controller calls."""

from __future__ import annotations

import importlib

from .task import Failure, Lacking, Result, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ....core.agent.remote.call import Call


def run(call: Call) -> Result:
    """Run one module."""
    return _run_step(call.args["function"], Task(call, call.args["args"], call.payload))


def run_steps(call: Call) -> list[Result]:
    """Run several, each with its slice of the payload, up to the first that fails."""
    results = []
    offset = 0
    for function, args, length in call.args["steps"]:
        call.check_cancelled()
        results.append(_run_step(function, Task(call, args, call.payload[offset : offset + length])))
        offset += length
        if results[-1].get("failed"):
            break
    return results


def _run_step(function: str, task: Task) -> Result:
    module, _, name = function.partition(":")
    try:
        result: Result = getattr(importlib.import_module("." + module, __package__), name)(task)
    except Lacking as lack:
        return {"failed": True, "msg": f"{lack} needs ansible-core.", "lacking": str(lack)}
    except Failure as failure:
        result = failure.result
    except (OSError, ValueError) as error:  # ValueError: a NUL in a path, or unbalanced quotes
        result = {"failed": True, "msg": f"Task failed: Module failed: {error}"}
    if "path" in result or "dest" in result:
        from .attributes import describe

        result.update(describe(result.get("path", result.get("dest"))))
    if task.warnings:
        result["warnings"] = task.warnings
    return result
