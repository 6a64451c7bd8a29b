"""reboot. Everything is a raw command: the host needs no Python, and the link may drop at any moment."""

from __future__ import annotations

import shlex
import time
from signal import SIGHUP, SIGKILL, SIGTERM
from typing import Any

from ....core.errors import CallboardError, UnreachableError
from ....core.plugin_api.action import Action, Result, TaskContext
from ....core.plugin_loader import connection_loader
from ...module.options import TEXT, Option, Options
from .arguments import invalid_options
from .retrying import OutOfTimeError, until_it_works

_OPTIONS = Options(
    "reboot",
    {
        "boot_time_command": TEXT,
        "connect_timeout": Option("int", aliases=("connect_timeout_sec",)),
        "msg": Option(default="Reboot initiated by Ansible"),
        "post_reboot_delay": Option("int", 0, aliases=("post_reboot_delay_sec",)),
        "pre_reboot_delay": Option("int", 0, aliases=("pre_reboot_delay_sec",)),
        "reboot_command": TEXT,
        "reboot_timeout": Option("int", 600, aliases=("reboot_timeout_sec",)),
        "search_paths": Option("list", ["/sbin", "/bin", "/usr/sbin", "/usr/bin", "/usr/local/sbin"]),
        "test_command": Option(default="whoami"),
    },
)

# By system: the command that restarts it, and one whose output differs after every start.
_BOOT_ID = "cat /proc/sys/kernel/random/boot_id"
_SYSTEMS = {
    "linux": ("shutdown -r {minutes} {message}", _BOOT_ID),
    "alpine": ("reboot", _BOOT_ID),
    "void": ("shutdown -r +{minutes} {message}", _BOOT_ID),
    "freebsd": ("shutdown -r +{seconds}s {message}", "/sbin/sysctl kern.boottime"),
    "openbsd": ("shutdown -r +{minutes} {message}", "/sbin/sysctl kern.boottime"),
    "darwin": ("shutdown -r +{minutes} {message}", "who -b"),
    "sunos": ("shutdown -y -g {seconds} -i 6 {message}", "who -b"),
    "aix": ("shutdown -Fr", "who -b"),
    "vmkernel": ("reboot -d {seconds}", "grep booted /var/log/vmksummary.log | tail -n 1"),
}
_NAME_THE_SYSTEM = 'uname -s; test -r /etc/os-release && . /etc/os-release; echo "$ID"'
_PAUSE_SECONDS = 2
_ENDED_BY_SHUTDOWN = [status for number in (SIGHUP, SIGKILL, SIGTERM) for status in (-number, 128 + number)]


class Reboot(Action):
    def run(self, context: TaskContext) -> Result:
        if refusal := invalid_options(context, _OPTIONS.names):
            return refusal
        args = _OPTIONS.parse(context.args)
        if connection_loader.get(context.play_context.connection).is_local:
            return _not_rebooted("Running reboot with local connection would reboot the control node.")
        if context.check_mode:
            return {"changed": True, "elapsed": 0, "rebooted": True}
        names = _shell(context, _NAME_THE_SYSTEM).lower().split()
        command, boot_command = next(
            (_SYSTEMS[name] for name in reversed(names) if name in _SYSTEMS), _SYSTEMS["linux"]
        )
        boot_command = args["boot_time_command"] or boot_command
        try:
            command = _locate(context, args["reboot_command"] or _filled(command, args), args["search_paths"])
            last_boot = _shell(context, boot_command)
        except UnreachableError:
            raise
        except CallboardError as error:
            return _not_rebooted(str(error))

        started = time.monotonic()
        if complaint := _restart(context, command):
            return _not_rebooted(f"Reboot command failed. Error was: '{complaint}'")
        context.reset_connection()
        context.cancellation.sleep(args["post_reboot_delay"])
        result = _await_return(context, args, boot_command, last_boot)
        return result | {"rebooted": True, "elapsed": int(time.monotonic() - started)}


def _not_rebooted(message: str) -> Result:
    return {"changed": False, "elapsed": 0, "rebooted": False, "failed": True, "msg": message}


def _shell(context: TaskContext, command: str) -> str:
    completed = context.target.raw(command, executable=context.play_context.executable)
    stdout, stderr = (data.decode(errors="replace").strip() for data in (completed.stdout, completed.stderr))
    if completed.rc:
        raise CallboardError(f"'{command}' ended with status {completed.rc}: {stderr or stdout}")
    return stdout


def _filled(command: str, args: dict[str, Any]) -> str:
    delay = max(0, args["pre_reboot_delay"])
    return command.format(seconds=delay, minutes=delay // 60, message=shlex.quote(args["msg"]))


def _locate(context: TaskContext, command: str, folders: list[str]) -> str:
    program, _, rest = command.strip().partition(" ")
    if program.startswith("/"):
        return command
    candidates = shlex.join(f"{folder.rstrip('/')}/{program}" for folder in folders)
    found = _shell(context, f'for p in {candidates}; do if test -f "$p"; then echo "$p"; break; fi; done')
    if not found.endswith(program):
        raise CallboardError(f'Unable to find command "{program}" in search paths: {folders}')
    return f"{shlex.quote(found.splitlines()[-1])} {rest}"


def _restart(context: TaskContext, command: str) -> str:
    """Why the host refused, or nothing. A link that drops, or a command ended by a signal, is the reboot at work."""
    try:
        completed = context.target.raw(command, executable=context.play_context.executable, on_output=context.output)
    except UnreachableError:
        return ""
    if completed.rc == 0 or completed.rc in _ENDED_BY_SHUTDOWN:
        return ""
    return ", ".join(data.decode(errors="replace").strip() for data in (completed.stdout, completed.stderr))


def _await_return(context: TaskContext, args: dict[str, Any], boot_command: str, last_boot: str) -> Result:
    def has_booted(bounded: TaskContext) -> None:
        if _shell(bounded, boot_command) in ("", last_boot):
            raise CallboardError("boot time has not changed")

    def is_ready(bounded: TaskContext) -> None:
        _shell(bounded, args["test_command"])

    seconds = args["reboot_timeout"]
    for what, attempt in (("last boot time check", has_booted), ("post-reboot test command", is_ready)):
        try:
            until_it_works(
                context, attempt, seconds=seconds, pause=_PAUSE_SECONDS, connect_timeout=args["connect_timeout"]
            )
        except OutOfTimeError as error:
            message = f"Timed out waiting for {what} (timeout={seconds})"
            return {"changed": False, "failed": True, "msg": message, "last_error": str(error)}
    return {"changed": True}
