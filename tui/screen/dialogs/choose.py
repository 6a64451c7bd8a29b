"""Which dialog asks which request."""

from __future__ import annotations

from collections.abc import Sequence

from ....core.events import ChangeProposed, QuestionAsked
from ....core.questions import QuestionKind
from ...asking.proposal import ProposalForm
from ...asking.questions import CountdownForm, EntryForm, form_for
from ..widgets.painter import Painter
from .base import Dialog
from .host_keys import HostKeysDialog
from .inbox import Inbox, Request
from .proposal import ProposalDialog
from .questions import CountdownDialog, EntryDialog, StepDialog


def title_of(inbox: Inbox, request: Request) -> str:
    if isinstance(request, QuestionAsked):
        return request.title
    task = inbox.monitor.board.tasks.get(request.task_id)
    form = ProposalForm(request, task.info.name if task else "")
    return f"{form.title}  {form.subject}"


def dialog_for(painter: Painter, inbox: Inbox, requests: Sequence[Request]) -> Dialog:
    # A wrong answer is put right before anything else is asked.
    rejected = [request for request in requests if isinstance(request, QuestionAsked) and request.rejected]
    request = rejected[0] if rejected else requests[0]
    if isinstance(request, ChangeProposed):
        return ProposalDialog(painter, inbox, request)
    if request.question.kind is QuestionKind.HOST_KEY:
        return HostKeysDialog(painter, inbox, request)
    form = form_for(request)
    if isinstance(form, EntryForm):
        return EntryDialog(painter, inbox, form)
    if isinstance(form, CountdownForm):
        return CountdownDialog(painter, inbox, form)
    return StepDialog(painter, inbox, form)
