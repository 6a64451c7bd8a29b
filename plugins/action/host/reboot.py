"""reboot. Everything is a raw command: the host needs no Python, and the link may drop at any moment."""

from __future__ import annotations

import shlex
import time
from signal import SIGHUP, SIGKILL, SIGTERM

from ....core.errors import CallboardError, UnreachableError
from ....core.plugin_api.action import Result, TaskContext
from ....core.transport.plugins import connection_plugin
from ...options.common import TEXT
from ...options.spec import Parameter, Spec
from ..base import CheckedAction, Options
from .retrying import OutOfTimeError, until_it_works
from .shutdown import NAME_THE_SYSTEM, System

_SEARCH_PATHS = ("/sbin", "/bin", "/usr/sbin", "/usr/bin", "/usr/local/sbin")
_PAUSE_SECONDS = 2
_SHUTDOWN_SIGNALS = (SIGHUP, SIGKILL, SIGTERM)


class Reboot(CheckedAction):
    spec = Spec(
        {
            "boot_time_command": TEXT,
            "connect_timeout": Parameter(int, aliases=("connect_timeout_sec",)),
            "msg": Parameter(default="Reboot initiated by Ansible"),
            "post_reboot_delay": Parameter(int, default=0, aliases=("post_reboot_delay_sec",)),
            "pre_reboot_delay": Parameter(int, default=0, aliases=("pre_reboot_delay_sec",)),
            "reboot_command": TEXT,
            "reboot_timeout": Parameter(int, default=600, aliases=("reboot_timeout_sec",)),
            "search_paths": Parameter("list", elements="str", default=_SEARCH_PATHS),
            "test_command": Parameter(default="whoami"),
        }
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        if connection_plugin(context.play_context.connection).is_local:
            return _not_rebooted("The connection is local, so this would restart the control node itself.")
        if context.check_mode:
            return {"changed": True, "elapsed": 0, "rebooted": True}
        system = System.named(_shell(context, NAME_THE_SYSTEM))
        delay = max(0, options["pre_reboot_delay"])
        command = options["reboot_command"] or system.restart_command(delay, options["msg"])
        boot_command = options["boot_time_command"] or system.boot_command()
        try:
            command = _locate(context, command, options["search_paths"])
            last_boot = _shell(context, boot_command)
        except UnreachableError:
            raise
        except CallboardError as error:
            return _not_rebooted(str(error))

        started = time.monotonic()
        if complaint := _restart(context, command):
            return _not_rebooted(f"Reboot command failed. Error was: '{complaint}'")
        context.reset_connection()
        context.cancellation.sleep(options["post_reboot_delay"])
        result = _await_return(context, options, boot_command, last_boot)
        return result | {"rebooted": True, "elapsed": int(time.monotonic() - started)}


def _not_rebooted(message: str) -> Result:
    return {"changed": False, "elapsed": 0, "rebooted": False, "failed": True, "msg": message}


def _shell(context: TaskContext, command: str) -> str:
    completed = context.target.raw(command, executable=context.play_context.executable)
    stdout, stderr = (data.decode(errors="replace").strip() for data in (completed.stdout, completed.stderr))
    if completed.rc:
        raise CallboardError(f"'{command}' ended with status {completed.rc}: {stderr or stdout}")
    return stdout


def _locate(context: TaskContext, command: str, directories: list[str]) -> str:
    program, _, rest = command.strip().partition(" ")
    if program.startswith("/"):
        return command
    candidates = shlex.join(f"{directory.rstrip('/')}/{program}" for directory in directories)
    found = _shell(context, f'for p in {candidates}; do if test -f "$p"; then echo "$p"; break; fi; done')
    if not found.endswith(program):
        raise CallboardError(f'Unable to find command "{program}" in search paths: {directories}')
    return f"{shlex.quote(found.splitlines()[-1])} {rest}"


def _restart(context: TaskContext, command: str) -> str:
    """Why the host refused, or nothing. A link that drops, or a command ended by a signal, is the reboot at work."""
    try:
        completed = context.target.raw(command, executable=context.play_context.executable, on_output=context.output)
    except UnreachableError:
        return ""
    signal = -completed.rc if completed.rc < 0 else completed.rc - 128  # a shell adds 128
    if completed.rc == 0 or signal in _SHUTDOWN_SIGNALS:
        return ""
    return ", ".join(data.decode(errors="replace").strip() for data in (completed.stdout, completed.stderr))


def _await_return(context: TaskContext, options: Options, boot_command: str, last_boot: str) -> Result:
    def has_booted(bounded: TaskContext) -> None:
        if _shell(bounded, boot_command) in ("", last_boot):
            raise CallboardError("boot time has not changed")

    def is_ready(bounded: TaskContext) -> None:
        _shell(bounded, options["test_command"])

    seconds = options["reboot_timeout"]
    for what, attempt in (("last boot time check", has_booted), ("post-reboot test command", is_ready)):
        try:
            until_it_works(
                context, attempt, seconds=seconds, pause=_PAUSE_SECONDS, connect_timeout=options["connect_timeout"]
            )
        except OutOfTimeError as error:
            message = f"Timed out waiting for {what} (timeout={seconds})"
            return {"changed": False, "failed": True, "msg": message, "last_error": str(error)}
    return {"changed": True}
