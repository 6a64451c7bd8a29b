"""Feeds a run's events to the callback plugins' process, from a thread of its own, and shows what they print."""

from __future__ import annotations

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ....core import events
from ....core.errors import CallboardError, CancelledError
from ....core.events import Event, Level, Log, PlayStarted, RunFinished, TaskInfo, TaskStarted
from ....core.executor.play.batch import Batch
from ....core.playbook.model import Task
from ....core.playbook.play import Play
from ....core.plugin_loader import PluginRef
from ....core.runtime import display, vault_reads
from ....core.runtime.cancellation import Cancellation
from ....core.runtime.current import current
from ....core.values import masking
from ....core.values.crash import describe_crash
from ....core.variables.manager import VariableManager
from ...callback.console import STDOUT, Console
from ..sidecar.client import PluginProcess, plugin_setup
from . import describing
from .access import RunAccess
from .hooks import Choice
from .records import Delivery, Exit, Loaded, PlayRecord, Start, is_whole

_FOR_PLUGINS = (
    *(events.PlaybookStarted, events.PlaybookFinished, events.PlayFinished, events.NoHostsLeft, TaskStarted),
    *(events.HostStarted, events.Outcome, events.Retrying, events.AsyncPolled, events.Included, events.HandlerNotified),
)
_EVENTS_AT_ONCE = 50
_SECONDS_BEFORE_NOTICE = 10
_SECONDS_AFTER_STOP = 3
_SECONDS_BETWEEN_CHECKS = 0.1


class _Entry(Struct, frozen=True):
    event: Event
    play: PlayRecord | None = None
    tasks: tuple[tuple[Task, TaskInfo], ...] = ()  # described later, since that takes a lock that listeners may not


class CallbackFeed:
    """A listener. While a stdout plugin runs, `output` gets only what that cannot show."""

    def __init__(
        self,
        variables: VariableManager,
        choice: Choice,
        stop: Callable[[], None],
        output: Callable[[Event], None],
        console: Console | None,
    ) -> None:
        self._variables = variables
        self._settings = variables.settings
        self._access = RunAccess(variables)
        self._choice = choice
        self._stop = stop
        self._output = output
        self._console = console
        self._cancellation = Cancellation()
        self._changed = threading.Condition()
        self._backlog: deque[_Entry] = deque()  # an entry stays until the plugins have had it
        self._loaded: Loaded | None = None
        self._exit: Exit | None = None
        self._is_running = True
        self._owns_output = False
        self._is_ending = False
        self._is_vaulted = False
        self._has_shown_recap = False
        self._notices: set[str] = set()
        self._heading: PlayStarted | None = None
        self._batch: Batch | None = None
        self._printing = "during"

    def start(self) -> None:
        threading.Thread(target=self._serve, name="callbacks", daemon=True).start()
        self._hold_run(lambda: self._loaded is not None)

    def __call__(self, event: Event) -> None:
        if isinstance(event, PlayStarted):
            self._heading = event
        tasks = self._tasks_of(event)
        with self._changed:
            is_for_display = isinstance(event, Log) and not self._is_ending and event.text not in self._notices
            if self._is_running and (isinstance(event, _FOR_PLUGINS) or (is_for_display and self._owns_output)):
                self._add(_Entry(event, tasks=tasks))
            if isinstance(event, RunFinished) and self._has_shown_recap:
                self._output(replace(event, recap=None, custom_stats={}))
            elif not self._owns_output or (isinstance(event, Log) and not is_for_display):
                self._output(event)
            elif isinstance(event, TaskStarted):  # in case the output has to take over
                self._output(replace(event, silent=True))

    def start_play(self, play: Play, patterns: Sequence[str], batch: Batch | None) -> None:
        assert self._heading
        self._batch = batch
        is_awaited = False
        if self._is_running:
            record = self._access.play_record(self._heading.play_id, play, patterns)
            is_awaited = record.is_awaited
            with self._changed:
                self._add(_Entry(self._heading, record))
        self._hold_run(lambda: not (is_awaited and self._backlog))

    def finish(self, ending: RunFinished, is_hurried: Callable[[], bool]) -> RunFinished:
        with self._changed:
            self._is_ending = True
            self._add(_Entry(ending))
        last_calm = time.monotonic()

        def check() -> None:
            nonlocal last_calm
            if not is_hurried():
                last_calm = time.monotonic()
            elif time.monotonic() - last_calm > _SECONDS_AFTER_STOP:
                self._cancellation.cancel("The run was stopped.")

        self._wait(lambda: False, check)
        if self._exit is None or (not self._exit.code and is_whole(ending)):
            return ending
        vaulted = ending.vaulted or self._is_vaulted
        return replace(ending, exit_code=self._exit.code, error=self._exit.reason, interrupted=False, vaulted=vaulted)

    def _tasks_of(self, event: Event) -> tuple[tuple[Task, TaskInfo], ...]:
        if self._batch and isinstance(event, TaskStarted):
            return ((self._batch.renderer.announced[event.task.id], event.task),)
        if self._batch and isinstance(event, events.HandlerNotified):
            name_of = self._batch.renderer.handler_name
            return tuple((task, task.info(name_of(task))) for task in self._batch.handlers.matching(event.handler))
        return ()

    def _add(self, entry: _Entry) -> None:
        self._backlog.append(entry)
        self._changed.notify_all()

    def _hold_run(self, is_done: Callable[[], bool]) -> None:
        self._wait(is_done, current.cancellation.check)
        if self._exit:  # the stop that it has asked for may be yet to arrive
            raise CallboardError(self._exit.reason)

    def _wait(self, is_done: Callable[[], bool], check: Callable[[], None]) -> None:
        """Until that, or until the plugins have ended."""
        notice_at = time.monotonic() + _SECONDS_BEFORE_NOTICE
        while True:
            with self._changed:
                if self._changed.wait_for(lambda: is_done() or not self._is_running, _SECONDS_BETWEEN_CHECKS):
                    return
            check()
            if time.monotonic() > notice_at:
                notice_at = float("inf")
                self._warn(f"The run waits for its callback plugins ({self._names()}). Stop it to end them.")

    def _names(self) -> str:
        return ", ".join(self._loaded.names if self._loaded else self._choice.names())

    def _warn(self, text: str) -> None:
        """It does not queue behind a stdout plugin."""
        self._notices.add(text)
        display.sink(Log(Level.WARNING, text))

    def _serve(self) -> None:
        current.bind("", self._cancellation)
        try:
            self._run_plugins()
        except CancelledError:
            self._warn(f"The callback plugins ({self._names()}) were ended before they had the whole run.")
        except CallboardError as error:
            self._warn(f"The run goes on without its callback plugins ({self._names()}). {error.report()}")
        except Exception as error:  # A report is never worth the run.
            self._warn(describe_crash(error, self._settings.verbosity, "The bridge to callback plugins"))
        finally:
            self._hand_back()

    def _hand_back(self) -> None:
        with self._changed:
            missed = [entry.event for entry in self._backlog if self._owns_output]
            self._is_running = self._owns_output = False
            self._backlog.clear()
            self._changed.notify_all()
            for event in missed:
                if not isinstance(event, RunFinished):  # that one is yet to be emitted
                    self._output(event)

    def _run_plugins(self) -> None:
        setup = plugin_setup(PluginRef("callback", ", ".join(self._choice.names()), "", ""), self._variables.loader)
        services = {**self._access.services(), "print": self._print}
        with PluginProcess() as process:

            def call(function: str, argument: object) -> Any:
                loader = self._variables.loader
                return process.call(f"callbacks.entry:{function}", setup, argument, loader=loader, services=services)

            loaded: Loaded | Exit = call("load", self._start_record())
            if isinstance(loaded, Exit):
                self._end_run(loaded)
                return
            with self._changed:
                self._loaded = loaded
                self._access.may_steer = loaded.may_steer
                self._owns_output = loaded.has_stdout and self._console is not None
                self._changed.notify_all()
            while loaded.names and self._printing != "end" and not self._exit:
                entries = self._next_entries()
                exit = call("deliver", [self._delivery(entry) for entry in entries])
                if exit:
                    self._end_run(exit)
                self._note_delivered(entries)

    def _end_run(self, exit: Exit) -> None:
        self._exit = exit
        self._is_vaulted = vault_reads.happened()
        self._stop()

    def _start_record(self) -> Start:
        choice, console = self._choice, self._console
        return Start(
            names=choice.names(),
            stdout=choice.stdout,
            enabled=choice.enabled,
            flags=describing.flags(self._settings),
            argv=sys.argv,
            at=time.time(),
            owns_output=console is not None,
            colour=console is not None and console.has_colour(STDOUT),
            width=console.width if console else 0,
        )

    def _next_entries(self) -> list[_Entry]:
        """The run's end goes alone."""
        with self._changed:
            self._changed.wait_for(lambda: self._backlog)
            entries = list(islice(self._backlog, _EVENTS_AT_ONCE))
        if isinstance(entries[0].event, RunFinished):
            self._printing = "end"
        elif isinstance(entries[-1].event, RunFinished):
            entries.pop()
        return entries

    def _note_delivered(self, entries: list[_Entry]) -> None:
        with self._changed:
            for _ in entries:
                event = self._backlog.popleft().event
            self._has_shown_recap = self._owns_output and isinstance(event, RunFinished) and is_whole(event)
            self._changed.notify_all()

    def _delivery(self, entry: _Entry) -> Delivery:
        # A plugin may keep a value and print it at any later time, so this thread's mark is never taken away.
        if entry.event.vaulted or (entry.play and vault_reads.names.intersection(entry.play.variable_names())):
            vault_reads.note()
        return Delivery(entry.event, entry.play, self._access.task_records(entry.tasks))

    def _print(self, pieces: list[tuple[int, str]], is_own_output: bool) -> None:
        if is_own_output and self._console:
            for stream, text in pieces:
                self._console.write(masking.mask(text).encode(errors="replace"), stream)
        else:
            text = "".join(text for _, text in pieces).removesuffix("\n")
            display.sink(Log(Level.INFO, text, printed=self._printing, vaulted=vault_reads.happened()))
