"""One form for all the host keys that wait."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ...core.commands import Answer, Decline
from ...core.events import QuestionAsked
from ...core.questions import QuestionKind
from ..plurals import counted
from .form import ESCAPE, Choice, Form, Note


def host_keys_among(requests: Iterable[object]) -> list[QuestionAsked]:
    questions = (request for request in requests if isinstance(request, QuestionAsked))
    return [asked for asked in questions if asked.question.kind is QuestionKind.HOST_KEY]


def short_name(asked: QuestionAsked) -> str:
    return asked.question.host or asked.question.subject


def full_name(asked: QuestionAsked) -> str:
    """With the address that showed the key, which may be a jump host's."""
    name = short_name(asked)
    address = asked.question.subject
    return name if address in ("", name) else f"{name} ({address})"


def fingerprint(asked: QuestionAsked) -> str:
    """Where none could be picked out of ssh's question, all of that."""
    return asked.question.fingerprint or asked.question.words


class HostKeysForm(Form):
    def __init__(self, listed: Sequence[QuestionAsked], selected: QuestionAsked) -> None:
        super().__init__(counted(len(listed), "new host key"), f"{full_name(selected)}  {selected.question.method}")
        self._listed = listed
        self._selected = selected

    def notes(self) -> list[Note]:
        return [Note("Accept a key only if its fingerprint is the one that you expect.")]

    def choices(self) -> list[Choice]:
        name = short_name(self._selected)
        return [
            Choice(("y",), f"accept {name}", (Answer(self._selected.id, "yes"),)),
            Choice(("a",), f"accept all {len(self._listed)}", tuple(Answer(each.id, "yes") for each in self._listed)),
            Choice(("n",), f"decline {name}", (Decline(self._selected.id),)),
            Choice((ESCAPE,), "decline all", tuple(Decline(each.id) for each in self._listed)),
        ]
