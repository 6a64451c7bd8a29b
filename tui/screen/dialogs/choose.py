"""Which dialog asks which request."""

from __future__ import annotations

from collections.abc import Sequence

from ....core.events import ChangeProposed
from ....core.questions import QuestionKind
from ..widgets.painter import Painter
from .base import Dialog
from .host import Inbox, Request
from .host_keys import HostKeyDialog
from .proposal import ProposalDialog
from .questions import CountdownDialog, StepDialog, TypedDialog


def dialog_for(painter: Painter, inbox: Inbox, requests: Sequence[Request]) -> Dialog:
    # A wrong answer is put right before anything else is asked.
    request = next((each for each in requests if not isinstance(each, ChangeProposed) and each.rejected), requests[0])
    dialog: Dialog
    if isinstance(request, ChangeProposed):
        dialog = ProposalDialog(painter, inbox, request)
    elif request.question.kind is QuestionKind.HOST_KEY:
        dialog = HostKeyDialog(painter, inbox)
    elif request.question.choices:
        dialog = StepDialog(painter, inbox, request)
    elif request.question.kind is QuestionKind.PAUSE and request.question.seconds is not None:
        dialog = CountdownDialog(painter, inbox, request)
    else:
        dialog = TypedDialog(painter, inbox, request)
    return dialog.add_class("question")
