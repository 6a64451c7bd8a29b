"""What every run has of callback plugins: it looks whether there are any, and only then loads the bridge."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from ....core.events import Event, RunFinished
from ....core.executor.play.batch import Batch
from ....core.executor.play.hooks import RunHooks
from ....core.playbook.play import Play
from ....core.plugin_loader import short_name
from ....core.settings import Settings
from ....core.settings.load import YAML_CALLBACKS
from ....core.variables.manager import VariableManager
from ...callback.console import Console
from .. import folders

if TYPE_CHECKING:
    from .feed import CallbackFeed

_OUR_OUTPUTS = ("default", *YAML_CALLBACKS)


class Choice(Struct, frozen=True):
    """The names of the plugins that may run."""

    stdout: str | None
    enabled: tuple[str, ...]
    found: tuple[str, ...]  # in directories; each runs unless it must be enabled or is for stdout

    def names(self) -> list[str]:
        """In the order in which they are called."""
        in_collections = [name for name in self.enabled if "." in name]
        others = sorted({*self.found, *self.enabled}.difference(in_collections))
        return list(dict.fromkeys(filter(None, [self.stdout, *others, *in_collections])))


class CallbackHooks(RunHooks):
    """A listener too, which passes events on to `output`. With a `console`, a stdout plugin takes that one's place."""

    def __init__(
        self, stop: Callable[[], None], output: Callable[[Event], None] | None, console: Console | None
    ) -> None:
        self._stop = stop
        self._output = output or (lambda _: None)
        self._console = console
        self._feed: CallbackFeed | None = None

    def __call__(self, event: Event) -> None:
        (self._feed or self._output)(event)

    def playbooks_read(self, variables: VariableManager) -> None:
        choice = _choose(variables.settings)
        if choice.names():
            from .feed import CallbackFeed

            self._feed = CallbackFeed(variables, choice, self._stop, self._output, self._console)
            self._feed.start()

    def play_started(self, play: Play, patterns: Sequence[str], batch: Batch | None) -> None:
        if self._feed:
            self._feed.start_play(play, patterns, batch)

    def run_ending(self, ending: RunFinished, is_hurried: Callable[[], bool]) -> RunFinished:
        return self._feed.finish(ending, is_hurried) if self._feed else ending


def _choose(settings: Settings) -> Choice:
    if settings.ad_hoc and not settings.ad_hoc_callbacks:
        return Choice(None, (), ())
    files = [name for folder in folders.legacy_folders("callback") for name in folders.plugin_files(folder)]
    found = tuple(stem for stem, extension in map(os.path.splitext, files) if extension == ".py")
    stdout = settings.stdout_callback
    is_ours = short_name(stdout) in _OUR_OUTPUTS and stdout not in found
    one_line = settings.ad_hoc and settings.ad_hoc.one_line
    enabled = tuple(name for name in settings.callbacks_enabled if short_name(name) not in _OUR_OUTPUTS)
    return Choice(None if is_ours or one_line else stdout, enabled, found)
