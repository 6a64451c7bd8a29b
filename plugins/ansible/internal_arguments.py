"""What every module is told beside its own arguments. On the host, each name gets the prefix `_ansible_`."""

from __future__ import annotations

from ...core.plugin_api.action import TaskContext
from ...core.plugin_loader.search import core_version
from ...core.settings import Settings

_FOLLOWED_VERSION = "2.19.0"  # what a script module is told when ansible-core is not installed
_FIXED = {
    "debug": False,
    "ignore_unknown_opts": False,
    "inject_invocation": True,
    "keep_remote_files": False,
    "tmpdir": None,
}


def internal_arguments(context: TaskContext) -> dict[str, object]:
    settings = context.settings
    variable = context.target_templar.variable
    of_run = {
        "selinux_special_fs": settings.selinux_special_fs,
        "tracebacks_for": _traceback_events(settings),
        "verbosity": settings.verbosity,
        "version": core_version() or _FOLLOWED_VERSION,
    }
    of_host = {
        "remote_tmp": context.play_context.remote_tmp,
        "shell_executable": context.play_context.executable,
        "syslog_facility": variable("ansible_syslog_facility", settings.syslog_facility),
        "target_log_info": variable("ansible_target_log_info", settings.target_log_info),
    }
    of_task = {
        "check_mode": context.check_mode,
        "diff": context.diff,
        "no_log": context.no_log or bool(variable("ansible_no_target_syslog", settings.no_target_syslog)),
    }
    return {**_FIXED, **of_run, **of_host, **of_task}


def _traceback_events(settings: Settings) -> list[str]:
    written = settings.option([("defaults", "display_traceback")], ["ANSIBLE_DISPLAY_TRACEBACK"]) or ""
    wanted = {word.strip() for word in written.lower().split(",")}
    if settings.verbosity >= 3:
        wanted.add("error")
    return [event for event in ("error", "warning", "deprecated") if event in wanted or "always" in wanted]
