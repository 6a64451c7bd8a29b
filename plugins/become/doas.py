"""doas."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import ClassVar

from ...core.transport.options import ConfigOption
from ...core.transport.plugins import Become
from .common import asks_for_password, flags_without_n, program, prompt_option, standard_options, user_argument

_PROMPTED = re.compile(r"doas \((\S+)@\S*\) password:$")


class Doas(Become):
    name = "doas"
    options: ClassVar[Mapping[str, ConfigOption]] = {**standard_options("doas"), **prompt_option("doas")}

    def wrap(self, command: str) -> str:
        flags = flags_without_n(self.context, valued="Cau")
        return f"{program(self.context, 'doas')} {flags} -u {user_argument(self.context)} {command}"

    def password_owner(self, line: str) -> str | None:
        if match := _PROMPTED.search(line):
            return match[1]
        if asks_for_password(line, self.context):
            return self.context.remote_user or ""
        return None
