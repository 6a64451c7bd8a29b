"""sudo, and sudo-rs."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from typing import ClassVar

from ...core.transport.options import ConfigOption
from ...core.transport.plugins import Become
from .common import flags_without_n, program, standard_options, user_argument

# sudo puts the name of the user whose password it wants in place of %p. sudo-rs wraps the prompt in its own.
_PROMPT = "[callboard: %p] password:"
_PROMPTED = re.compile(r"\[callboard: (\S+)\] password:(?:\] [^:]*:)?$")


class Sudo(Become):
    name = "sudo"
    options: ClassVar[Mapping[str, ConfigOption]] = {
        **standard_options("sudo", flags="-H -S"),
        "chdir": ConfigOption(
            ("ansible_sudo_chdir",), ini=(("sudo_become_plugin", "chdir"),), env=("ANSIBLE_SUDO_CHDIR",), kind=str
        ),
    }

    def wrap(self, command: str) -> str:
        context = self.context
        directory = context.become_options["chdir"]
        enter = f"cd {shlex.quote(directory)} && " if directory else ""
        flags = flags_without_n(context, valued="CDRTUacghprtu")
        return f"{enter}{program(context, 'sudo')} {flags} -p '{_PROMPT}' -u {user_argument(context)} {command}"

    def password_owner(self, line: str) -> str | None:
        match = _PROMPTED.search(line)
        return match[1] if match else None
