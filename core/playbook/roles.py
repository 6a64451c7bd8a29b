"""Finding a role and reading its files."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from ..errors import CallboardError, LimitError, ParseError, suggest
from ..loader import DataLoader
from ..plugin_loader import registry
from ..plugin_loader.search import find_collection
from ..runtime import display
from ..settings import Settings
from ..settings.unhonoured import callbacks_in
from ..source import origin_of
from ..templating import Templar
from ..values.layers import Layer, without_repeats
from ..values.merge import combine
from ..values.names import warn_if_reserved
from . import keywords
from .model import RoleScope
from .scopes import read_collections

DEPENDENCY_DEPTH_LIMIT = 50
_META_KEYS = keywords.ROLE | {"allow_duplicates", "dependencies", "galaxy_info", "argument_specs"}
_ENDINGS = (".yml", ".yaml", ".json")


class MissingRoleError(CallboardError):
    pass


class Role(Struct, eq=False):
    """A role's files, with the parameters and keywords of one use."""

    key: int
    name: str
    path: str
    collection: str | None
    keywords: Mapping[str, Any]
    parameters: Layer
    given_variables: Layer
    defaults: Layer
    variables: Layer
    collections: tuple[str, ...]
    allow_duplicates: bool
    dependencies: list[Role]
    tasks: Any
    handlers: Any
    entry_point: str
    argument_specs: Mapping[str, Any]

    @property
    def full_name(self) -> str:
        return f"{self.collection}.{self.name}" if self.collection else self.name

    def with_dependencies(self) -> list[Role]:
        """All that it depends on, in the order in which they run, then itself."""
        return [*dict.fromkeys(role for direct in self.dependencies for role in direct.with_dependencies()), self]

    def scope(self, chain: tuple[Role, ...], allow_duplicates: bool) -> RoleScope:
        """`chain` is the roles that brought this one, outermost first."""
        below = self.with_dependencies()[:-1]
        defaults = [role.defaults for role in (*below, *chain, self)]
        variables = [layer for role in chain for layer in (role.given_variables, role.variables)]
        variables += [*(role.variables for role in below), self.variables, self.given_variables]
        magic = {
            "role_name": self.name,
            "role_path": self.path,
            "role_uuid": f"role-{self.key}",
            "ansible_role_name": self.full_name,
            "ansible_collection_name": self.collection,
        }
        return RoleScope(
            self.key,
            self.name,
            self.full_name,
            tuple(role.path for role in (self, *reversed(chain))),
            without_repeats(defaults),
            without_repeats(variables),
            without_repeats([*(role.parameters for role in (*chain, self)), Layer("magic variable", magic)]),
            allow_duplicates,
        )


class RoleReader:
    """One for each play. Equal uses of a role give the same Role."""

    def __init__(self, settings: Settings, loader: DataLoader, basedir: str) -> None:
        self._settings = settings
        self._loader = loader
        self._basedir = basedir
        self._known: dict[str, Role] = {}

    def read(
        self,
        entry: Any,
        templar: Templar,
        collections: tuple[str, ...],
        *,
        files: Mapping[str, str] | None = None,
        needed_by: tuple[str, ...] = (),
    ) -> Role:
        """`files` has the `*_from` options of an include or import, and is None for a listed role."""
        written, entry = _name_and_entry(entry)
        name, path, collection = self._locate(str(templar.render(written)), written, collections, needed_by)
        if path in needed_by or len(needed_by) > DEPENDENCY_DEPTH_LIMIT:
            raise LimitError(
                f"The role '{name}' depends on itself, or passes the limit of {DEPENDENCY_DEPTH_LIMIT} levels.",
                origin_of(written),
                "A recursion loop was detected with the roles specified.",
            )
        parameters = {key: value for key, value in entry.items() if key not in keywords.ROLE}
        own = {key: value for key, value in entry.items() if key in keywords.ROLE}
        given = keywords.read_variables(entry.get("vars"), entry)
        sameness = [name, path, _sorted(parameters), own.get("when"), own.get("tags"), _sorted(given), files]
        identity = repr([*sameness, _sorted({k: v for k, v in own.items() if k not in ("role", "name")})])
        if role := self._known.get(identity):
            return role
        key = hash(repr(sameness))
        if collection is None:
            registry.add_folder(path)
            for warning in callbacks_in(os.path.join(path, "callback_plugins")):
                display.warn(warning)
        files = files or {}
        meta = self._meta(name, path)
        own_collections = (*filter(None, [collection]), *read_collections(meta.get("collections")))
        role = self._known[identity] = Role(
            key=key,
            name=name,
            path=path,
            collection=collection,
            keywords=own,
            parameters=Layer(f"parameters of role {name}", parameters),
            given_variables=Layer(f"vars given to role {name}", given),
            defaults=Layer(f"defaults of role {name}", self._variables(path, "defaults", files.get("defaults_from"))),
            variables=Layer(f"vars of role {name}", self._variables(path, "vars", files.get("vars_from"))),
            collections=own_collections,
            allow_duplicates=bool(keywords.setting(meta, "allow_duplicates", templar)),
            dependencies=[],
            tasks=self._content(path, "tasks", files.get("tasks_from")),
            handlers=self._content(path, "handlers", files.get("handlers_from")),
            entry_point=files.get("tasks_from", "main"),
            argument_specs=self._argument_specs(path, meta),
        )
        try:
            role.dependencies = [
                self.read(dependency, templar, own_collections or collections, needed_by=(*needed_by, path))
                for dependency in _dependencies(meta)
            ]
        except CallboardError:
            del self._known[identity]
            raise
        return role

    def _locate(
        self, name: str, written: Any, collections: tuple[str, ...], needed_by: tuple[str, ...]
    ) -> tuple[str, str, str | None]:
        qualified = name.count(".") >= 2 and "/" not in name
        for candidate in [name] if qualified else [f"{collection}.{name}" for collection in collections]:
            namespace, collection, short = [*candidate.split(".", 2), ""][:3]
            folder = find_collection(f"{namespace}.{collection}")
            if folder and os.path.isdir(path := os.path.join(folder, "roles", *short.split("."))):
                return short.rpartition(".")[2], path, f"{namespace}.{collection}"
        beside = [os.path.dirname(needed_by[-1])] if needed_by else []
        folders = [os.path.join(self._basedir, "roles"), *self._settings.roles_path, *beside, self._basedir]
        for folder in folders:
            if os.path.isdir(path := _absolute(os.path.join(folder, name))):
                return (os.path.basename(path) if os.path.isabs(name) else name), path, None
        if os.path.isdir(path := _absolute(name)):
            return os.path.basename(path), path, None
        known = [entry for folder in folders[:-1] if os.path.isdir(folder) for entry in os.listdir(folder)]
        if qualified:
            install = f"ansible-galaxy collection install {name.rsplit('.', name.count('.') - 1)[0]}"
        else:
            install = f"ansible-galaxy role install {name}"
        hint = suggest(name, known) or f"If it is published, install it with: {install}"
        raise MissingRoleError(f"The role '{name}' was not found in {':'.join(folders)}", origin_of(written), hint)

    def _files(self, path: str, part: str, chosen: str | None, *, allow_folder: bool) -> list[str]:
        folder = os.path.join(path, part)
        base = os.path.normpath(os.path.join(folder, chosen or "main"))
        if not base.startswith(folder + os.sep):
            raise ParseError(
                f"Failed loading '{base}' for a role, as it is not inside the expected role path '{folder}'."
            )
        for ending in ("", *_ENDINGS) if chosen else (*_ENDINGS, ""):
            if os.path.isfile(base + ending):
                return [base + ending]
            if allow_folder and os.path.isdir(base + ending):
                return self._loader.vars_files(os.path.dirname(base), os.path.basename(base + ending))
        if chosen and chosen != "main":
            raise ParseError(f"Could not find specified file in role: {part}/{chosen}", origin_of(chosen))
        return []

    def _content(self, path: str, part: str, chosen: str | None) -> Any:
        files = self._files(path, part, chosen, allow_folder=False)
        return self._loader.load(files[0]) if files else None

    def _variables(self, path: str, part: str, chosen: str | None) -> Mapping[str, Any]:
        merged: Mapping[str, Any] = {}
        for file in self._files(path, part, chosen, allow_folder=True):
            data = self._loader.load(file)
            if data is not None and not isinstance(data, dict):
                raise ParseError(
                    f"A role's {part} file must contain a dictionary of variables: {file}", origin_of(data)
                )
            warn_if_reserved(data or {})
            merged = combine(merged, data or {}, self._settings.hash_behaviour == "merge") if merged else data or {}
        return merged

    def _meta(self, name: str, path: str) -> Mapping[str, Any]:
        meta = self._content(path, "meta", None) or {}
        if not isinstance(meta, dict):
            raise ParseError(f"The 'meta/main.yml' of role {name} is not a dictionary.", origin_of(meta))
        keywords.check_known(meta, _META_KEYS, "role's meta file")
        return meta

    def _argument_specs(self, path: str, meta: Mapping[str, Any]) -> Mapping[str, Any]:
        for ending in _ENDINGS:
            if os.path.isfile(file := os.path.join(path, "meta", f"argument_specs{ending}")):
                meta = self._loader.load(file)
                break
        specs = meta.get("argument_specs") if isinstance(meta, dict) else None
        return specs if isinstance(specs, dict) else {}


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(os.path.expandvars(path)))


def _sorted(mapping: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
    return sorted(mapping.items(), key=lambda item: str(item[0]))


def _name_and_entry(entry: Any) -> tuple[Any, Mapping[str, Any]]:
    if isinstance(entry, str | int):
        return entry, {}
    name = entry.get("role", entry.get("name")) if isinstance(entry, dict) else None
    if not name or not isinstance(name, str):
        raise ParseError("A role must be a name, or a dictionary with the key 'role' or 'name'.", origin_of(entry))
    return name, entry


def _dependencies(meta: Mapping[str, Any]) -> list[Any]:
    entries = meta.get("dependencies") or []
    if not isinstance(entries, list):
        raise ParseError("Expected role dependencies to be a list.", origin_of(entries, meta))
    return [_from_requirement(entry) for entry in entries]


def _from_requirement(entry: Any) -> Any:
    """A dependency may be written as for ansible-galaxy, by its source alone."""
    if not isinstance(entry, dict) or "role" in entry or "name" in entry or "src" not in entry:
        return entry
    name = str(entry["src"]).split(",")[0].rpartition("/")[2].removesuffix(".git").removesuffix(".tar.gz")
    return {"role": name} | {key: value for key, value in entry.items() if key not in ("src", "scm", "version")}
