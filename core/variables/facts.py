"""Facts come from hosts, so none of them may become a variable that steers a connection."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

GATHERED = "_ansible_facts_gathered"

_RESTRICTED = r"""(?xs) add_host | add_group | ansible_(?:
        facts | host | port | user | password | connection | timeout | pipelining | private_key(?:_file|_passphrase)?
      | host_key_checking | module_compression | rsync_path | playbook_python | network_os | remote_tmp | async_dir
      | system_tmpdirs | search_path | interpreter_python(?:_fallback)? | become | control_path(?:_dir)?
      | sshpass_prompt | shell_(?:type|executable) | (?:scp|sftp)_(?:extra_args|executable)
      | (?:sudo|su|doas)_(?:user|exe|flags|pass|password|chdir|prompt_l10n)
      | (?:docker|podman)_(?:host|user|timeout|executable|extra_args|extra_env|privileged|working_dir)
      | (?:lxd|incus|kubectl|chroot|libssh|netconf|httpapi|network_cli|terminal|enable)_.* | executable
      | (?:ksu|dzdo|pbrun|pfexec|pmrun|sesu|sudosu|machinectl|run0)_.*
      | .*_interpreter
      | (?:become|ssh|local|paramiko_ssh|winrm|psrp)_.*
    ) | callboard_silence_timeout | (?:lxd|incus)_become_method"""
# Real facts that look like connection settings: host keys, and network bridges such as docker_gwbridge.
_HARMLESS = r"ansible_ssh_host_key_(?!checking$).*|.*_(?:gw)?bridge"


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
