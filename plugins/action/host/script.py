"""script."""

from __future__ import annotations

import os
import re
import shlex
from typing import Any

from ....core.agent.bootstrap import NoPythonError
from ....core.errors import CallboardError
from ....core.plugin_api.action import Result, TaskContext
from ...module import native
from ...options.common import ON, TEXT
from ...options.requirements import one_of
from ...options.spec import Spec
from ..base import CheckedAction, Options, failure
from .raw import result_of
from .sources import Source

_FIRST_WORD = re.compile(r"""(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+""", re.DOTALL)
_UNMET = {"creates": "{} exists, matching creates option", "removes": "{} does not exist, matching removes option"}
_BYTES_PER_COMMAND = 16 << 10  # written in octal, this stays under every system's limit on one argument


class Script(CheckedAction):
    spec = Spec(
        {**dict.fromkeys(("_raw_params", "cmd", "creates", "removes", "chdir", "executable"), TEXT), "decrypt": ON},
        exclusive=[("_raw_params", "cmd")],
        requirements=[one_of("_raw_params", "cmd")],
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        if options["chdir"] and not options["chdir"].startswith("/"):
            return failure(f"chdir must be an absolute path, not {options['chdir']}")
        line = (options["_raw_params"] or options["cmd"] or "").strip()
        first = _FIRST_WORD.match(line)
        if not first:
            raise CallboardError("script needs the path of a script, with balanced quotes.")
        path = context.find_file("files", shlex.split(first[0])[0])
        if context.check_mode and not (options["creates"] or options["removes"]):
            return {"changed": False, "skipped": True, "msg": "Check mode is not supported for this task."}

        source = Source.of_file(context, path, decrypt=options["decrypt"])
        # The script's own arguments are for the host's shell to read, so they stay as they were written.
        before = f"{options['executable'] or ''} "
        if options["chdir"]:
            before = f"cd {shlex.quote(options['chdir'])} && {before}"
        request = options | {
            "name": source.name,
            "streamed": source.streamed,
            "before": before,
            "after": line[first.end() :],
        }
        try:
            result = native.call(context, "script:run", request, on_output=context.output, **source.transfer())
        except NoPythonError:
            result = _without_python(context, source, request)
        option = result.get("unmet")
        if option in _UNMET:
            return {"changed": False, "skipped": True, "msg": _UNMET[option].format(options[option])}
        return result


def _without_python(context: TaskContext, source: Source, request: dict[str, Any]) -> Result:
    """A script may be what installs Python. It is then written out by the shell's own printf."""
    for option, wanted in (("creates", False), ("removes", True)):
        if not request[option]:
            continue
        exists = context.target.raw(f"test -e {shlex.quote(request[option])}").rc == 0
        if exists != wanted:
            return {"unmet": option}
    if context.check_mode:
        return {"changed": True}
    directory = _must(context, 'mktemp -d "$HOME/.callboard-XXXXXX" 2>/dev/null || mktemp -d').splitlines()[-1]
    path = shlex.quote(os.path.join(directory, source.name))
    try:
        with source.open() as file:
            while chunk := file.read(_BYTES_PER_COMMAND):
                octal = "".join(f"\\{byte:03o}" for byte in chunk)
                _must(context, f"printf '{octal}' >> {path}")
        exports = "".join(f"export {shlex.quote(f'{name}={value}')}; " for name, value in context.environment.items())
        line = f"touch {path}; chmod 700 {path}; {exports}{request['before']}{path}{request['after']}"
        return result_of(context.target.raw(line, executable=context.play_context.executable, on_output=context.output))
    finally:
        if context.cancellation.reason is None:
            context.target.raw(f"rm -f {path}; rmdir {shlex.quote(directory)}")


def _must(context: TaskContext, command: str) -> str:
    completed = context.target.raw(command, executable=context.play_context.executable)
    if completed.rc:
        raise CallboardError(f"Could not store the script on the host: {completed.stderr.decode(errors='replace')}")
    return completed.stdout.decode(errors="replace").strip()
