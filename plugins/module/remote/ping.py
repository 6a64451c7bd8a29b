"""ping."""

from __future__ import annotations

from .task import Failure, Result, Task


def run(task: Task) -> Result:
    if task.args["data"] == "crash":
        raise Failure("Task failed: Module failed: boom")
    return {"changed": False, "ping": task.args["data"]}
