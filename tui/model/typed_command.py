"""What the operator types to have it run on some hosts."""

from __future__ import annotations

import re

from msgspec import Struct

from ...core.errors import CallboardError

_PARTS = re.compile(r"\s*(?P<become>-b(?:\s+|$))?(?:-m\s*(?P<module>\S+)\s*(?:-a\s+)?)?(?P<rest>.*?)\s*", re.DOTALL)


class TypedCommand(Struct, frozen=True):
    text: str
    module: str
    arguments: str
    become: bool


def read_command(text: str) -> TypedCommand:
    """`[-b] COMMAND` for the host's shell, or `[-b] -m MODULE [ARGUMENTS]`."""
    parts = _PARTS.fullmatch(text)
    assert parts
    module, rest = parts["module"], parts["rest"]
    if rest.startswith("-") or not (module or rest):
        raise CallboardError("Type a command, or -m MODULE and its arguments. -b in front is for become.")
    if module and (quoted := re.fullmatch(r"""'([^']*)'|"([^"]*)\"""", rest)):  # as after `ansible -a`
        rest = quoted[1] or quoted[2] or ""
    return TypedCommand(text.strip(), module or "ansible.builtin.shell", rest, bool(parts["become"]))
