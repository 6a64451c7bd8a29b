"""async_status: reads the file in which a background job keeps its state, and at last its result."""

from __future__ import annotations

import json
import os

from .task import Failure, Result, Task


def status(task: Task) -> Result:
    job = task.args["jid"]
    path = os.path.join(task.path("folder"), job)
    result: Result = {"ansible_job_id": job, "started": True, "finished": False, "stdout": "", "stderr": ""}
    result["erased" if task.args["mode"] == "cleanup" else "results_file"] = path
    if not os.path.isfile(path):
        raise Failure("could not find job", **dict(result, finished=True))
    if task.args["mode"] == "cleanup":
        os.unlink(path)
        return result
    with open(path, encoding="utf-8", errors="replace") as file:
        text = file.read()
    try:
        state = dict(json.loads(text or '{"started": true}'))
    except (ValueError, TypeError) as error:
        raise Failure(f"The job's file does not hold a result: {text}", **dict(result, finished=True)) from error
    finished = bool(state.get("finished")) if "started" in state else True
    return {**result, **state, "started": True, "finished": finished}
