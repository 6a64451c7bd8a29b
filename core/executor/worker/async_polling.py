"""Waits for an `async` task that has a `poll` interval."""

from __future__ import annotations

import time
from collections.abc import Callable

from ...errors import UnreachableError
from ...plugin_api.action import Result, TaskContext
from ...runtime import display

_FIRST_POLL_SECONDS = 0.1
_STATUS_ACTION = "ansible.legacy.async_status"


def wait_for_async(context: TaskContext, job_id: str, seconds: int, poll: int, on_poll: Callable[[], None]) -> Result:
    """Looks sooner and more often than `poll` at first, so that a short task is not waited for in vain."""
    started = reported = time.monotonic()
    pause = _FIRST_POLL_SECONDS
    status: Result = {}
    while (now := time.monotonic()) - started < seconds:
        context.cancellation.sleep(min(pause, poll))
        pause *= 1.5
        status = _status(context, job_id)
        if status.get("finished") or status.get("failed") or status.get("skipped"):
            break
        if now - reported >= poll:
            reported = now
            on_poll()
    if status.get("finished"):
        context.run_action(_STATUS_ACTION, {"jid": job_id, "mode": "cleanup"})
    elif not status.get("failed"):
        message = f"async task did not complete within the requested time - {seconds}s"
        return {"failed": True, "msg": message, "async_result": status}
    return status


def _status(context: TaskContext, job_id: str) -> Result:
    try:
        return context.run_action(_STATUS_ACTION, {"jid": job_id})
    except UnreachableError as error:
        # The task itself may have restarted the network or sshd.
        display.verbose(3, f"Cannot poll the async job, and will try again: {error}")
        return {}
