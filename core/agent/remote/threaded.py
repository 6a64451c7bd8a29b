"""The usual agent: one thread reads the link and never blocks on anything else, and each call has a thread."""

from __future__ import annotations

import os
import threading
import time
from contextlib import suppress
from functools import partial

from . import frames, watchdog
from .agent import Agent
from .call import Call
from .processes import end_sessions

_CLEAN_UP_SECONDS = 3.0


class ThreadedServer:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._calls: dict[int, Call] = {}
        self._writing = threading.Lock()
        self._watchdog = watchdog.start(agent)

    def serve(self) -> None:
        if self._agent.config["heartbeat"]:
            threading.Thread(target=self._beat, daemon=True).start()
        parser = frames.Parser()
        while data := os.read(self._agent.input, frames.CHUNK):
            for kind, number, body in parser.feed(data):
                self._dispatch(kind, number, body)

    def stop(self) -> None:
        """End what is running, and give each call a moment to remove its temporary files."""
        watchdog.dismiss(self._watchdog)
        calls = list(self._calls.values())
        for call in calls:
            if call.holds_agent:  # that one cleans up for itself, when its input ends
                call.receive(frames.INPUT_END, b"")
            elif call.ends_gently:
                call.receive(frames.CANCEL, b"")
            else:
                call.cancel()
        end_sessions(_commands_of([call for call in calls if call.ends_gently]))
        deadline = time.monotonic() + _CLEAN_UP_SECONDS
        while self._calls and time.monotonic() < deadline:
            time.sleep(0.002)
        end_sessions(_commands_of(calls))

    def _dispatch(self, kind: int, number: int, body: bytes) -> None:
        if kind == frames.BUNDLE:
            self._agent.importer.install(body)
        elif kind == frames.CALL:
            self._calls[number] = Call(self._agent, body, partial(self._write, number))
            threading.Thread(target=self._run, args=(number,), daemon=True).start()
        elif kind == frames.PING:
            threading.Thread(target=self._write, args=(number, frames.RESULT, b""), daemon=True).start()
        elif call := self._calls.get(number):
            call.receive(kind, body)
            if kind == frames.CANCEL:
                threading.Thread(target=call.cancel, daemon=True).start()

    def _run(self, number: int) -> None:
        call = self._calls[number]
        if not call.even_if_stale and self._agent.freshness.is_stale():
            self._write(number, frames.STALE, b"")
        else:
            self._write(number, *call.outcome())
        del self._calls[number]

    def _write(self, number: int, kind: int, body: bytes) -> None:
        with self._writing, suppress(OSError):  # the reading thread sees the link close
            frames.write_all(self._agent.output, frames.pack(kind, number, body))

    def _beat(self) -> None:
        while True:
            time.sleep(self._agent.config["heartbeat"])
            self._write(0, frames.HEARTBEAT, b"")


def _commands_of(calls: list[Call]) -> set[int]:
    sessions: set[int] = set()
    for call in calls:
        sessions |= call.commands.copy()
    return sessions
