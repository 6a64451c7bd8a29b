"""What the become methods share: options whose names differ only in the method's."""

from __future__ import annotations

import re
import shlex

from ...core.errors import CallboardError
from ...core.plugin_api.play_context import PlayContext
from ...core.transport.options import ConfigOption, as_list, split_words
from .password_prompts import is_password_prompt


def standard_options(method: str, flags: str = "") -> dict[str, ConfigOption]:
    def option(name: str, key: str, default: str) -> ConfigOption:
        return ConfigOption(
            (f"ansible_become_{name}", f"ansible_{method}_{name}"),
            ini=(("privilege_escalation", f"become_{name}"), (f"{method}_become_plugin", key)),
            env=(f"ANSIBLE_BECOME_{name.upper()}", f"ANSIBLE_{method.upper()}_{name.upper()}"),
            setting=f"become_{name}",
            default=default,
            kind=str,
        )

    return {
        "become_user": option("user", "user", "root"),
        "become_exe": option("exe", "executable", method),
        "become_flags": option("flags", "flags", flags),
        "become_pass": ConfigOption(
            ("ansible_become_password", "ansible_become_pass", f"ansible_{method}_pass"),
            ini=((f"{method}_become_plugin", "password"),),
            env=("ANSIBLE_BECOME_PASS", f"ANSIBLE_{method.upper()}_PASS"),
            kind=str,
            secret=True,
        ),
    }


def prompt_option(method: str) -> dict[str, ConfigOption]:
    option = ConfigOption(
        (f"ansible_{method}_prompt_l10n",),
        ini=((f"{method}_become_plugin", "localized_prompts"),),
        env=(f"ANSIBLE_{method.upper()}_PROMPT_L10N",),
    )
    return {"prompts": option}


def asks_for_password(line: str, context: PlayContext) -> bool:
    return is_password_prompt(line, as_list(context.become_options["prompts"]))


def program(context: PlayContext, default: str) -> str:
    """As in Ansible, become_exe and become_flags are shell text, so that `sudo su -` works."""
    return str(context.become_options["become_exe"] or default)


def user_argument(context: PlayContext) -> str:
    if context.become_user.startswith("-"):
        raise CallboardError(f"'{context.become_user}' is not a user's name, so become_user cannot be that.")
    return shlex.quote(context.become_user)


def flags_without_n(context: PlayContext, valued: str) -> str:
    """Drop "never ask", since we can ask. `valued` are the short options that take a value."""
    flags = context.become_options["become_flags"] or ""
    split_words(flags, "become_flags")  # only to report an unclosed quote
    on_its_own = r"(?<!\S)(?:-n|--non-interactive)(?!\S)"
    in_a_cluster = rf"(?<!\S)(-[^\W{valued}]*)n"  # as in -HSn, but not in -gadmin
    flags = re.sub(on_its_own, "", flags)
    return re.sub(in_a_cluster, r"\1", flags)
