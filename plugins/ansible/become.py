"""Become plugins written for Ansible. One builds the command and knows its prompt; the conversation is ours."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cache
from typing import Any

from ...core.transport import file_access
from ...core.transport.plugins import Become
from ...core.values.identity import identity_of
from .descriptions import config_option, describe, setup_of, variable_options, variables_of
from .patience import answer_in_time
from .sidecar.client import task_process
from .sidecar.logins import Description, Escalation

_OWNER = "become"
_KEYWORDS = ("become_user", "become_exe", "become_flags")
_PASSWORD = "become_pass"


class AnsibleBecome(Become):
    full_name: str
    leaves_terminal = True  # for all we know

    @classmethod
    def for_tasks(cls, name: str) -> type[AnsibleBecome]:
        return _described(cls.full_name)

    @property
    def escalation(self) -> Escalation:
        given = self.context.become_options
        options = {name: str(given[name]) for name in _KEYWORDS if given.get(name) is not None}
        variables = variables_of(_OWNER, given, self.context.secrets)
        return Escalation(setup_of("become", self.full_name), options, variables, self.context.shell)

    def identity(self) -> Hashable:
        return self.full_name, identity_of(self.context.become_options)

    def wrap(self, command: str) -> str:
        return str(self._call("wrap", self.escalation, command))

    def password_owner(self, line: str) -> str | None:
        """A plugin does not say whose password it wants. Most want the login user's."""
        if line and self._call("is_prompt", line):
            return self.context.remote_user or ""
        return None

    def _call(self, function: str, *args: Any) -> Any:
        with answer_in_time(f"The become plugin '{self.full_name}'", self.context.silence_timeout):
            return task_process().call(f"become:{function}", setup_of("become", self.full_name), *args)


@cache
def become_class(full_name: str) -> type[AnsibleBecome]:
    """It runs none of the plugin's code, which `for_tasks` does."""
    return type("AnsibleBecome", (AnsibleBecome,), {"full_name": full_name, "name": full_name.rpartition(".")[2]})


@cache
def _described(full_name: str) -> type[AnsibleBecome]:
    description: Description = describe("become", "become", full_name)
    options = dict(file_access.OPTIONS)
    for definition in description.options:
        if definition.name in _KEYWORDS:
            options[definition.name] = config_option(definition, setting=definition.name)
        elif definition.name == _PASSWORD:
            options[definition.name] = config_option(definition, secret=True)
        else:
            options |= variable_options(_OWNER, [definition])
    members = {"options": options, "carries_agent": not description.needs_terminal}
    return type("AnsibleBecome", (become_class(full_name),), members)
