"""script: stores a script, runs it and removes it."""

from __future__ import annotations

import os
import shlex

from . import writing
from .command import execute, outcome
from .task import Result, Task


def run(task: Task) -> Result:
    args = task.args
    if args["creates"] and os.path.exists(args["creates"]):
        return {"unmet": "creates"}
    if args["removes"] and not os.path.exists(args["removes"]):
        return {"unmet": "removes"}
    if task.check:
        return {"changed": True}
    content = task.call.upload() if args["streamed"] else [task.payload]
    with writing.private_copy(task, content, os.path.basename(args["name"])) as path:
        os.chmod(path, 0o700)
        line = args["before"] + shlex.quote(path) + args["after"]
        # Ansible runs a script without Python, so nothing fixes its locale.
        return outcome(task, execute(task, [task.call.args["shell"], "-c", line], env=task.given_environment))
