"""--confirm: what a task would change, before it does."""

from __future__ import annotations

from ...core.commands import ResolveProposal
from ...core.events import ChangeProposed, Preview
from ...plugins.callback.recap import some_hosts
from ..plurals import counted
from .form import Choice, Form

NO_DIFF = "It would change, and gives no diff."


def describe_hosts(preview: Preview) -> tuple[str, str]:
    """How many they are, and the names of some."""
    return counted(len(preview.hosts), "host"), some_hosts(preview.hosts)


class ProposalForm(Form):
    """Enter and Esc do nothing: a key pressed from habit must not decide a change."""

    def __init__(self, proposal: ChangeProposed, task_name: str) -> None:
        super().__init__("Apply this change?", task_name)
        self.proposal = proposal

    def choices(self) -> list[Choice]:
        return [
            Choice(("a",), "apply", (ResolveProposal(self.proposal.id, apply=True),)),
            Choice(("s",), "skip", (ResolveProposal(self.proposal.id, apply=False),)),
        ]
