"""LXD's and Incus's instances, through `lxc exec` and `incus exec`."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from typing import ClassVar

from msgspec import structs

from ...core.errors import UnreachableError
from ...core.plugin_api.play_context import PlayContext
from ...core.transport.options import ConfigOption, split_words
from .containers import Container


def _options(engine: str, project: str | None) -> dict[str, ConfigOption]:
    return {
        "address": ConfigOption(("ansible_host", f"ansible_{engine}_host"), kind=str),
        "remote_user": ConfigOption(("ansible_user",), setting="remote_user", default="root", kind=str),
        "shell": ConfigOption(("ansible_executable", f"ansible_{engine}_executable"), kind=str),
        "remote": ConfigOption((f"ansible_{engine}_remote",), default="local", kind=str),
        "project": ConfigOption((f"ansible_{engine}_project",), default=project, kind=str),
        "switch_user": ConfigOption((f"{engine}_become_method",), default="/bin/su", kind=str),
    }


class _SystemContainer(Container):
    program: ClassVar[str]

    @classmethod
    def adjust(cls, context: PlayContext) -> PlayContext:
        return structs.replace(context, executable=context.options["shell"] or context.executable)

    def _command_line(self, program: list[str], *, terminal: bool) -> list[str]:
        """The engine sees for itself whether it has a terminal."""
        options = self.context.options
        user = self.context.remote_user or "root"
        if user.startswith("-") or options["remote"].startswith("-"):
            raise UnreachableError("Neither a user's name nor a remote's can start with a dash.")
        if user != "root":  # the engine runs everything as root
            command = [] if terminal else ["-c", shlex.join(program)]  # su gives a command no controlling terminal
            program = [*split_words(options["switch_user"], "become_method"), user, *command]
        project = ["--project", options["project"]] if options["project"] else []
        instance = self.context.address.partition(".")[0]  # as in Ansible, a domain is dropped
        return [self.program, *project, "exec", f"{options['remote']}:{instance}", "--", *program]


class Lxd(_SystemContainer):
    program = "lxc"
    options: ClassVar[Mapping[str, ConfigOption]] = _options("lxd", project=None)


class Incus(_SystemContainer):
    program = "incus"
    options: ClassVar[Mapping[str, ConfigOption]] = _options("incus", project="default")
