"""Gathers the module_utils files that a Python module needs on its host."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

from ...core.errors import CallboardError
from ...core.plugin_loader.routing import announce_removal, routing
from ...core.plugin_loader.search import BUILTIN, core_folder, core_version, find_collection, is_full_name, split_name
from ...core.source import Origin
from .folders import read_file
from .imports import SourceFile, dependencies

CORE_UTILS = "ansible.module_utils"
_SIX = f"{CORE_UTILS}.six"  # it makes up its submodules as it runs
# So that a module can still import what only an ansible-core on the host has.
_OPEN_PACKAGE = "import pkgutil\n__path__ = pkgutil.extend_path(__path__, __name__)\n"


class Closure:
    """A set of files that holds everything which any of them imports from module_utils."""

    def __init__(self, user_folders: Sequence[str]) -> None:
        self.files = {
            "ansible": _made_up("ansible", f"{_OPEN_PACKAGE}__version__ = {core_version()!r}\n"),
            CORE_UTILS: _made_up(CORE_UTILS, _OPEN_PACKAGE),
        }
        self.standard_library = {"pkgutil"}  # what the files import from it as they load
        self.hides_core_file = False
        self._user_folders = user_folders
        self._found: dict[str, SourceFile | None] = {}

    def copy(self) -> Closure:
        other = Closure(self._user_folders)
        other.files = dict(self.files)
        other.standard_library = set(self.standard_library)
        other.hides_core_file = self.hides_core_file
        other._found = dict(self._found)
        return other

    def add_name(self, name: str) -> None:
        if file := self._find(name):
            self.add(file)

    def add(self, first: SourceFile) -> None:
        pending = [first]
        while pending:
            file = pending.pop()
            if file.name not in self.files:
                self.files[file.name] = file
                pending.extend(self._needed_by(file))

    def add_resources(self) -> dict[str, bytes]:
        """The files of any kind that modules ask for with `EmbedManager.embed`, by their place in the archive."""
        resources: dict[str, bytes] = {}
        if f"{CORE_UTILS}.embed" not in self.files:
            return resources
        for file in list(self.files.values()):
            for written, name in dependencies(file).embedded:
                package = file.absolute(written)
                if directory := _installed_path(package):
                    self.add(self._package(package))
                    resources[f"{package.replace('.', '/')}/{name}"] = read_file(os.path.join(directory, name))
        return resources

    def _needed_by(self, file: SourceFile) -> list[SourceFile]:
        needed = []
        if "." in file.name:
            needed.append(self._package(file.name.rpartition(".")[0]))
        imports = dependencies(file)
        for name in map(file.absolute, imports.required):
            if provider := self._provider(name):
                needed.append(provider)
            elif _owner(name):
                raise _not_found(name, file)
            elif name.partition(".")[0] in sys.stdlib_module_names:
                self.standard_library.add(name)
        for name in map(file.absolute, imports.optional):
            if provider := self._provider(name):
                needed.append(provider)
        return needed

    def _provider(self, name: str) -> SourceFile | None:
        """The file that is this name, or else the one that defines it."""
        if name.startswith(f"{_SIX}."):
            return self._find(_SIX)
        return self._find(name) or self._find(name.rpartition(".")[0])

    def _package(self, name: str) -> SourceFile:
        return self.files.get(name) or self._find(name) or _made_up(name, "")

    def _find(self, name: str) -> SourceFile | None:
        if name not in self._found:
            self._found[name] = self._search(name)
        return self._found[name]

    def _search(self, name: str) -> SourceFile | None:
        collection = _owner(name)
        if collection is None:
            return None
        inner = name.partition(".module_utils.")[2]
        installed = _read_source(name, _installed_path(name))
        if collection != BUILTIN:
            return _routed(collection, inner, name) or installed
        for folder in self._user_folders:
            if own := _read_source(name, os.path.join(folder, *inner.split("."))):
                self.hides_core_file |= installed is not None
                return own
        return installed or _routed(BUILTIN, inner, name)


def _owner(name: str) -> str | None:
    """The collection in whose module_utils this name lies."""
    match name.split("."):
        case ["ansible", "module_utils", _, *_]:
            return BUILTIN
        case ["ansible_collections", namespace, collection, "plugins", "module_utils", _, *_]:
            return f"{namespace}.{collection}"
    return None


def _installed_path(name: str) -> str | None:
    """Where a package of ansible-core or of a collection would be. For a module, add ".py"."""
    match name.split("."):
        case ["ansible", *inner]:
            root = core_folder()
        case ["ansible_collections", namespace, collection, *inner]:
            root = find_collection(f"{namespace}.{collection}")
        case _:
            return None
    return os.path.join(root, *inner) if root else None


def _read_source(name: str, stem: str | None) -> SourceFile | None:
    if stem is None:
        return None
    for path in (f"{stem}/__init__.py", f"{stem}.py"):
        if os.path.isfile(path):
            return SourceFile(name, read_file(path), path, is_package=path != f"{stem}.py")
    return None


def _made_up(name: str, text: str) -> SourceFile:
    return SourceFile(name, text.encode(), is_package=True)


def _routed(collection: str, inner: str, name: str) -> SourceFile | None:
    """A file that stands for the target of this name's redirect, if it has one."""
    route = routing(collection, "module_utils", inner)
    announce_removal(route, collection, f"The module_utils file {name}")
    target = str(route.get("redirect", ""))
    if not is_full_name(target):
        return None
    if not target.startswith("ansible_collections."):
        target_collection, target_inner = split_name(target)
        target = f"ansible_collections.{target_collection}.plugins.module_utils.{target_inner}"
    return _made_up(name, f"import sys, {target} as target\nsys.modules[__name__] = target\n")


def _not_found(name: str, importer: SourceFile) -> CallboardError:
    collection = _owner(name)
    hint = ""
    if collection and collection != BUILTIN and not find_collection(collection):
        hint = f"Install its collection with `ansible-galaxy collection install {collection}`."
    origin = Origin(importer.path) if importer.path else None
    return CallboardError(f"{importer.name} imports {name}, which is not in any module_utils.", origin, hint)
