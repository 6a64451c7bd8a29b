"""The parent's store of every host's facts and registered values, for the whole run."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from ..inventory import Inventory
from ..inventory.manager import Amendments
from ..loader import DataLoader
from ..playbook.model import Scope, Task
from ..playbook.play import Play
from ..runtime.current import current
from ..settings import Settings
from ..templating import Templar
from ..values.layers import Layer, Variables
from ..values.merge import combine
from ..vault import VaultLockedError
from .assembly import NO_PLAY, Assembler, RunVariables
from .fact_cache import open_fact_cache
from .history import History
from .host_state import Facts, HostState, Store
from .hostvars import HostVars

ANSIBLE_VERSION = {"string": "2.19.15", "full": "2.19.15", "major": 2, "minor": 19, "revision": 15}
_MAGIC = "magic variable"


class VariableManager:
    """Any thread may call it. `version` rises with each change to any host."""

    def __init__(self, settings: Settings, loader: DataLoader, inventory: Inventory, extra: Mapping[str, Any]) -> None:
        self.settings = settings
        self.loader = loader
        self.inventory = inventory
        self.assembler = Assembler(settings, loader)
        self.history = History()
        self.version = 0
        self._groups_are_stale = False
        self.added_hosts: list[str] = []
        self._lock = threading.RLock()
        self._extra = Layer("extra vars", extra)
        self._cache = open_fact_cache(settings)
        self._states: dict[str, HostState] = {}
        self._placed: set[str] = set()  # hosts whose state has the inventory's present variables
        self._layers: dict[int, Layer] = {}  # by id() of the values, which the layer keeps alive
        self._options = self._option_variables()
        self._groups: Layer | None = None
        self._host_names = Layer(_MAGIC, {})
        self._progress: Callable[[], Mapping[str, Any]] = dict
        self._run: RunVariables | None = None
        if settings.flush_cache and self._cache:
            for host in (*inventory.match("all"), "localhost"):
                self._cache.forget(host)

    def enter(self, basedir: str) -> None:
        """Move to a playbook's directory, which has its own host_vars and group_vars."""
        with self._lock:
            if self._options.values["playbook_dir"] != basedir or self.loader.basedir != basedir:
                self.loader.basedir = basedir
                self._options = self._option_variables()
                self._inventory_changed()

    def set_progress(self, describe: Callable[[], Mapping[str, Any]]) -> None:
        """`describe` gives `ansible_play_hosts` and its kin, when they are next needed."""
        with self._lock:
            self._progress, self._run = describe, None

    @property
    def run_variables(self) -> RunVariables:
        with self._lock:
            if self._run is None:
                if self._groups is None:
                    self._groups = Layer(_MAGIC, {"groups": self.inventory.groups()})
                    self._host_names = Layer(_MAGIC, dict.fromkeys(map(str, self.inventory.hosts)))
                progress = Layer(_MAGIC, self._with_batch(self._progress()))
                self._run = RunVariables(self._extra, self._options, self._groups, self._host_names, progress)
            return self._run

    def state(self, host: str) -> HostState:
        """May wait for a vault password, except under `current.without_waiting`. Holds no lock while it does."""
        while True:
            try:
                with current.without_waiting(), self._lock:
                    return self._placed_state(host)
            except VaultLockedError:
                if not current.may_wait:
                    raise
            self.inventory.layers(self.canonical(host))

    def inventory_layers(self, host: str, roots: Sequence[str]) -> tuple[Layer, ...]:
        """With the `group_vars` and `host_vars` of `roots` in place of the playbook's. It waits as `state` does."""
        while True:
            try:
                with current.without_waiting(), self._lock:
                    return self._inventory_layers(self.canonical(host), roots)
            except VaultLockedError:
                if not current.may_wait:
                    raise
            self.inventory.layers(self.canonical(host), roots)

    def task_state(self, host: str, task: Task) -> HostState:
        state = self.state(host)
        roots = task.vars_roots(self.settings.playbook_vars_root)
        return replace(state, inventory=self.inventory_layers(host, roots)) if roots else state

    def canonical(self, host: str) -> str:
        return self.inventory.resolve(host) or host

    def templar(
        self, play: Play | None, scope: Scope, host: str | None = None, state: HostState | None = None
    ) -> Templar:
        if host and state is None:
            state = self.state(host)
        return Templar(self.variables(play, scope, state), self.loader, self.settings)

    def variables(self, play: Play | None, scope: Scope, state: HostState | None) -> Variables:
        run = self.run_variables
        return self.assembler.variables(run, play.variables if play else NO_PLAY, scope, state, self.top(scope))

    def top(self, scope: Scope) -> dict[str, Any]:
        run = self.run_variables
        here = [scope.directory] if scope.directory else []
        search_path = [*(scope.role.paths if scope.role else ()), *here, self.loader.basedir]
        hostvars = HostVars(self.assembler, run, partial(self._host_variables, run))
        return {"hostvars": hostvars, "ansible_search_path": search_path}

    def assign(self, host: str, store: Store, values: Mapping[str, Any], *, merge: bool = True) -> None:
        with self._lock:
            host = self.canonical(host)
            state = self._stored(host)
            before = state.store(store)
            if merge and self.settings.hash_behaviour == "merge":
                values = combine({name: before[name] for name in values if name in before}, values, True)
            self.history.note_change(host, store, before, values)
            self._replace(host, state.changed(store, values))
            if store == "facts" and self._cache:
                self._cache.write(host, self._states[host].facts.values)

    def clear_facts(self, host: str) -> None:
        with self._lock:
            state = self._stored(host)
            self.history.note_change(host, "facts", state.facts.values, state.facts.values)
            self._replace(host, state.changed("facts", {}, tuple(state.facts.values)))
            if self._cache:
                self._cache.forget(host)

    def facts(self, host: str) -> Mapping[str, Any]:
        with self._lock:
            return self._stored(host).facts.values

    def refresh_inventory(self) -> None:
        with self._lock:
            self.inventory.refresh()
            self._inventory_changed()

    def amend_inventory(self, hosts: Amendments, groups: Amendments) -> None:
        with self._lock:
            self.inventory.amend(hosts, groups)
            self._inventory_changed()

    def add_host(self, name: str, groups: Sequence[str], variables: Mapping[str, Any]) -> bool:
        with self._lock:
            self.added_hosts.append(str(name))
            changed = self.inventory.add_host(name, groups, variables)
            self._inventory_changed([name])
            return changed

    def join_group(self, host: str, group: str, parents: Sequence[str]) -> bool:
        """It shows after `publish_groups`: building `groups` anew for each host of a task would be quadratic."""
        with self._lock:
            changed = self.inventory.join_group(host, group, parents)
            self._groups_are_stale |= changed
            return changed

    def publish_groups(self) -> None:
        if self._groups_are_stale:
            with self._lock:
                self._groups_are_stale = False
                self._inventory_changed()

    def match(self, patterns: Sequence[str], order: str | None) -> list[str]:
        with self._lock:
            return [str(host) for host in self.inventory.match(patterns, order=order)]

    def _with_batch(self, progress: Mapping[str, Any]) -> Mapping[str, Any]:
        """As in Ansible, until a play's first batch starts, the batch is every host within `--limit`."""
        if not progress or "ansible_play_batch" in progress:
            return progress
        return {**progress, **dict.fromkeys(("ansible_play_batch", "play_hosts"), self.match(["all"], None))}

    def _inventory_changed(self, hosts: Collection[str] | None = None) -> None:
        """`hosts` are those whose variables may have changed; by default, all."""
        if hosts is None:
            self._placed.clear()
        else:
            self._placed.difference_update(hosts)
        self._groups = self._run = None
        self.version += 1

    def _host_variables(self, run: RunVariables, host: str) -> Variables:
        return self.assembler.host_variables(run, self.state(host))

    def _replace(self, host: str, state: HostState) -> None:
        self._states[host] = state
        self.version += 1

    def _stored(self, host: str) -> HostState:
        if host not in self._states:
            facts = self._cache.read(host) if self._cache else {}
            self._states[host] = HostState((), Facts(facts, self.settings.inject_facts_as_vars))
        return self._states[host]

    def _placed_state(self, host: str) -> HostState:
        if host not in self._placed:
            host = self.canonical(host)
        if host not in self._placed:
            self._states[host] = replace(self._stored(host), inventory=self._inventory_layers(host))
            self._placed.add(host)
        return self._states[host]

    def _inventory_layers(self, host: str, roots: Sequence[str] = ()) -> tuple[Layer, ...]:
        return tuple(self._layer(label, values) for label, values in self.inventory.layers(host, roots) if values)

    def _layer(self, label: str, values: Mapping[str, Any]) -> Layer:
        if id(values) not in self._layers:
            self._layers[id(values)] = Layer(label, values)
        return self._layers[id(values)]

    def _option_variables(self) -> Layer:
        settings = self.settings
        values = {
            "ansible_version": ANSIBLE_VERSION,
            "ansible_playbook_python": sys.executable,
            "ansible_config_file": settings.config_file,
            "ansible_check_mode": settings.check,
            "ansible_diff_mode": settings.diff,
            "ansible_forks": settings.forks,
            "ansible_verbosity": settings.verbosity,
            "ansible_inventory_sources": list(self.inventory.sources),
            "ansible_run_tags": list(settings.tags),
            "ansible_skip_tags": list(settings.skip_tags),
            "playbook_dir": self.loader.basedir,
        }
        if settings.limit:
            values["ansible_limit"] = settings.limit
        return Layer(_MAGIC, values)
