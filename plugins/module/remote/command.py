"""command and shell."""

from __future__ import annotations

import errno
import os
import shlex
import time

from .task import Failure, Result, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ....core.agent.remote.call import Finished


def run(task: Task) -> Result:
    args = task.args
    command = _command_line(task)
    result: Result = {"changed": False, "stdout": "", "stderr": "", "rc": None, "cmd": command}
    result.update(start=None, end=None, delta=None, msg="")
    folder = task.path("chdir") or None
    if folder and not (os.path.isdir(folder) and os.access(folder, os.X_OK)):
        return dict(result, failed=True, msg="Unable to change directory before execution.")

    reason = _reason_to_skip(task, folder)
    if reason:
        path, condition = reason
        message = f"{'Would' if task.check else 'Did'} not run command since '{path}' {condition}"
        return dict(result, rc=0, msg=message, stdout=f"skipped, since {path} {condition}")
    if task.check:
        result.update(rc=0, msg="Command would have run if not in check mode")
        if args["creates"] is None and args["removes"] is None:
            return dict(result, skipped=True)
        return dict(result, changed=True)

    if not command:
        raise Failure("no command given", rc=257, cmd=None)
    stdin = (args["stdin"] + "\n" * args["stdin_add_newline"]).encode() if args["stdin"] else None
    start = _microseconds()
    finished = execute(task, _argv(task, command), cwd=folder, stdin=stdin)
    end = _microseconds()
    result.update(outcome(task, finished), start=_moment(start), end=_moment(end), delta=_duration(end - start))
    if args["strip_empty_ends"]:
        result.update(stdout=result["stdout"].rstrip("\r\n"), stderr=result["stderr"].rstrip("\r\n"))
    return result


def execute(task: Task, argv: list[str], **options: Any) -> Finished:
    try:
        return task.call.run(argv, env=task.environment, **options)
    except OSError as error:
        shown = " ".join(shlex.quote(word) for word in argv)
        fields = {"rc": error.errno or errno.ENOENT, "cmd": shown, "stdout": "", "stderr": "", "reason": str(error)}
        raise Failure("Error executing command.", **fields) from error


def outcome(task: Task, finished: Finished) -> Result:
    """The part of a result that says how a program ended."""
    result: Result = {"changed": True, "rc": finished.rc}
    result["stdout"] = task.decode(finished.stdout, "The command's stdout")
    result["stderr"] = task.decode(finished.stderr, "The command's stderr")
    if finished.truncated:
        result["truncated"] = True
        task.warnings.append("The command's output passed the limit on what is kept, so its result holds only a part.")
    if finished.rc != 0:
        result.update(failed=True, msg="non-zero return code")
    return result


def _command_line(task: Task) -> str | list[str] | None:
    args = task.args
    text = args["_raw_params"] or args["cmd"]
    if args["_uses_shell"]:
        return text or args["argv"]  # type: ignore[no-any-return]
    if args["executable"]:
        task.warnings.append(
            "As of Ansible 2.4, the parameter 'executable' is no longer supported with the 'command' module. "
            f"Not using '{args['executable']}'."
        )
    return shlex.split(text or "") or args["argv"]


def _argv(task: Task, command: str | list[str]) -> list[str]:
    if task.args["_uses_shell"]:
        script = command if isinstance(command, str) else " ".join(shlex.quote(word) for word in command)
        return [task.args["executable"] or task.call.args["shell"], "-c", script]
    return [task.expand(word) if task.args["expand_argument_vars"] else word for word in command]


def _reason_to_skip(task: Task, folder: str | None) -> tuple[str, str] | None:
    creates, removes = task.path("creates"), task.path("removes")
    if creates and _matches(creates, folder):
        return creates, "exists"
    if removes and not _matches(removes, folder):
        return removes, "does not exist"
    return None


def _matches(pattern: str, folder: str | None) -> bool:
    if not any(mark in pattern for mark in "*?["):
        return os.path.lexists(os.path.join(folder or "", pattern))
    import glob

    return any(glob.iglob(os.path.join(glob.escape(folder or ""), pattern)))


def _microseconds() -> int:
    return time.time_ns() // 1000


def _moment(microseconds: int) -> str:
    seconds, fraction = divmod(microseconds, 1_000_000)
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds)) + f".{fraction:06}"


def _duration(microseconds: int) -> str:
    seconds, fraction = divmod(max(microseconds, 0), 1_000_000)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{fraction:06}"
