"""What a task would change, before it does: under --confirm, or where that differs from a plan."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from ...core.commands import Command, ResolveProposal
from ...core.events import ChangeProposed, Preview
from ...plugins.callback.recap import some_hosts
from ..plurals import counted
from .form import ESCAPE, Choice, Form, Note

NO_DIFF = "It would change, and gives no diff."
CHOOSE = Choice(("h",), "choose hosts")

_THE_REST = Choice(("r",), "apply all the rest")
_BACK = Choice(("n", ESCAPE), "back")
_COMMAND_KEYS = ("_raw_params", "cmd", "argv")


def describe_hosts(preview: Preview) -> tuple[str, str]:
    """How many they are, and the names of some."""
    return counted(len(preview.hosts), "host"), some_hosts(preview.hosts)


def describe_arguments(items: Iterable[Mapping[str, Any]]) -> list[str]:
    """What a task with no check mode would be run with, for each loop item."""
    lines = []
    for arguments in items:
        command = next((arguments[key] for key in _COMMAND_KEYS if arguments.get(key)), None)
        if isinstance(command, list):
            lines.append(f"$ {shlex.join(map(str, command))}")
        elif command:
            lines.append(f"$ {command}")
        for key, value in arguments.items():
            if value is not command and not key.startswith("_"):
                lines.append(f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}")
    return lines


class ProposalForm(Form):
    """Enter and Esc decide nothing: a key pressed from habit must not. For CHOOSE, a renderer changes `chosen`."""

    def __init__(self, proposal: ChangeProposed, task_name: str) -> None:
        title = "This change differs from the plan" if proposal.differs_from_plan else "Apply this change?"
        super().__init__(title, task_name)
        self.proposal = proposal
        self.hosts = [host for preview in proposal.previews for host in preview.hosts]
        self.chosen = set(self.hosts)
        self._offers_the_rest = False

    def notes(self) -> list[Note]:
        if self._offers_the_rest:
            return [Note("Every later change will be applied on every host, unseen and unasked.", "warning")]
        return []

    def choices(self) -> list[Choice]:
        apply = ResolveProposal(self.proposal.id, apply=bool(self.chosen))
        label = "apply"
        if len(self.chosen) < len(self.hosts):
            apply = replace(apply, hosts=tuple(host for host in self.hosts if host in self.chosen))
            label = f"apply on {len(self.chosen)} of {len(self.hosts)}"
        if self._offers_the_rest:
            return [Choice(("y",), f"{label}, and all the rest", (replace(apply, and_the_rest=True),)), _BACK]
        choices = [Choice(("a",), label, (apply,)), Choice(("s",), "skip", (ResolveProposal(apply.id, apply=False),))]
        if len(self.hosts) > 1:
            choices.append(CHOOSE)
        return [*choices, _THE_REST] if self.chosen else choices

    def press(self, key: str, typed: str = "") -> Sequence[Command] | None:
        if key in self.keys() and key in (*_THE_REST.keys, *_BACK.keys):
            self._offers_the_rest = not self._offers_the_rest
            return None
        return super().press(key)
