"""Facts come from hosts, so none of them may become a variable that steers a connection."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

GATHERED = "_ansible_facts_gathered"

_RESTRICTED = r"""(?xs) add_host | add_group | ansible_(?:
        facts | host | port | user | password | connection | timeout | pipelining | private_key(?:_file|_passphrase)?
      | host_key_checking | executable | module_compression | rsync_path | playbook_python | network_os | remote_tmp
      | async_dir | system_tmpdirs | search_path | interpreter_python(?:_fallback)? | become | sudo | su | scp_if_ssh
      | .*_interpreter
      | (?:become|sudo|su|doas|shell|ssh|scp|sftp|sshpass|control_path|paramiko|local|docker|podman|winrm|psrp)_.*
    )"""
# Real facts that look like connection settings: host keys, and network bridges such as docker_gwbridge.
_HARMLESS = r"ansible_ssh_host_key_\w+_public(?:_keytype)?|.*_(?:gw)?bridge"


def is_restricted(name: str) -> bool:
    return bool(re.fullmatch(_RESTRICTED, name)) and not re.fullmatch(_HARMLESS, name)


def as_variables(facts: Mapping[str, Any], inject: bool) -> dict[str, Any]:
    """`ansible_facts`, and with `inject` each fact under its own name too."""
    public = {name: value for name, value in facts.items() if not name.startswith("_ansible_")}
    variables = {
        name: value for name, value in public.items() if (inject or name == "ansible_local") and not is_restricted(name)
    }
    variables["ansible_facts"] = {
        name if name == "ansible_local" else name.removeprefix("ansible_"): value for name, value in facts.items()
    }
    return variables
