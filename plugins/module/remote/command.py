"""command and shell."""

from __future__ import annotations

import errno
import os
import shlex
import time

from . import clock
from .task import Failure, Result, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ....core.agent.remote.call import Finished


class _Command:
    """A task's command: `given` as the result shows it, and `argv` as it is run."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._uses_shell: bool = task.args["_uses_shell"]
        self.directory: str | None = task.path("chdir") or None
        text = task.args["_raw_params"] or task.args["cmd"] or ""
        written = text if self._uses_shell else shlex.split(text)
        self.given: str | list[str] | None = written or task.args["argv"]

    def can_enter_directory(self) -> bool:
        if self.directory is None:
            return True
        return os.path.isdir(self.directory) and os.access(self.directory, os.X_OK)

    def argv(self) -> list[str]:
        task = self._task
        if not self.given:
            raise Failure("The command is empty.", rc=257, cmd=None)
        if self._uses_shell:
            script = self.given if isinstance(self.given, str) else shlex.join(self.given)
            return [task.args["executable"] or task.call.args["shell"], "-c", script]
        if task.args["expand_argument_vars"]:
            return [task.expand(word) for word in self.given]
        return list(self.given)

    def stdin(self) -> bytes | None:
        text: str | None = self._task.args["stdin"]
        if not text:
            return None
        if self._task.args["stdin_add_newline"]:
            text += "\n"
        return text.encode()


def run(task: Task) -> Result:
    if task.args["executable"] and not task.args["_uses_shell"]:
        shell = task.args["executable"]
        task.warnings.append(f"command runs no shell, so executable is no longer supported. Use shell for {shell}.")
    command = _Command(task)
    blank: Result = {"changed": False, "cmd": command.given, "stdout": "", "stderr": "", "msg": ""}
    blank.update(rc=None, start=None, end=None, delta=None)
    if not command.can_enter_directory():
        return dict(blank, failed=True, msg=f"Unable to change directory to {command.directory}, which 'chdir' names.")
    what_happened = _already_done(task, command.directory) or _predicted(task) or _carried_out(task, command)
    return {**blank, **what_happened}


def _already_done(task: Task, directory: str | None) -> Result | None:
    """The result if `creates` or `removes` shows that there is nothing to do."""
    creates, removes = task.path("creates"), task.path("removes")
    if creates and _matches(creates, directory):
        path, evidence = creates, "exists"
    elif removes and not _matches(removes, directory):
        path, evidence = removes, "does not exist"
    else:
        return None
    # Playbooks tell that a command was left out by "skipped, since" and "not run command since".
    verb = "Would" if task.check else "Did"
    message = f"{verb} not run command since '{path}' {evidence}"
    return {"rc": 0, "stdout": f"skipped, since {path} {evidence}", "msg": message}


def _predicted(task: Task) -> Result | None:
    """The result in check mode, where only `creates` or `removes` can tell that a command changes something."""
    if not task.check:
        return None
    is_guarded = task.args["creates"] is not None or task.args["removes"] is not None
    verdict = "changed" if is_guarded else "skipped"
    # Playbooks match on this sentence in `changed_when`.
    return {verdict: True, "rc": 0, "msg": "Command would have run if not in check mode"}


def _carried_out(task: Task, command: _Command) -> Result:
    start = _microseconds()
    finished = execute(task, command.argv(), cwd=command.directory, stdin=command.stdin())
    end = _microseconds()
    result = {**outcome(task, finished), **_timing(task, start, end)}
    if task.args["strip_empty_ends"]:
        for stream in ("stdout", "stderr"):
            result[stream] = result[stream].rstrip("\r\n")
    return result


def execute(
    task: Task,
    argv: list[str],
    *,
    env: dict[str, str] | None = None,
    cwd: str | None = None,
    stdin: bytes | None = None,
    live: bool = True,
) -> Finished:
    try:
        return task.call.run(argv, env=task.environment if env is None else env, cwd=cwd, stdin=stdin, live=live)
    except OSError as error:
        status = error.errno or errno.ENOENT
        message = "Error executing command."  # playbooks match on it to tell that a program is not installed
        raise Failure(message, rc=status, cmd=shlex.join(argv), stdout="", stderr="", reason=str(error)) from error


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


def _matches(pattern: str, directory: str | None) -> bool:
    if not any(mark in pattern for mark in "*?["):
        return os.path.lexists(os.path.join(directory or "", pattern))
    import glob

    return any(glob.iglob(os.path.join(glob.escape(directory or ""), pattern)))


def _microseconds() -> int:
    return time.time_ns() // 1000


def _timing(task: Task, start: int, end: int) -> Result:
    local_start, local_end = clock.local_times(task, start // 1_000_000, end // 1_000_000)
    return {"start": _moment(local_start, start), "end": _moment(local_end, end), "delta": _duration(end - start)}


def _moment(local: time.struct_time, microseconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", local) + f".{microseconds % 1_000_000:06}"


def _duration(microseconds: int) -> str:
    seconds, fraction = divmod(max(microseconds, 0), 1_000_000)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{fraction:06}"
