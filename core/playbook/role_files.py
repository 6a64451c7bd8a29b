"""Finding a role's directory, and reading the files in it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

from ..errors import CallboardError, ParseError, suggest
from ..loader import DataLoader
from ..plugin_loader.search import find_collection
from ..runtime import display
from ..source import Origin, origin_of
from ..values.merge import combine
from ..values.names import warn_if_reserved
from . import keywords

_META_KEYS = keywords.ROLE | {"allow_duplicates", "dependencies", "galaxy_info", "argument_specs"}
_ENDINGS = (".yml", ".yaml", ".json")
_IN_COLLECTION = re.compile(r"([^./]*\.[^./]*)\.([^/]*)")
# The last part of an address, such as "web" in "git+https://example.com/roles/web.git,v2".
_NAME_IN_SOURCE = re.compile(r"(?:[^,]*/)?([^,]*?)(?:\.tar\.gz)?(?:\.git)?(?:,.*)?$", re.DOTALL)


class MissingRoleError(CallboardError):
    pass


class RolePlace(NamedTuple):
    name: str
    path: str
    collection: str | None = None


def find_role(
    name: str, collections: tuple[str, ...], directories: list[str], basedir: str, origin: Origin | None
) -> RolePlace:
    """`directories` are those that hold nothing but roles."""
    for place in _possible_places(name, collections, [*directories, basedir]):
        if os.path.isdir(place.path):
            return place
    known = [entry for directory in directories if os.path.isdir(directory) for entry in os.listdir(directory)]
    qualified = _IN_COLLECTION.fullmatch(name)
    wanted = f"collection install {qualified[1]}" if qualified else f"role install {name}"
    hint = suggest(name, known) or f"If it is published, install it with: ansible-galaxy {wanted}"
    raise MissingRoleError(f"The role '{name}' was not found in {':'.join([*directories, basedir])}", origin, hint)


def _possible_places(name: str, collections: tuple[str, ...], directories: list[str]) -> Iterator[RolePlace]:
    """From the first choice to the last."""
    in_collections = [(collection, name) for collection in collections]
    if qualified := _IN_COLLECTION.fullmatch(name):
        in_collections = [(qualified[1], qualified[2])]
    for collection, dotted in in_collections:
        if root := find_collection(collection):
            parts = dotted.split(".")
            yield RolePlace(parts[-1], os.path.join(root, "roles", *parts), collection)
    for directory in directories:
        yield RolePlace(name, _absolute(os.path.join(directory, name)))
    path = _absolute(name)
    yield RolePlace(os.path.basename(path), path)


def _absolute(path: str) -> str:
    return os.path.realpath(os.path.expanduser(os.path.expandvars(path)))


class RoleDirectory:
    """A part is a subdirectory, such as `tasks`. `from_options` may choose another file in it than `main`."""

    def __init__(self, place: RolePlace, loader: DataLoader, from_options: Mapping[str, str]) -> None:
        self.place = place
        self._loader = loader
        self._from_options = from_options

    def chosen(self, part: str) -> str | None:
        return self._from_options.get(f"{part}_from")

    def content(self, part: str) -> Any:
        path = self._entry(part, directory_allowed=False)
        return self._loader.load(path) if path else None

    def variables(self, part: str, merge: bool) -> Mapping[str, Any]:
        path = self._entry(part, directory_allowed=True)
        if path is None:
            return {}
        files = self._loader.vars_files(*os.path.split(path)) if os.path.isdir(path) else [path]
        variables: Mapping[str, Any] = {}
        for file in files:
            data = self._loader.load(file)
            if data is None:
                continue
            if not isinstance(data, dict):
                message = f"A role's {part} file must contain a dictionary of variables: {file}"
                raise ParseError(message, origin_of(data))
            warn_if_reserved(data)
            variables = combine(variables, data, merge) if variables else data
        return variables

    @cached_property
    def meta(self) -> Mapping[str, Any]:
        meta = self.content("meta") or {}
        if not isinstance(meta, dict):
            raise ParseError(f"The 'meta/main.yml' of role {self.place.name} is not a dictionary.", origin_of(meta))
        keywords.check_known(meta, _META_KEYS, "role's meta file")
        return meta

    def dependencies(self) -> list[Any]:
        entries = self.meta.get("dependencies") or []
        if not isinstance(entries, list):
            raise ParseError("A role's 'dependencies' must be a list.", origin_of(entries, self.meta))
        return [_with_name(entry) for entry in entries]

    def argument_specs(self) -> Mapping[str, Any]:
        holder: Any = self.meta
        for ending in _ENDINGS:
            path = os.path.join(self.place.path, "meta", f"argument_specs{ending}")
            if os.path.isfile(path):
                holder = self._loader.load(path)
                break
        match holder:
            case {"argument_specs": dict() as specs}:
                return specs
        return {}

    def _entry(self, part: str, *, directory_allowed: bool) -> str | None:
        chosen = self.chosen(part)
        directory = os.path.join(self.place.path, part)
        stem = os.path.normpath(os.path.join(directory, chosen or "main"))
        if PurePath(directory) not in PurePath(stem).parents:
            raise ParseError(f"{part}_from cannot be {stem}, as it is not inside the expected role path, {directory}.")
        with_endings = [stem + ending for ending in _ENDINGS]
        candidates = [stem, *with_endings] if chosen else [*with_endings, stem]
        for path in candidates:
            if os.path.isfile(path) or (directory_allowed and os.path.isdir(path)):
                return path
        if chosen not in (None, "main"):
            missing = f"The role '{self.place.name}' has no file {part}/{chosen}."
            if os.path.exists(directory):
                raise ParseError(missing, origin_of(chosen))
            display.warn(f"{missing} As in Ansible, that is no error while it has no such directory.")
        return None


def _with_name(entry: Any) -> Any:
    """A dependency may be written as for ansible-galaxy, by its source alone."""
    match entry:
        case {"role": _} | {"name": _}:
            return entry
        case {"src": source, **rest}:
            parameters = {key: value for key, value in rest.items() if key not in ("scm", "version")}
            return {"role": _NAME_IN_SOURCE.sub(r"\1", str(source), count=1), **parameters}
    return entry
