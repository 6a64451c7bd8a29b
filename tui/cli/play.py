"""`callboard PLAYBOOK...` and `callboard exec`."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...core.errors import CallboardError
from ...core.events import RunFinished
from ...core.executor.nursery import Nursery
from ...core.runtime import display
from ...core.settings import Settings
from ...core.settings.load import load_settings
from ...core.settings.model import AdHocTask
from ...plugins import finders
from .arguments import Arguments
from .presentation import Presentation

if TYPE_CHECKING:
    from ..attach.sockets import Listener
    from .invocation import Invocation

# Not Jinja: a first worker that is wanted in the middle of its import would have to wait for it.
_WORKERS_NEED = ("plugins.action.control.messages", "plugins.action.control.variables", "plugins.ansible.adapters")
_UNUSED_FLAGS = ("sftp_extra_args", "scp_extra_args")


def play(arguments: Arguments) -> int:
    presentation = Presentation.take_from(arguments)
    return _start(_settings(arguments), presentation)


def one_task(arguments: Arguments) -> int:
    arguments |= {"plain": True, "no_journal": True}  # it must not become the directory's last run
    presentation = Presentation.take_from(arguments)
    own = {name: arguments.pop(name) for name in ("pattern", "background", "one_line", "tree") if name in arguments}
    settings = _settings(arguments)
    task = AdHocTask(module=settings.module_name, arguments=settings.module_args, **own)
    # The configured tags are for playbooks, and would leave the task out.
    return _start(replace(settings, ad_hoc=task, tags=("all",), skip_tags=()), presentation)


def _start(settings: Settings, presentation: Presentation) -> int:
    display.verbosity = settings.verbosity
    finders.install()
    if settings.list_hosts or settings.list_tasks or settings.list_tags or settings.syntax_check:
        from .listing import show_listing  # a run imports these modules only after its nursery is forked

        return show_listing(settings)
    if presentation.front_end == "screen" and any(map(_is_missing_file, settings.playbooks)):
        presentation = replace(presentation, front_end="plain")  # a mistyped name deserves a line, not a screen
    return run_playbooks(settings, presentation).exit_code


def run_playbooks(
    settings: Settings, presentation: Presentation, clean_up: Callable[[], None] = lambda: None
) -> RunFinished:
    """`clean_up` is called when the run is over, by its own process, which may outlive this one."""
    if presentation.front_end != "screen":
        with _invocation(settings, presentation, clean_up) as invocation:
            return invocation.run_as_text()
    settings = replace(settings, on_screen=True)

    def serve(first_screen: socket.socket, listener: Listener | None) -> int:
        with _invocation(settings, presentation, clean_up) as invocation:
            return invocation.serve_screens(first_screen, listener).exit_code

    from .watch import start_and_watch

    return start_and_watch(settings, serve, exit_when_done=presentation.exit_when_done)


@contextmanager
def _invocation(settings: Settings, presentation: Presentation, clean_up: Callable[[], None]) -> Iterator[Invocation]:
    """The nursery is forked before any thread starts, and imports the workers' code while we import ours."""
    nursery = Nursery.start([f"callboard.{module}" for module in _WORKERS_NEED])
    try:
        from .invocation import Invocation

        with closing(Invocation(settings, presentation, nursery)) as invocation:
            yield invocation
    finally:
        nursery.close()
        clean_up()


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
    warnings = list(settings.warnings)
    for name in unused:
        warnings.append(f"callboard does not honour --{name.replace('_', '-')}: it copies files over ssh.")
    return replace(settings, warnings=tuple(warnings))
