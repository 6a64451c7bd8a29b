"""--hold: a host whose task failed waits for a decision."""

from __future__ import annotations

from typing import Literal

from ...core.commands import ResolveHold
from ...core.events import HostHeld
from .form import Choice, Form, Note

RETRY = Choice(("r",), "retry")
SKIP = Choice(("s",), "skip")
FAIL = Choice(("x",), "fail")
ARGUMENTS = Choice(("a",), "arguments")
VARIABLES = Choice(("v",), "variables")
EDIT = Choice(("e",), "edit")

_LONGEST_OUTPUT = 2000

Editable = Literal["arguments", "variables"]


class HeldHostForm(Form):
    """For ARGUMENTS and VARIABLES, a renderer puts the operator's YAML in `edits`. For EDIT, it opens the editor."""

    def __init__(self, held: HostHeld, task_name: str) -> None:
        super().__init__(f"{held.host} is held at '{task_name}': {held.status}")
        self.held = held
        self.edits: dict[Editable, str] = {}

    def edit_title(self, what: Editable) -> str:
        return f"{what.capitalize()} for {self.held.host}"

    def notes(self) -> list[Note]:
        result = self.held.result
        parts = (self.held.error or result.get("msg"), result.get("stderr"))
        texts = dict.fromkeys(str(part).strip() for part in parts if part)
        return [Note(text[-_LONGEST_OUTPUT:], "quote") for text in texts]

    def choices(self) -> list[Choice]:
        host = self.held.host
        retry = ResolveHold(host, "retry", arguments=self.edits.get("arguments"), variables=self.edits.get("variables"))
        return [
            RETRY._replace(commands=(retry,)),
            SKIP._replace(commands=(ResolveHold(host, "skip"),)),
            FAIL._replace(commands=(ResolveHold(host, "fail"),)),
            ARGUMENTS,
            VARIABLES,
            EDIT,
        ]
