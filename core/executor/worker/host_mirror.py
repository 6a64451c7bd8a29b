"""A worker's copy of the hosts' states, fetched when needed and cached by version."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...values.layers import Variables
from ...variables.assembly import Assembler, RunVariables
from ...variables.host_state import HostState, HostUpdate, blank_state
from ..protocol.to_worker import HostStates

# A template that reads this many other hosts is likely to read them all.
_FETCH_ALL_AFTER = 2


class _Cached(NamedTuple):
    state: HostState
    run: RunVariables
    variables: Variables


class HostMirror:
    """`fetch` asks the parent for one host or all, and returns once the updates in its reply are applied."""

    def __init__(self, assembler: Assembler, fetch: Callable[[str | None], HostStates]) -> None:
        self._assembler = assembler
        self._fetch = fetch
        self._blank = blank_state(assembler.settings.inject_facts_as_vars)
        self.states: dict[str, HostState] = {}
        self._fresh: dict[str, int] = {}  # the version at which each host was last known to be whole
        self._fetching_all = threading.Lock()
        self._fetched_singly: set[str] = set()
        self._variables: dict[str, _Cached] = {}

    def apply(self, updates: Iterable[HostUpdate]) -> None:
        for update in updates:
            self.states[update.host] = update.apply(self.states.get(update.host, self._blank))

    def mark_fresh(self, host: str, version: int) -> None:
        self._fresh[host] = max(version, self._fresh.get(host, -1))

    def state(self, run: RunVariables, version: int, host: str) -> HostState:
        names = run.host_names.values
        if len(self._fetched_singly) >= _FETCH_ALL_AFTER and host in names:
            with self._fetching_all:  # One thread asks for all. This request never waits for a person.
                if self._fresh.get(host, -1) < version:
                    reply = self._fetch(None)
                    whole = (names.keys() & self.states.keys()) - reply.left_out
                    self._fresh.update(dict.fromkeys(whole, reply.version))
        while self._fresh.get(host, -1) < version:
            self._fetched_singly.add(host)
            reply = self._fetch(str(host))
            if not reply.left_out:
                self.mark_fresh(host, reply.version)
        return self.states[host]

    def variables(self, run: RunVariables, version: int, host: str) -> Variables:
        state = self.states[host] if self._fresh.get(host, -1) >= version else self.state(run, version, host)
        cached = self._variables.get(host)
        if cached is None or cached.state is not state or cached.run is not run:
            cached = self._variables[host] = _Cached(state, run, self._assembler.host_variables(run, state))
        return cached.variables
