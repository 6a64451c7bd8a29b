"""su, which wants the password of the user to become."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from typing import ClassVar

from ...core.transport.options import ConfigOption
from ...core.transport.plugins import Become
from .common import asks_for_password, program, prompt_option, standard_options, user_argument

_SUDO_PROMPT = re.compile(r"\[sudo\] password for (\S+):")  # with become_exe set to `sudo su -`
_SU_RS = re.compile(r"^\[su: [^\]]*\] ")  # before PAM's words


class Su(Become):
    name = "su"
    leaves_terminal = True
    options: ClassVar[Mapping[str, ConfigOption]] = {**standard_options("su"), **prompt_option("su")}

    def wrap(self, command: str) -> str:
        flags = self.context.become_options["become_flags"] or ""
        return f"{program(self.context, 'su')} {flags} {user_argument(self.context)} -c {shlex.quote(command)}"

    def password_owner(self, line: str) -> str | None:
        if match := _SUDO_PROMPT.fullmatch(line):
            return match[1]
        if asks_for_password(self.own_words(line), self.context):
            return self.context.become_user
        return None

    def own_words(self, prompt: str) -> str:
        return _SU_RS.sub("", prompt)
