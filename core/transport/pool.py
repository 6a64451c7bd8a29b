"""A worker's connections. They last for the run, unless there are more hosts than open files allow."""

from __future__ import annotations

import resource
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager

from ..errors import CallboardError
from ..loader import DataLoader
from ..plugin_api.connection import Target
from ..plugin_api.play_context import PlayContext
from ..questions import Credentials
from ..runtime.cancellation import Cancellation
from ..settings import Settings
from ..values import masking
from .agentless import AgentlessTarget, Pythons
from .idle_agents import IdleAgents
from .plugins import AgentlessConnection, Caller, Connection, Ending, become_for, connection_plugin
from .pooled_connection import LastCall, PooledConnection
from .target import HostTarget
from .terminal_shell import TerminalShell

MOST_CONNECTIONS = 1000
_FILES_PER_CONNECTION = 4  # three pipes, and one for a prompt or the task's own file
_SPARE_FILES = 128
_IDLE_SECONDS = 1.0  # sooner than this, a task may only be between two calls, with files in its temporary directory
_EXIT_SECONDS = 5.0


class _Entry:
    def __init__(self, connection: PooledConnection, weight: int) -> None:
        self.connection = connection
        self.weight = weight
        self.users = 0
        self.last_used = 0.0
        self.dropped = False


class ConnectionPool:
    def __init__(self, settings: Settings, loader: DataLoader) -> None:
        self._settings = settings
        self._loader = loader
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        allowed = MOST_CONNECTIONS if files < 0 else (files - _SPARE_FILES) // _FILES_PER_CONNECTION
        self.capacity = max(2, min(MOST_CONNECTIONS, allowed))
        self._changed = threading.Condition()
        self._entries: dict[Hashable, _Entry] = {}  # the most recently used last
        self._weight = 0
        self._closing: list[Ending] = []
        self.idle_agents = IdleAgents()
        self.last_calls: dict[str, LastCall] = {}  # by inventory host
        self._agentless: dict[Hashable, AgentlessConnection] = {}
        self._pythons: dict[str, Pythons] = {}  # by host, behind a become method that cannot carry the agent

    def target(self, context: PlayContext, credentials: Credentials, cancellation: Cancellation) -> Target:
        return self._target(Caller(context, credentials, cancellation))

    def _target(self, caller: Caller) -> Target:
        context = caller.context
        plugin = connection_plugin(context.connection)
        if issubclass(plugin, AgentlessConnection):
            key = plugin.identity(context, self._loader.basedir)
            with self._changed:
                if key not in self._agentless:
                    self._agentless[key] = plugin(context, self._settings, self._loader.basedir)
                connection = self._agentless[key]
            return connection.target(caller, self._target)
        if context.escalates and not become_for(context).carries_agent:
            return AgentlessTarget(TerminalShell(self, caller), caller, self._pythons.setdefault(context.host, {}))
        return HostTarget(self, caller)

    def end_play(self) -> None:
        """As in Ansible, a network device gets a new session in each play."""
        self._close_agentless(lambda connection: True)

    def end_task(self, host: str) -> None:
        """The host's task needs its agent no longer."""
        last = self.last_calls.get(host)
        if last and last.agent:
            for agent in last.agent.lineage():
                agent.tasks.discard(host)

    def reset(self, host: str) -> None:
        """The host's next task logs in anew. Tasks that are running on it, for other hosts, finish first."""
        self._pythons.pop(host, None)
        self._close_agentless(lambda connection: connection.context.host == host)
        with self._changed:
            keys = [
                key
                for key, entry in self._entries.items()
                if entry.connection.plugin.context.host == host and not entry.connection.plugin.is_local
            ]
            entries = [self._entries.pop(key) for key in keys]
        for entry in entries:
            entry.connection.plugin.reset()
            with self._changed:
                entry.dropped = True
                if not entry.users:
                    self._close(entry)

    def close(self) -> None:
        self.end_play()
        with self._changed:
            for entry in self._entries.values():
                self._close(entry)
            self._entries.clear()
            closing, self._closing = self._closing, []
        _wait_for_exit(closing)

    def connections(self) -> list[PooledConnection]:
        with self._changed:
            return [entry.connection for entry in self._entries.values()]

    @contextmanager
    def borrow(self, caller: Caller, *, raw: bool = False) -> Iterator[PooledConnection]:
        """Raw commands have a login of their own, which needs no Python."""
        plugin = connection_plugin(caller.context.connection)
        assert issubclass(plugin, Connection)
        key = (plugin.identity(caller.context, self._loader.basedir), raw)
        entry = self._enter(key, plugin, caller, weight=2 if raw else 1)
        try:
            yield entry.connection
        except CallboardError as error:  # It may quote a host that echoed a password.
            error.message = masking.without(caller.context.secrets.values(), error.message)
            raise
        finally:
            with self._changed:
                entry.users -= 1
                entry.last_used = time.monotonic()
                if self._entries.get(key) is entry:
                    self._entries[key] = self._entries.pop(key)
                elif entry.dropped and not entry.users:
                    self._close(entry)
                self._changed.notify_all()

    def _close_agentless(self, which: Callable[[AgentlessConnection], bool]) -> None:
        with self._changed:
            for key in [key for key, connection in self._agentless.items() if which(connection)]:
                self._expect_exit(self._agentless.pop(key).close())

    def _enter(self, key: Hashable, plugin: type[Connection], caller: Caller, weight: int) -> _Entry:
        while True:
            with self._changed:
                if key not in self._entries and self._weight + weight <= self.capacity:
                    connection = plugin(caller.context, self._settings, self._loader.basedir)
                    self._entries[key] = _Entry(PooledConnection(connection, self.idle_agents), weight)
                    self._weight += weight
                if entry := self._entries.get(key):
                    entry.users += 1
                    return entry
                leaving = self._evict(caller.cancellation)
            _wait_for_exit(leaving)

    def _evict(self, cancellation: Cancellation) -> list[Ending]:
        """Hosts take turns, so the one that was used last is the one that is needed latest."""
        for key, entry in reversed(self._entries.items()):
            if not entry.users and time.monotonic() - entry.last_used > _IDLE_SECONDS:
                del self._entries[key]
                return self._close(entry)
        with cancellation.on_cancel(self._wake):
            self._changed.wait(_IDLE_SECONDS / 4)
        cancellation.check()
        return []

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _close(self, entry: _Entry) -> list[Ending]:
        self._weight -= entry.weight
        entry.weight = 0
        streams = entry.connection.close()
        self._expect_exit(streams)
        self._changed.notify_all()
        return streams

    def _expect_exit(self, programs: Iterable[Ending]) -> None:
        self._closing = [*(program for program in self._closing if not program.ended.is_set()), *programs]


def _wait_for_exit(streams: list[Ending]) -> None:
    deadline = time.monotonic() + _EXIT_SECONDS
    for stream in streams:
        if not stream.ended.wait(max(0, deadline - time.monotonic())):
            stream.kill()
