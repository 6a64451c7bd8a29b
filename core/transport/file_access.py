"""Lets the become user read a file of the login user's. Its name is on command lines, so that keeps nobody out."""

from __future__ import annotations

import shlex

from ..errors import CallboardError
from ..plugin_api.play_context import PlayContext
from .options import ConfigOption

OPTIONS = {
    "common_remote_group": ConfigOption(
        ("ansible_common_remote_group",),
        ini=(("defaults", "common_remote_group"),),
        env=("ANSIBLE_COMMON_REMOTE_GROUP",),
        kind=str,
    ),
    "world_readable_temp": ConfigOption(
        ("ansible_shell_allow_world_readable_temp",),
        ini=(("defaults", "allow_world_readable_tmpfiles"),),
        env=("ANSIBLE_SHELL_ALLOW_WORLD_READABLE_TEMP",),
        kind=bool,
    ),
}


def needs_grant(context: PlayContext) -> bool:
    return context.escalates and context.become_user not in ("root", context.remote_user)


def grant_script(context: PlayContext, path: str) -> str:
    """A shell's line, for the login user. The file must be private so far."""
    file, user = shlex.quote(path), context.become_user
    ways = [f"setfacl -m {shlex.quote(f'u:{user}:r')} {file}", f"chown -- {shlex.quote(user)} {file}"]
    if group := context.become_options.get("common_remote_group"):
        ways.append(f"{{ chgrp -- {shlex.quote(group)} {file} && chmod g+r {file}; }}")
    if context.become_options.get("world_readable_temp"):
        ways.append(f"chmod a+r {file}")
    return " || ".join(ways)


def grant_failure(context: PlayContext, said: str) -> CallboardError:
    return CallboardError(
        f"Failed to set permissions on the temporary files that {context.become_user} must read: {said}",
        hint="Install setfacl on the host, or set ansible_common_remote_group to a group of both users.",
    )
