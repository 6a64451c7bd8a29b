"""Starts async jobs. One outlives the agent, and leaves its state in the file that Ansible would use."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...core.errors import CallboardError
from ...core.plugin_api.action import Result, TaskContext
from ...core.plugin_api.connection import Bundle
from .bundle import REMOTE_PACKAGE, remote_bundle


def start_job(context: TaskContext, function: str, args: Mapping[str, Any], bundles: tuple[Bundle, ...] = ()) -> Result:
    """Run the agent's `module:function` detached, for at most `context.async_seconds`. It returns the job's result.

    `bundles` hold the function, unless it is a native module's.
    """
    request = {
        "function": function,
        "args": args,
        "seconds": context.async_seconds,
        "folder": context.target_templar.variable("ansible_async_dir", context.settings.async_dir),
    }
    start = f"{REMOTE_PACKAGE}.async_job:start"
    result = context.target.call(start, request, bundles=(remote_bundle(), *bundles), isolated=True)
    if not isinstance(result, dict):
        raise CallboardError("The host did not say whether the async job has started.")
    return result
