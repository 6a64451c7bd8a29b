"""Finds the user's and ansible-core's plugins by looking at files. Only `load` imports anything."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ...core.errors import CallboardError, ParseError, suggest
from ...core.plugin_loader import PluginRef, registry
from ...core.plugin_loader.routing import check_requirement, describe_notice, routing
from ...core.plugin_loader.search import BUILTIN, core_folder, find_collection, split_name
from ...core.runtime import display
from . import folders

INSTALL_EXTRA = "Install ansible-core beside callboard with `pip install 'callboard[ansible]'`."
OUT_OF_SCOPE = "Windows hosts and network devices are out of scope for callboard."

_LEGACY = "ansible.legacy"
_JINJA_KINDS = ("filter", "test")
# These drive Ansible's own executor and transport, so only callboard's versions of them can run.
_OURS_ONLY = ("connection", "become", "strategy")
_WINDOWS_COLLECTIONS = ("ansible.windows", "community.windows", "microsoft.ad", "microsoft.iis")
_CORE_KINDS = ("module", "filter", "test", "lookup", "inventory")


class _Finder:
    name: str

    def __init__(self) -> None:
        self._redirecting: list[tuple[str, str]] = []  # guarded by the registry's lock

    def load(self, ref: PluginRef) -> Any:
        if ref.kind == "module":
            from .modules import AnsibleModule

            return AnsibleModule(ref.name, ref.path)
        from .adapters import adapt

        return adapt(ref)

    def _shared_action(self, name: str) -> PluginRef | None:
        """A module's routing entry may name its `action_plugin`, which beats an action of the task's own name."""
        if any(finder._redirecting for finder in registry.finders if isinstance(finder, _Finder)):
            return None
        collection, short = split_name(_final_name("module", name))
        target = routing(collection, "module", short).get("action_plugin")
        if not isinstance(target, str):
            return None
        target = target if target.count(".") >= 2 else f"{collection}.{target}"
        return None if target == name else self._follow("action", name, target)

    def _follow(self, kind: str, name: str, target: str) -> PluginRef | None:
        """A redirect may land on a plugin of any finder."""
        if target.count(".") < 2:
            raise ParseError(f"The redirect of '{name}' to '{target}' is invalid: it must give a full collection name.")
        if (kind, name) in self._redirecting:
            path = " -> ".join(step for _, step in self._redirecting)
            raise ParseError(f"plugin redirect loop resolving {name} ({path} -> {name})")
        display.verbose(2, f"redirecting (type: {'modules' if kind == 'module' else kind}) {name} to {target}")
        self._redirecting.append((kind, name))
        try:
            return next(filter(None, (finder.find(kind, target) for finder in registry.finders)), None)
        finally:
            self._redirecting.pop()


class UserFinder(_Finder):
    """`library/`, `*_plugins/`, the configured paths and collections."""

    name = "user"

    def find(self, kind: str, name: str) -> PluginRef | None:
        collection, short = split_name(name)
        if collection == _LEGACY:
            return self._find_legacy(kind, short)
        root = find_collection(collection)
        if root is None:
            return None
        check_requirement(collection)
        if kind == "action" and (collection in _WINDOWS_COLLECTIONS or folders.drives_network_devices(root)):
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
        path = _defining_file([folder], kind, stem) if kind in _JINJA_KINDS else folders.plugin_file(folder, kind, stem)
        return PluginRef(kind, name, self.name, path, stem) if path else None

    def _find_legacy(self, kind: str, short: str) -> PluginRef | None:
        places = list(folders.legacy_folders(kind))
        if not places:
            return None
        if kind in _JINJA_KINDS:
            path = _defining_file(places, kind, short)
        else:
            stems = (short, f"_{short}")  # an underscore is the old way to mark a plugin as deprecated
            path = next(
                (found for s in stems for place in places if (found := folders.plugin_file(place, kind, s))), None
            )
        if path and kind in _OURS_ONLY:
            display.warn(f"The {kind} plugin {path} is written for Ansible's own executor, and is not used.")
            return None
        return PluginRef(kind, f"{_LEGACY}.{short}", self.name, path, short) if path else None

    def names(self, kind: str) -> Iterable[str]:
        if kind in _JINJA_KINDS or kind in _OURS_ONLY:
            return ()
        return [_stem(name) for folder in folders.legacy_folders(kind) for name in folders.plugin_files(folder)]

    def advice(self, kind: str, name: str) -> str:
        final = _final_name(kind, name)
        collection, short = split_name(final)
        if short.startswith("win_"):
            return OUT_OF_SCOPE
        if kind in _OURS_ONLY:
            return (
                f"callboard cannot run {kind} plugins that were written for Ansible." if collection != BUILTIN else ""
            )
        if collection == BUILTIN:
            return ""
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
        if collection not in (BUILTIN, _LEGACY) or "." in short:
            return None
        if path := core_file(kind, short):
            return PluginRef(kind, f"{BUILTIN}.{short}", self.name, path, short)
        if kind == "action" and not core_file("module", short) and (shared := self._shared_action(name)):
            return shared
        route = routing(BUILTIN, kind, short)
        _announce(route, kind, f"{BUILTIN}.{short}")
        target = route.get("redirect")
        return self._follow(kind, f"{BUILTIN}.{short}", str(target)) if target else None

    def names(self, kind: str) -> Iterable[str]:
        folder = _core_kind_folder(kind)
        return map(_stem, folders.plugin_files(folder)) if folder and kind not in _JINJA_KINDS else ()

    def advice(self, kind: str, name: str) -> str:
        return INSTALL_EXTRA if core_folder() is None and kind not in _OURS_ONLY else ""


def core_file(kind: str, short: str) -> str | None:
    if (folder := _core_kind_folder(kind)) is None:
        return None
    if kind not in _JINJA_KINDS:
        return path if os.path.isfile(path := os.path.join(folder, f"{short}.py")) and short != "__init__" else None
    # Each of ansible-core's own filters and tests has a page of documentation; those that come with Jinja have none.
    return _defining_file([folder], kind, short) if os.path.isfile(os.path.join(folder, f"{short}.yml")) else None


def _core_kind_folder(kind: str) -> str | None:
    if (core := core_folder()) is None or kind not in _CORE_KINDS:
        return None
    return os.path.join(core, "modules") if kind == "module" else os.path.join(core, "plugins", kind)


def _defining_file(places: list[str], kind: str, name: str) -> str | None:
    from .jinja_names import defining_file

    return defining_file(places, kind, name)


def _announce(route: Mapping[str, Any], kind: str, name: str) -> None:
    """Raise for a plugin that was removed, and warn about one that will be."""
    what = "module" if kind == "module" else f"{kind} plugin"
    collection = split_name(name)[0]
    if "tombstone" in route:
        notice = describe_notice(route["tombstone"], collection, removed=True)
        raise CallboardError(f"The '{name}' {what} has been removed. {notice}")
    if "deprecation" in route:
        display.deprecated(f"{name} has been deprecated. {describe_notice(route['deprecation'], collection)}")


def _final_name(kind: str, name: str) -> str:
    """Where the redirects that can be read here lead."""
    name = name.removeprefix(f"{_LEGACY}.")
    if name.count(".") < 2:
        name = f"{BUILTIN}.{name}"
    seen = {name}
    while (target := str(routing(split_name(name)[0], kind, split_name(name)[1]).get("redirect", name))) not in seen:
        seen.add(name := target)
    return name


def _stem(file_name: str) -> str:
    return os.path.splitext(file_name)[0]
