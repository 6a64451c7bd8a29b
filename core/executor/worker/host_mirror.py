"""A worker's copy of the hosts' states, fetched when needed and cached by version."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Set
from typing import NamedTuple, cast

from ...values.layers import Layer, Variables
from ...variables.assembly import Assembler, RunVariables
from ...variables.host_state import HostState, HostUpdate, blank_state
from ..protocol.to_parent import FetchHost, FetchHosts, FetchInventory, HostVarsRequest
from ..protocol.to_worker import HostStates, InventoryLayers, ReplyValue

# Templates that have read this share of the inventory are likely to read it all.
_FETCH_ALL_FROM = 0.25


class _Cached(NamedTuple):
    state: HostState
    run: RunVariables
    variables: Variables


class HostMirror:
    """`ask` asks the parent, and returns once any updates in its reply are applied."""

    def __init__(self, assembler: Assembler, ask: Callable[[HostVarsRequest], ReplyValue]) -> None:
        self._assembler = assembler
        self._ask = ask
        self._blank = blank_state(assembler.settings.inject_facts_as_vars)
        self.states: dict[str, HostState] = {}
        self._fresh: dict[str, int] = {}  # the version at which each host was last known to be whole
        self._fetching = threading.Lock()
        self._read: set[str] = set()  # the hosts that had to be fetched for a job
        self._expected: Iterable[object] = ()
        self._variables: dict[str, _Cached] = {}

    def apply(self, updates: Iterable[HostUpdate]) -> None:
        for update in updates:
            self.states[update.host] = update.apply(self.states.get(update.host, self._blank))
            self._variables.pop(update.host, None)  # It would keep the overwritten values.

    def mark_fresh(self, host: str, version: int) -> None:
        self._fresh[host] = max(version, self._fresh.get(host, -1))

    def expect(self, hosts: Iterable[object]) -> None:
        """Those that are hosts come with the next that is fetched."""
        self._expected = hosts

    def state(self, run: RunVariables, version: int, host: str) -> HostState:
        if self._is_stale(host, version) and host in run.host_names.values:
            with self._fetching:  # One thread asks for the others too. This request never waits for a person.
                if self._is_stale(host, version):
                    expected, self._expected = self._expected, ()
                    self._read.update(str(name) for name in (host, *expected) if isinstance(name, str))
                    self._fetch_likely(run.host_names.values.keys(), version)
        while self._is_stale(host, version):
            reply = cast(HostStates, self._ask(FetchHost(str(host))))
            if not reply.left_out:
                self.mark_fresh(host, reply.version)
        return self.states[host]

    def inventory(self, host: str, roots: tuple[str, ...]) -> tuple[Layer, ...]:
        """For `playbook_vars_root`."""
        return cast(InventoryLayers, self._ask(FetchInventory(str(host), roots))).layers

    def variables(self, run: RunVariables, version: int, host: str) -> Variables:
        state = self.states[host] if self._fresh.get(host, -1) >= version else self.state(run, version, host)
        cached = self._variables.get(host)
        if cached is None or cached.state is not state or cached.run is not run:
            cached = self._variables[host] = _Cached(state, run, self._assembler.host_variables(run, state))
        return cached.variables

    def _is_stale(self, host: str, version: int) -> bool:
        return self._fresh.get(host, -1) < version

    def _fetch_likely(self, names: Set[str], version: int) -> None:
        """The hosts that were read before will likely be read again, and only their changes need to cross."""
        if len(self._read) > max(2, len(names) * _FETCH_ALL_FROM):
            request, hosts = FetchHosts(None), names
        else:
            hosts = {host for host in self._read if self._is_stale(host, version) and host in names}
            request = FetchHosts(tuple(hosts))
        reply = cast(HostStates, self._ask(request))
        for host in hosts:
            if host in self.states and host not in reply.left_out:
                self.mark_fresh(host, reply.version)
