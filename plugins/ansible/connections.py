"""Connection plugins written for Ansible: which kind each is, and what it is told."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar

from ...core.plugin_api.play_context import PlayContext
from ...core.plugin_loader import become_loader
from ...core.templating import Templar
from ...core.transport.options import ConfigOption
from ...core.transport.plugins import AgentlessConnection, Become
from ...core.values.plain_data import to_plain
from ..connection.ssh.command_line import OPTIONS as SSH_OPTIONS
from .become import become_class
from .descriptions import config_option, describe, variable_options, variables_of
from .sidecar.logins import Definition, Description, Login

OWNER = "connection"
# What Ansible gives every connection, and the variables through which its flags and keywords reach a plugin.
_COMMON = {
    "address": ("ansible_host", "ansible_ssh_host"),
    "port": ("ansible_port", "ansible_ssh_port"),
    "remote_user": ("ansible_user", "ansible_ssh_user"),
    "private_key_file": ("ansible_private_key_file", "ansible_ssh_private_key_file"),
    "timeout": (),
    "ssh_common_args": ("ansible_ssh_common_args",),
    "ssh_extra_args": ("ansible_ssh_extra_args",),
    "password": (),
}
_UNSET_FIELDS = ("password", "become_pass", "shell", "network_os", "docker_extra_args", "connection_lockfd")


class AnsibleConnection(AgentlessConnection):
    full_name: ClassVar[str]
    description: ClassVar[Description]
    wants_password = False  # the host has refused a login without one

    @classmethod
    def options_for(cls, templar: Templar) -> Mapping[str, ConfigOption]:
        prefix = cls.description.extras_prefix
        if not prefix:
            return cls.options
        extras = [Definition(name, (name,), (), (), None) for name in templar.variables if name.startswith(prefix)]
        return {**variable_options(OWNER, extras), **cls.options}

    @classmethod
    def become_plugin(cls, name: str) -> type[Become]:
        """Ansible's own sudo and its kin, since the connection plugin is the one that talks to it."""
        super().become_plugin(name)
        ref = become_loader.find(name)
        assert ref
        return become_class(ref.name.replace("ansible.builtin.doas", "community.general.doas")).for_tasks(name)

    def login(self, context: PlayContext, **fields: Any) -> Login:
        settings = self.settings
        given = {name: context.options.get(name) for name in _COMMON} | {"address": context.address}
        variables = {alias: given[name] for name in _COMMON if given[name] for alias in _COMMON[name]}
        variables |= variables_of(OWNER, context.options, context.secrets) | {"inventory_hostname": context.host}
        all_fields = {
            **dict.fromkeys(_UNSET_FIELDS),
            **{name: given[name] for name in ("port", "remote_user", "private_key_file", "timeout")},
            "remote_addr": context.address,
            "connection": context.connection,
            "connection_user": context.remote_user,
            "executable": context.executable,
            "become": context.become,
            "become_method": context.become_method,
            "become_user": context.become_user,
            "verbosity": settings.verbosity,
            "pipelining": False,
            "no_log": False,
            **fields,
        }
        has_password = "password" in context.secrets or settings.ask_pass or settings.connection_password_file
        return Login(to_plain(all_fields), to_plain(variables), bool(has_password or self.wants_password))


@cache
def described(base: type[AnsibleConnection], full_name: str) -> type[AnsibleConnection]:
    description: Description = describe("connection", "connection", full_name)
    options = {name: SSH_OPTIONS[name] for name in _COMMON}
    if description.default_user:
        options["remote_user"] = ConfigOption(default=description.default_user)
    for definition in description.options:
        if definition.name == "remote_user":
            options["remote_user"] = config_option(definition, setting="remote_user", default=definition.default)
        elif is_password(definition):
            options["password"] = config_option(definition, secret=True)
    others = [each for each in description.options + description.helpers_options if not is_password(each)]
    options |= variable_options(OWNER, others)
    return type(base.__name__, (base,), {"full_name": full_name, "description": description, "options": options})


def is_password(definition: Definition) -> bool:
    return "ansible_password" in definition.variables
