"""--list-hosts, --list-tasks, --list-tags and --syntax-check, which start no run."""

from __future__ import annotations

from ...core.errors import ExitCode
from ...core.events import Level, Log
from ...core.listing import describe
from ...core.plugin_loader import registry
from ...core.prompts import wording
from ...core.questions import Question, QuestionKind
from ...core.runtime import display
from ...core.settings import Settings
from ...plugins.callback.console import Console
from ...plugins.callback.default import DefaultOutput
from .presentation import can_use_terminal


def show_listing(settings: Settings) -> int:
    console = Console(settings)
    display.sink = DefaultOutput(settings, console)
    registry.settings = settings
    can_ask = can_use_terminal() and not settings.no_prompt

    def ask_vault(vault_id: str, envelope: bytes | None) -> bytes:
        from ..terminal.vault import ask_vault_password  # spares prompt_toolkit

        if settings.drop_in and envelope:
            question = Question(QuestionKind.VAULT, subject=vault_id)
            raise wording.unaskable(question, None, forbidden=False, rejected=False, drop_in=True).error()
        with console.held():
            return ask_vault_password(vault_id, envelope, bare=settings.drop_in)

    try:
        for warning in settings.warnings:
            display.sink(Log(Level.WARNING, warning))
        console.show(describe(settings, ask_vault if can_ask else None).removesuffix("\n"))
    finally:
        console.flush()
    return ExitCode.OK
