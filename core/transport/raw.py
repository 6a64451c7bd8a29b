"""Commands that need no Python on the host."""

from __future__ import annotations

import re
import shlex
from functools import partial

from ..agent.bootstrap import SAY_SHELL_STARTED, SHELL_STARTED
from ..agent.link import ending_error
from ..agent.remote import frames
from ..agent.remote.processes import Capture
from ..agent.stream import ENDINGS, Stream, exit_code
from ..errors import CallboardError, LimitError
from ..plugin_api.connection import Completed, OnOutput
from .escalation import become_failure, escalate
from .handshake import EndedError, Handshake
from .plugins import Caller, Connection, become_for

_STARTED = re.compile(re.escape(SHELL_STARTED) + rb"\r*\n")
# Goes before a command, and ends its session if our end of stdin closes first. A terminal also reads as ended in some
# of its modes, but only one that was hung up stops being a terminal. "$$" is the one expansion, since `sudo -i` has
# another shell read this first.
_WATCHER = (
    "( (trap '' HUP TERM TTIN; while read -r line || { [ -t 0 ] && kill -0 $$ && sleep 1; }; do :; done; "
    "kill -0 $$ || exit; kill -s TERM 0; pkill -s 0; sleep 1; pkill -KILL -s 0; kill -s KILL 0"
    ") <&9 >/dev/null 2>&1 & ) 9<&0; [ -t 0 ] || exec </dev/null; "
)
_WATCHER_SECONDS = 0.5


def run_raw(
    connection: Connection, caller: Caller, command: str, executable: str | None, on_output: OnOutput | None
) -> Completed:
    if "\0" in command:
        raise CallboardError("A command cannot hold a NUL character.")
    stdout = Capture(partial(on_output, "stdout") if on_output else None)
    stderr = Capture(partial(on_output, "stderr") if on_output else None)

    def in_shell(command: str) -> str:
        return f"{executable} -c {shlex.quote(command)}" if executable else command

    def start(command: str) -> Stream:
        return connection.start_command(in_shell(command), caller, asks=True)

    become = become_for(caller.context) if caller.context.escalates else None
    watched = bool(become and become.leaves_terminal) or connection.needs_watcher(caller)
    watcher = _WATCHER if watched else ""
    if become:
        script = f"{SAY_SHELL_STARTED}; {watcher}{command}"
        try:
            handshake, _ = escalate(become, caller, script, start, _until_started, prompts_on_stdout=True)
        except EndedError as ended:
            connection.check_command(ended.rc or 0, ended.output)
            if ended.rc is None:
                raise become_failure(become, caller, ended) from None
            return Completed(ended.rc, b"", become_failure(become, caller, ended).message.encode())
        stream = handshake.stream
        early_stdout, early_stderr = handshake.after_prompts()
        early = {frames.STDOUT: _STARTED.sub(b"", early_stdout, count=1), frames.STDERR: early_stderr}
    else:
        stream = connection.start_command(watcher + in_shell(command), caller, asks=False)
        early = {}
    rc = _collect(stream, caller, {frames.STDOUT: stdout, frames.STDERR: stderr}, early, watched=watched)
    connection.check_command(rc, stderr.kept[-2000:].decode(errors="replace").strip())
    if stdout.truncated or stderr.truncated:
        raise LimitError(
            f"The command exited with {rc}, but its output is over the limit of {frames.OUTPUT_LIMIT >> 20} MiB."
        )
    return Completed(rc, bytes(stdout.kept), bytes(stderr.kept))


def _until_started(handshake: Handshake) -> None:
    handshake.until(lambda: _STARTED.search(handshake.stdout))


def _collect(
    stream: Stream, caller: Caller, captures: dict[int, Capture], early: dict[int, bytes], *, watched: bool
) -> int:
    try:
        for kind, body in early.items():
            if body:
                captures[kind].add(body)
        if not watched:
            stream.close_input()
        while True:
            kind, body = stream.read(caller.cancellation)
            if kind in ENDINGS:
                break
            if kind in captures:
                captures[kind].add(body)
    except BaseException:
        if watched:  # The watcher goes first: su would pass our signal on to the shell alone.
            stream.close_input()
            stream.ended.wait(_WATCHER_SECONDS)
        stream.kill()
        raise
    if kind != frames.RESULT:
        raise ending_error(stream, kind, body)
    return exit_code(body)
