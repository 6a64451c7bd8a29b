"""Whether a fork of the agent can stand for the Python that Ansible would start, and what to start if not."""

from __future__ import annotations

import os
import shutil
import sys
from typing import TYPE_CHECKING, Any

from .start_up import is_read_at_start_up

if TYPE_CHECKING:
    from ....core.agent.remote.locales import uses_utf8
else:
    from callboard_agent.locales import uses_utf8


def command_for(args: dict[str, Any]) -> list[str]:
    """The module's interpreter, in which an empty first word stands for the host's Python."""
    words: list[str] = args["interpreter"]
    if words[:1] == [""]:
        return [*map(os.path.expanduser, args["python"]), *words[1:]]
    return words


def needs_new_python(args: dict[str, Any], environment: dict[str, str]) -> bool:
    own_python = args["interpreter"][0]
    if own_python and not _is_this_python(own_python):
        return True
    if not uses_utf8(environment):
        return True
    changed = [name for name, value in args["environment"].items() if value != os.environ.get(name)]
    if any(map(is_read_at_start_up, changed)):
        return True
    return bool(changed) and not own_python and _may_start_another(args["python"], environment)


def _may_start_another(python: list[str], environment: dict[str, str]) -> bool:
    """Whether the command that started the agent could start something else in this environment."""
    if len(python) == 2 and os.path.basename(python[0]) == "env":
        python = python[1:]
    if len(python) > 1:
        return True
    if "/" not in python[0]:
        return not _is_this_python(shutil.which(python[0], path=environment.get("PATH")) or "")
    try:
        with open(os.path.expanduser(python[0]), "rb") as program:
            return program.read(2) == b"#!"  # such as pyenv's shim, which goes by a variable
    except OSError:
        return True


def _is_this_python(path: str) -> bool:
    # The directory matters too: a virtual environment's Python is a link to the system's.
    same_directory = os.path.dirname(path) == os.path.dirname(sys.executable)
    return same_directory and os.path.realpath(path) == os.path.realpath(sys.executable)
