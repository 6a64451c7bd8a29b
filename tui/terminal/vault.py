"""The vault password for a listing, which has no run to ask through."""

from __future__ import annotations

from ...core.commands import Answer
from ...core.events import QuestionAsked
from ...core.prompts import wording
from ...core.questions import Question, QuestionKind
from ...core.values import masking
from ...core.vault import opens
from .dialogs import TerminalDialog
from .tty import Tty


def ask_vault_password(vault_id: str, envelope: bytes | None, *, bare: bool = False) -> bytes:
    """Asks until the password opens the envelope, if there is one."""
    question = Question(QuestionKind.VAULT, subject=vault_id)
    tty = Tty(bare=bare)
    rejected = False
    try:
        while True:
            asked = QuestionAsked(0, question, wording.title(question), rejected=rejected)
            with tty.question():
                (answer,) = TerminalDialog(tty).ask(asked)
            if not isinstance(answer, Answer):
                raise wording.declined(question).error()
            password = answer.value.strip().encode(errors="surrogateescape")
            if password and (envelope is None or opens(envelope, password)):
                masking.add_secret(answer.value)
                return password
            rejected = True
    except OSError:
        raise wording.ended(question).error() from None
    finally:
        tty.close()
