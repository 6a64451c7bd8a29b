"""`callboard PLAYBOOK...`."""

from __future__ import annotations

import os

from msgspec.structs import replace

from ...core.errors import CallboardError, ExitCode
from ...core.events import Level, Log, RunFinished
from ...core.executor.nursery import Nursery
from ...core.plugin_loader import registry
from ...core.runtime import display
from ...core.settings import Settings
from ...core.settings.load import load_settings
from ...plugins import finders
from .arguments import Arguments
from .presentation import Presentation, can_use_terminal

# Not Jinja: a first worker that is wanted in the middle of its import would have to wait for it.
_WORKERS_NEED = ("plugins.action.control.messages", "plugins.action.control.variables")
_UNUSED_FLAGS = ("sftp_extra_args", "scp_extra_args")


def play(arguments: Arguments) -> int:
    presentation = Presentation.take_from(arguments)
    settings = _settings(arguments)
    display.verbosity = settings.verbosity
    finders.install()
    if settings.list_hosts or settings.list_tasks or settings.list_tags or settings.syntax_check:
        return _list(settings)
    if presentation.form == "screen" and any(map(_is_missing_file, settings.playbooks)):
        presentation = replace(presentation, form="plain")  # a mistyped name deserves a line, not a screen
    return run_playbooks(settings, presentation).exit_code


def run_playbooks(settings: Settings, presentation: Presentation) -> RunFinished:
    """The nursery is forked before any thread starts, and imports the workers' code while we import ours."""
    nursery = Nursery.start([f"callboard.{module}" for module in _WORKERS_NEED])
    try:
        from .invocation import Invocation

        return Invocation(settings, presentation, nursery).run()
    finally:
        nursery.close()


def _is_missing_file(playbook: str) -> bool:
    in_collection = playbook.count(".") >= 2 and os.sep not in playbook
    return not (in_collection or os.path.exists(playbook))


def _settings(arguments: Arguments) -> Settings:
    unused = [name for name in _UNUSED_FLAGS if arguments.pop(name, None)]
    settings = load_settings(arguments)
    if settings.forks < 1:
        error = CallboardError(f"The setting 'forks' must be >= 1, not {settings.forks}.")
        error.exit_code = 2  # Ansible counts it as bad usage
        raise error
    warnings = (f"callboard does not honour --{name.replace('_', '-')}: it copies files over ssh." for name in unused)
    return replace(settings, warnings=(*settings.warnings, *warnings))


def _list(settings: Settings) -> int:
    from ...core.listing import describe
    from ...plugins.callback.console import Console
    from ...plugins.callback.default import DefaultOutput

    console = Console(settings)
    display.sink = DefaultOutput(settings, console)
    registry.settings = settings
    can_ask = can_use_terminal() and not settings.no_prompt

    def ask_vault(vault_id: str, envelope: bytes | None) -> bytes:
        from ..terminal.vault import ask_vault_password

        with console.held():
            return ask_vault_password(vault_id, envelope)

    try:
        for warning in settings.warnings:
            display.sink(Log(Level.WARNING, warning))
        console.show(describe(settings, ask_vault if can_ask else None).removesuffix("\n"))
    finally:
        console.flush()
    return ExitCode.OK
