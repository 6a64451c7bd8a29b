"""Makes the records of a run's tasks, plays and flags."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ....core.errors import CallboardError
from ....core.events import TaskInfo
from ....core.executor.protocol.report import CENSORED_LABEL
from ....core.playbook import keywords
from ....core.playbook.model import Task
from ....core.playbook.play import Play
from ....core.plugin_loader import action_loader, module_loader, short_name
from ....core.settings import Settings
from ....core.source import Origin
from ....core.templating import is_template
from ....core.values import masking
from ....core.values.plain_data import to_plain
from .records import RoleRecord, TaskRecord

_NOT_KEYWORDS = ("vars", "vars_prompt", "roles", "handlers", "pre_tasks", "tasks", "post_tasks")
_LISTS = ("serial", "tags", "vars_files")
_FLAGS_OF_OUR_NAMES = """
    verbosity private_key_file remote_user connection ssh_common_args ssh_extra_args ask_pass connection_password_file
    force_handlers become become_method become_password_file tags skip_tags check diff inventory flush_cache extra_vars
    vault_ids ask_vault_pass vault_password_files forks step start_at_task
"""


def task_record(task: Task, info: TaskInfo, settings: Settings) -> TaskRecord:
    given = {name: value for name, value in task.as_written().items() if value is not None}
    role = task.scope.role
    given["name"] = task.name and (info.name.removeprefix(f"{role.full_name} : ") if role else info.name)
    given["loop_with"] = task.loop_lookup and str(task.loop_lookup)
    written = to_plain(task.data)
    if task.implicit:
        given["action"] = short_name(task.action)
    if task.kind == "include_tasks" and isinstance(written.get(task.action), str) and set(task.args) == {"file"}:
        given["args"] = {"_raw_params": given["args"]["file"]}
    if settings.no_log or given.get("no_log"):  # a template counts as true
        given |= {
            "no_log": True,
            "args": {},
            "vars": {},
            "environment": [],
            "loop": given.get("loop") and [CENSORED_LABEL],
        }
        written = {}
    return TaskRecord(
        id=info.id,
        name=info.name,
        kind=task.kind,
        handler=task.handler,
        path=place(task.origin),
        resolved_action=_resolved_action(task),
        keywords=masking.mask(given),
        written=masking.mask(written),
        role=RoleRecord(str(role.name), str(role.full_name), str(role.paths[0])) if role else None,
    )


def _resolved_action(task: Task) -> str | None:
    if task.kind != "action":
        return f"ansible.builtin.{short_name(task.action)}"
    if not is_template(task.action):
        for loader in (module_loader, action_loader):
            with suppress(CallboardError):
                if ref := loader.find(task.action, task.scope.collections):
                    return ref.name.removeprefix("ansible.legacy.")
    return None


def place(origin: Origin | None) -> str:
    return f"{origin.path}:{origin.line}" if origin and origin.line else ""


def play_keywords(play: Play) -> dict[str, Any]:
    given = {name: value for name, value in play.data.items() if name not in _NOT_KEYWORDS and value is not None}
    given |= {name: keywords.as_tuple(given[name]) for name in _LISTS if name in given}
    plain: dict[str, Any] = to_plain(given)
    return plain


def prompts(play: Play, extra_names: set[str]) -> list[dict[str, Any]]:
    entries = to_plain(keywords.as_tuple(play.data.get("vars_prompt")))
    return [entry for entry in entries if entry["name"] not in extra_names]


def flags(settings: Settings) -> dict[str, Any]:
    """The command line, as plugins find it in `ansible.context.CLIARGS`."""
    found = {name: getattr(settings, name) for name in _FLAGS_OF_OUR_NAMES.split()}
    found |= {
        name: getattr(settings, name) if name in settings.from_flags else None for name in ("timeout", "become_user")
    }
    found |= dict.fromkeys(("listhosts", "listtasks", "listtags", "syntax"), False)
    found |= dict.fromkeys(("version", "module_path", "sftp_extra_args", "scp_extra_args"))
    found |= {"subset": settings.limit, "become_ask_pass": settings.ask_become_pass, "args": settings.playbooks}
    if task := settings.ad_hoc:
        found |= {"args": task.pattern, "module_name": task.module, "module_args": task.arguments}
    return found
