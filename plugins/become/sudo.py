"""sudo, and sudo-rs."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from typing import ClassVar

from ...core.transport.options import ConfigOption
from ...core.transport.plugins import Become
from .common import asks_for_password, flags_without_n, program, prompt_option, standard_options, user_argument

# sudo's usual prompt, whatever the host's language or sudoers. %p is the user whose password it wants.
# Given with -p, it would replace every question of PAM's, such as those for a code or for a new password.
_PROMPT = "[sudo] password for %p: "
_OWNER = re.compile(r"\[sudo\] password for (\S+):")
# sudo-rs prints "[sudo: PROMPT] " and then PAM's words.
_WRAPPED = re.compile(r"\[sudo: (?:\[sudo\] password for (?P<owner>\S+): ?|[^\[\]]*)\] (?P<words>.*)")
_SEVERAL_COMMANDS = re.compile(r"[;&|]")
_THROUGH_A_SHELL = re.compile(r"(?<!\S)(?:--login|--shell|-[A-Za-z]*[is])")
_MAY_LIMIT_TIME = (
    "grep -qrsE '^[^#]*(command_timeout|TIMEOUT)|^[#@]include |^sudoers:.*(ldap|sss)' "
    "/etc/sudoers* /usr/etc/sudoers* /usr/local/etc/sudoers* /etc/nsswitch.conf"
)
_TIME_LIMIT = re.compile(r"\b(?:command_timeout|TIMEOUT)=0*[1-9]")
_SPECIAL_IN_PRINTF = re.compile(r"""[$%\\`'"]""")


class Sudo(Become):
    name = "sudo"
    options: ClassVar[Mapping[str, ConfigOption]] = {
        **standard_options("sudo", flags="-H -S"),
        **prompt_option("sudo"),
        "chdir": ConfigOption(
            ("ansible_sudo_chdir",), ini=(("sudo_become_plugin", "chdir"),), env=("ANSIBLE_SUDO_CHDIR",), kind=str
        ),
    }

    def wrap(self, command: str) -> str:
        context = self.context
        directory = context.become_options["chdir"]
        enter = f"cd {shlex.quote(directory)} && " if directory else ""
        flags = flags_without_n(context, valued="CDRTUacghprtu")
        sudo = program(context, "sudo")
        if not _SEVERAL_COMMANDS.search(sudo):  # the first may be the shell's own, which env cannot run
            sudo = f"env SUDO_PROMPT='{_PROMPT}' {sudo}"
        return f"{enter}{sudo} {flags} -u {user_argument(context)} {command}"

    def password_owner(self, line: str) -> str | None:
        wrapped = _WRAPPED.search(line)
        if asks_for_password(self.own_words(line), self.context):
            return (wrapped and wrapped["owner"]) or self.context.remote_user or ""
        match = _OWNER.search(line)
        if match and match.end() == len(line) and "[sudo: " not in line:
            return match[1]
        return None

    def own_words(self, prompt: str) -> str:
        wrapped = _WRAPPED.search(prompt)
        return wrapped["words"] if wrapped else prompt

    def policy_command(self, *, as_root: bool) -> str:
        listing = f"{program(self.context, 'sudo')} -n -l"
        # Root can read the files, which mostly spares the listing and its line in sudo's log.
        return f'{_MAY_LIMIT_TIME} && {listing} -U "$SUDO_USER"' if as_root else listing

    def limits_time(self, policy: str) -> bool:
        return bool(_TIME_LIMIT.search(policy))

    def protect(self, script: str) -> str:
        """With -i or -s, sudo lets the user's shell expand each "$". tcsh and fish stop at one that is not set."""
        options = self.context.become_options
        if not _THROUGH_A_SHELL.search(f"{options['become_exe']} {options['become_flags']}"):
            return script
        escaped = _SPECIAL_IN_PRINTF.sub(lambda match: f"\\{ord(match[0]):03o}", script)
        return f"eval \"`printf '{escaped}'`\""
