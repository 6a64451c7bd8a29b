"""Finds the user's and ansible-core's plugins by looking at files. Only `load` imports anything."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ...core.errors import ParseError, suggest
from ...core.plugin_loader import PluginRef, registry
from ...core.plugin_loader.routing import (
    announce_removal,
    check_requirement,
    follow_redirects,
    platform_action,
    routing,
)
from ...core.plugin_loader.search import (
    BUILTIN,
    LEGACY,
    core_folder,
    find_collection,
    in_full,
    is_full_name,
    split_name,
)
from ...core.runtime import display
from ..become import PLUGINS as BECOME_METHODS
from ..connection import PLUGINS as CONNECTIONS
from . import folders
from .builtin import core_file, core_kind_folder
from .hints import INSTALL_EXTRA, OUT_OF_SCOPE
from .jinja_names import defining_file

_JINJA_KINDS = ("filter", "test")
# These drive Ansible's own executor, so only callboard's versions of them can run.
_OURS_ONLY = ("strategy",)
_NATIVE = {"connection": CONNECTIONS, "become": BECOME_METHODS}  # ours stand in for some collections' plugins
_WINDOWS_COLLECTIONS = ("ansible.windows", "community.windows", "microsoft.ad", "microsoft.iis")


class _Finder:
    name: str

    def __init__(self) -> None:
        self._redirecting: list[tuple[str, str]] = []  # guarded by the registry's lock

    def load(self, ref: PluginRef) -> Any:
        from .adapters import adapt  # the whole bridge to ansible-core, which a run of bundled plugins never needs

        return adapt(ref)

    def _shared_action(self, name: str) -> PluginRef | None:
        """A module's routing entry may name its `action_plugin`, which beats an action of the task's own name."""
        if any(finder._redirecting for finder in registry.finders if isinstance(finder, _Finder)):
            return None
        collection, short = split_name(_final_name("module", name))
        target = routing(collection, "module", short).get("action_plugin")
        if not isinstance(target, str):
            return None
        target = in_full(target, collection)
        if target == name:
            return None
        return self._follow("action", name, target)

    def _platform_action(self, name: str) -> PluginRef | None:
        """Failing all else, a network module goes to its platform's action: `cisco.ios.ios` for `ios_config`."""
        if any(finder._redirecting for finder in registry.finders if isinstance(finder, _Finder)):
            return None
        target = platform_action(_final_name("module", name))
        return self._follow("action", name, target) if target else None

    def _follow(self, kind: str, name: str, target: str) -> PluginRef | None:
        """A redirect may land on a plugin of any finder."""
        if not is_full_name(target):
            raise ParseError(f"The redirect of '{name}' to '{target}' is invalid: it must give a full collection name.")
        if (kind, name) in self._redirecting:
            path = " -> ".join(step for _, step in self._redirecting)
            raise ParseError(f"The name {name} is in a redirect loop: {path} -> {name}.")
        display.verbose(2, f"The {kind} {name} is redirected to {target}.")
        self._redirecting.append((kind, name))
        try:
            for finder in registry.finders:
                if ref := finder.find(kind, target):
                    return ref
            return None
        finally:
            self._redirecting.pop()


class UserFinder(_Finder):
    """`library/`, `*_plugins/`, the configured paths and collections."""

    name = "user"

    def find(self, kind: str, name: str) -> PluginRef | None:
        collection, short = split_name(name)
        if collection == LEGACY:
            return self._find_legacy(kind, short)
        root = find_collection(collection)
        if root is None or name in _NATIVE.get(kind, ()):
            return None
        check_requirement(collection)
        if kind == "action" and collection in _WINDOWS_COLLECTIONS:
            return None  # the module of this name says why it cannot run
        if kind == "action" and (shared := self._shared_action(name)):
            return shared
        route = routing(collection, kind, short)
        _announce(route, kind, name)
        if target := route.get("redirect"):
            return self._follow(kind, name, str(target))
        if kind in _OURS_ONLY:
            return None
        folder, stem = folders.collection_folder(root, kind, short)
        path = folders.plugin_file(folder, kind, stem)
        if kind in _JINJA_KINDS:  # a file's name does not say what it defines
            path = defining_file([folder], kind, stem)
        if path:
            return PluginRef(kind, name, self.name, path, stem)
        return self._platform_action(name) if kind == "action" else None

    def _find_legacy(self, kind: str, short: str) -> PluginRef | None:
        places = list(folders.legacy_folders(kind))
        if not places:
            return None
        find_file = defining_file if kind in _JINJA_KINDS else _named_file
        path = find_file(places, kind, short)
        if path and kind in _OURS_ONLY:
            display.warn(f"The {kind} plugin {path} is written for Ansible's own executor, and is not used.")
            return None
        return PluginRef(kind, f"{LEGACY}.{short}", self.name, path, short) if path else None

    def names(self, kind: str) -> Iterable[str]:
        if kind in _JINJA_KINDS or kind in _OURS_ONLY:
            return ()
        return [_stem(name) for folder in folders.legacy_folders(kind) for name in folders.plugin_files(folder)]

    def advice(self, kind: str, name: str) -> str:
        final = _final_name(kind, name)
        collection, short = split_name(final)
        if short.startswith("win_"):
            return OUT_OF_SCOPE
        if collection == BUILTIN:
            return ""
        if kind in _OURS_ONLY:
            return f"callboard cannot run {kind} plugins that were written for Ansible."
        if root := find_collection(collection):
            known = folders.plugin_files(folders.collection_folder(root, kind, short)[0])
            nearest = suggest(short, map(_stem, known))
            return f"The collection {collection} in {root} has no such {kind}. {nearest}".rstrip()
        moved = f"It is {final}. " if final != name else ""
        return f"{moved}Install its collection with `ansible-galaxy collection install {collection}`."


class CoreFinder(_Finder):
    """ansible-core's modules and plugins, and its table of the names that have moved to collections."""

    name = "ansible-core"

    def find(self, kind: str, name: str) -> PluginRef | None:
        collection, short = split_name(name)
        if collection not in (BUILTIN, LEGACY) or "." in short:
            return None
        if path := core_file(kind, short):
            return PluginRef(kind, f"{BUILTIN}.{short}", self.name, path, short)
        if kind == "action":
            if short == "normal" or core_file("module", short):
                return None  # the table has no entry for such a name, so most runs need not read it
            if shared := self._shared_action(name):
                return shared
        route = routing(BUILTIN, kind, short)
        _announce(route, kind, f"{BUILTIN}.{short}")
        target = route.get("redirect")
        if target and (ref := self._follow(kind, f"{BUILTIN}.{short}", str(target))):
            return ref
        return self._platform_action(name) if kind == "action" else None

    def names(self, kind: str) -> Iterable[str]:
        folder = core_kind_folder(kind)
        if folder is None or kind in _JINJA_KINDS:
            return ()
        return map(_stem, folders.plugin_files(folder))

    def advice(self, kind: str, name: str) -> str:
        return INSTALL_EXTRA if core_folder() is None and kind not in _OURS_ONLY else ""


def _named_file(places: list[str], kind: str, name: str) -> str | None:
    for stem in (name, f"_{name}"):  # an underscore is the old way to mark a plugin as deprecated
        for place in places:
            if path := folders.plugin_file(place, kind, stem):
                return path
    return None


def _announce(route: Mapping[str, Any], kind: str, name: str) -> None:
    what = "module" if kind == "module" else f"{kind} plugin"
    announce_removal(route, split_name(name)[0], f"The '{name}' {what}")


def _final_name(kind: str, name: str) -> str:
    """Where the redirects that can be read here lead."""
    return follow_redirects(kind, in_full(name.removeprefix(f"{LEGACY}."), BUILTIN))[-1]


def _stem(file_name: str) -> str:
    return os.path.splitext(file_name)[0]
