"""raw."""

from __future__ import annotations

import shlex

from ....core.errors import CallboardError
from ....core.plugin_api.action import Action, Result, TaskContext
from ....core.plugin_api.connection import Completed
from ....core.runtime import display
from ...options.common import TEXT
from ...options.spec import Spec

_SPEC = Spec({"_raw_params": TEXT, "executable": TEXT})


class Raw(Action):
    def run(self, context: TaskContext) -> Result:
        args = context.args
        if unknown := _SPEC.unknown(args):
            display.warn(f"As in Ansible, these options mean nothing to raw: {', '.join(unknown)}", context.origin)
        if not args.get("_raw_params"):
            raise CallboardError("raw needs a command.")
        if context.check_mode:
            return {"skipped": True}
        command = str(args["_raw_params"])
        if args.get("executable"):  # here rather than in the connection, so that it is inside become's shell
            command = f"{args['executable']} -c {shlex.quote(command)}"
        result = result_of(context.target.raw(command, on_output=context.output))
        if context.environment:
            result.setdefault("warnings", []).append("raw does not pass `environment` on to its command.")
        return result


def result_of(completed: Completed) -> Result:
    result: Result = {"changed": True, "rc": completed.rc}
    for name, data in (("stdout", completed.stdout), ("stderr", completed.stderr)):
        try:
            result[name] = data.decode()
        except UnicodeDecodeError:
            result[name] = data.decode(errors="backslashreplace")
            warning = f"The command's {name} is not valid UTF-8. Each byte that is not appears as a \\xNN escape."
            result.setdefault("warnings", []).append(warning)
    if completed.rc != 0:
        result.update(failed=True, msg="non-zero return code")
    return result
