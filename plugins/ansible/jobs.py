"""Starts `async` tasks. A job outlives the agent, and leaves its state in the file that Ansible would use."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ...core.agent.bundles import source_bundle
from ...core.errors import CallboardError
from ...core.plugin_api.action import Result, TaskContext
from ...core.plugin_api.connection import Bundle

REMOTE_PACKAGE = "callboard_bridge"


def remote_bundle() -> Bundle:
    return source_bundle(REMOTE_PACKAGE, os.path.join(os.path.dirname(__file__), "remote"))


def start_job(context: TaskContext, function: str, args: Mapping[str, Any], bundles: tuple[Bundle, ...]) -> Result:
    """Run the agent's `module:function` detached, for at most `context.async_seconds`. It returns the job's result."""
    request = {
        "function": function,
        "args": args,
        "seconds": context.async_seconds,
        "folder": context.target_templar.variable("ansible_async_dir", context.settings.async_dir),
    }
    result = context.target.call(
        f"{REMOTE_PACKAGE}.job:start", request, bundles=(remote_bundle(), *bundles), isolated=True
    )
    if not isinstance(result, dict):
        raise CallboardError("The host did not say whether the job has started.")
    return result
