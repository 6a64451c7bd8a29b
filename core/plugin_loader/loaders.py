"""Plugin loaders, one for each kind. They find plugins by name, and import them on first use."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable
from typing import Any, Protocol

from msgspec import Struct

from ..errors import CallboardError, suggest
from ..settings import Settings
from ..source import origin_of

KINDS = (
    *("action", "module", "connection", "become", "strategy"),
    *("filter", "test", "lookup", "inventory", "vars", "cache"),
)
# A connection is made from a PlayContext, which holds secrets and a descriptor, so it is never proxied.
PROXIED_KINDS = frozenset(KINDS) - {"connection"}
PROXIED_METHODS = frozenset({"find", "get"})

Collections = tuple[str, ...]


def short_name(name: str) -> str:
    """A builtin plugin's name without its prefix. A collection's keeps its full name."""
    return name.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.")


class PluginRef(Struct, frozen=True):
    """The outcome of a look-up: enough to load the plugin in any process."""

    kind: str
    name: str  # the full name, after redirects: "ansible.builtin.copy", "ansible.legacy.my_module"
    finder: str
    path: str
    attribute: str = ""


class PluginFinder(Protocol):
    """One source of plugins. Names are tried in full: "ansible.builtin.x", "ansible.legacy.x" or "ns.coll.x"."""

    name: str

    def find(self, kind: str, name: str) -> PluginRef | None:
        """May raise CallboardError, for a plugin that was removed."""

    def load(self, ref: PluginRef) -> Any: ...

    def names(self, kind: str) -> Iterable[str]:
        """Short names to suggest for a misspelt one."""

    def advice(self, kind: str, name: str) -> str:
        """How to get a plugin that is missing, such as the command that installs it, or nothing."""


class PluginLoader:
    def __init__(self, kind: str, registry: PluginRegistry) -> None:
        self.kind = kind
        self._registry = registry
        self.found: dict[tuple[str, Collections], PluginRef] = {}
        self._missing: set[tuple[str, Collections]] = set()
        self._loaded: dict[PluginRef, Any] = {}

    def find(self, name: str, collections: Collections = ()) -> PluginRef | None:
        key = (name, collections)
        ref = self.found.get(key)
        if ref or key in self._missing:
            return ref
        with self._registry.lock:
            ref = self._search(str(name), collections)
            if ref is None:
                self._missing.add(key)
            else:
                self.found[str(name), collections] = ref
                self._report("find", name, collections, ref)
        return ref

    def get(self, name: str, collections: Collections = ()) -> Any:
        """The plugin itself. Raises CallboardError if there is none."""
        ref = self.find(name, collections)
        if ref is None:
            raise self.missing(name)
        if ref not in self._loaded:
            with self._registry.lock:
                if ref not in self._loaded:
                    self._loaded[ref] = self._registry.finder(ref.finder).load(ref)
                    self._report("get", name, collections, ref)
        return self._loaded[ref]

    def missing(self, name: str) -> CallboardError:
        finders = self._registry.finders
        known = [known for finder in finders for known in finder.names(self.kind)]
        hints = [finder.advice(self.kind, name) for finder in finders]
        hints.append(suggest(name.removeprefix("ansible.builtin."), known))
        return CallboardError(
            f"No {self.kind} named '{name}' was found.", origin_of(name), " ".join(filter(None, hints))
        )

    def replay(self, name: str, collections: Collections, ref: PluginRef) -> None:
        """Take over a look-up that another process made. It imports nothing."""
        if ref.kind == self.kind and os.path.exists(ref.path):
            self.found.setdefault((name, collections), ref)

    def forget_lookups(self) -> None:
        self.found = {}
        self._missing = set()

    def _search(self, name: str, collections: Collections) -> PluginRef | None:
        if name.count(".") >= 2:
            candidates = [name]
        else:
            candidates = [f"{collection}.{name}" for collection in (*collections, "ansible.legacy")]
        for candidate in candidates:
            for finder in self._registry.finders:
                if ref := finder.find(self.kind, candidate):
                    return ref
        return None

    def _report(self, method: str, name: str, collections: Collections, ref: PluginRef) -> None:
        if self._registry.observer and self.kind in PROXIED_KINDS:
            self._registry.observer(method, str(name), collections, ref)


class PluginRegistry:
    """This process's loaders, and what they search."""

    def __init__(self) -> None:
        self.lock = threading.RLock()  # one for all kinds: loading Ansible's plugins is not thread-safe
        self.finders: list[PluginFinder] = []
        self.settings: Settings | None = None
        self.playbook_folders: list[str] = []  # these may also hold `collections/`
        self.folders: list[str] = []  # playbooks' and roles' own, which may hold `library/`, `filter_plugins/`...
        self.observer: Callable[[str, str, Collections, PluginRef], None] | None = None
        self.loaders = {kind: PluginLoader(kind, self) for kind in KINDS}

    def finder(self, name: str) -> PluginFinder:
        return next(finder for finder in self.finders if finder.name == name)

    def add_folder(self, folder: str, *, of_playbook: bool = False) -> None:
        with self.lock:
            known = self.playbook_folders if of_playbook else self.folders
            if folder in known:
                return
            if of_playbook:
                self.playbook_folders.append(folder)
            if folder not in self.folders:
                self.folders.append(folder)
            if _holds_plugins(folder):
                for loader in self.loaders.values():
                    loader.forget_lookups()


def _holds_plugins(folder: str) -> bool:
    try:
        return any(name in ("library", "collections") or name.endswith("_plugins") for name in os.listdir(folder))
    except OSError:
        return False


registry = PluginRegistry()
action_loader = registry.loaders["action"]
module_loader = registry.loaders["module"]
connection_loader = registry.loaders["connection"]
become_loader = registry.loaders["become"]
strategy_loader = registry.loaders["strategy"]
filter_loader = registry.loaders["filter"]
test_loader = registry.loaders["test"]
lookup_loader = registry.loaders["lookup"]
inventory_loader = registry.loaders["inventory"]
vars_loader = registry.loaders["vars"]
cache_loader = registry.loaders["cache"]
