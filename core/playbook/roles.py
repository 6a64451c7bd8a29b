"""A role, with the parameters and keywords of one use."""

from __future__ import annotations

import os
from collections.abc import Hashable, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..errors import LimitError, ParseError
from ..loader import DataLoader
from ..plugin_loader import registry
from ..settings import Settings
from ..source import origin_of
from ..templating import Templar
from ..values.identity import identity_of
from ..values.layers import Layer, without_repeats
from . import keywords
from .model import RoleScope
from .role_files import RoleDirectory, find_role
from .role_runs import RoleRuns
from .scopes import read_collections

DEPENDENCY_DEPTH_LIMIT = 50
_PASSED_TO_TASKS = keywords.ROLE - {"role", "name"}


class Role(Struct, eq=False):
    key: int  # equal for uses that count as the same run of the role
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

    def all_dependencies(self) -> list[Role]:
        """Direct and indirect ones, in the order in which they run."""
        return list(dict.fromkeys(role for direct in self.dependencies for role in direct.with_dependencies()))

    def with_dependencies(self) -> list[Role]:
        return [*self.all_dependencies(), self]

    def inherited_defaults(self) -> tuple[Layer, ...]:
        """A dependency that comes twice counts at its last place here, but at its first for `vars`."""
        layers = [layer for role in self.dependencies for layer in (*role.inherited_defaults(), role.defaults)]
        return without_repeats(layers)

    def scope(self, chain: tuple[Role, ...], allow_duplicates: bool) -> RoleScope:
        """`chain` is the roles that brought this one, outermost first."""
        below = self.all_dependencies()
        defaults = [*self.inherited_defaults(), *(role.defaults for role in (*chain, self))]
        variables = []
        for role in chain:
            variables += [role.given_variables, role.variables]
        variables += [role.variables for role in below]
        variables += [self.variables, self.given_variables]
        parameters = [role.parameters for role in (*chain, self)]
        magic = {
            "role_name": self.name,
            "role_path": self.path,
            "role_uuid": f"role-{self.key}",
            "ansible_role_name": self.full_name,
            "ansible_collection_name": self.collection,
        }
        return RoleScope(
            key=self.key,
            name=self.name,
            full_name=self.full_name,
            paths=tuple(role.path for role in (self, *reversed(chain))),
            defaults=without_repeats(defaults),
            variables=without_repeats(variables),
            parameters=without_repeats(parameters),
            magic=Layer("magic variable", magic),
            allow_duplicates=allow_duplicates,
        )


class LoopItem(Struct, frozen=True):
    """One item of a looped `include_role`. Its variables count as given to the role."""

    variables: Mapping[str, Any]
    label: str | None  # from `loop_control`


class RoleReader:
    """One for each play. Equal uses of a role give the same Role."""

    def __init__(self, settings: Settings, loader: DataLoader, basedir: str) -> None:
        self._settings = settings
        self._loader = loader
        self._basedir = basedir
        self._known: dict[Hashable, Role] = {}
        self._runs = RoleRuns(loader.vault)

    def read(
        self,
        entry: Any,
        templar: Templar,
        collections: tuple[str, ...],
        *,
        files: Mapping[str, str] | None = None,
        item: LoopItem | None = None,
        needed_by: tuple[str, ...] = (),
    ) -> Role:
        """`files` has the `*_from` options of an include or import, and is None for a listed role."""
        use = _read_use(entry)
        if item:
            use = replace(use, variables={**use.variables, **item.variables})
        directories = [os.path.join(self._basedir, "roles"), *self._settings.roles_path]
        if needed_by:
            directories.append(os.path.dirname(needed_by[-1]))
        name = str(templar.render(use.name))
        place = find_role(name, collections, directories, self._basedir, origin_of(use.name))
        if place.path in needed_by or len(needed_by) > DEPENDENCY_DEPTH_LIMIT:
            message = f"The role '{name}' depends on itself, or passes the limit of {DEPENDENCY_DEPTH_LIMIT} levels."
            raise LimitError(message, origin_of(use.name), "Look for a recursion loop in the roles' meta files.")

        # Uses that differ in other keywords alone, such as `become`, count as one run of the role.
        kind = identity_of([place, files, use.when, use.tags, set(use.parameters), set(use.variables)])
        values = [use.parameters, use.variables, item and item.label]
        identity = kind, identity_of([values, use.keywords], ordered=True)
        if identity not in self._known:
            key = self._runs.number(kind, values)
            directory = RoleDirectory(place, self._loader, files or {})
            role = self._load(key, use, directory, templar)
            for dependency in directory.dependencies():
                searched = role.collections or collections
                role.dependencies.append(self.read(dependency, templar, searched, needed_by=(*needed_by, place.path)))
            self._known[identity] = role
        return self._known[identity]

    def _load(self, key: int, use: _Use, directory: RoleDirectory, templar: Templar) -> Role:
        name, path, collection = directory.place
        collections = read_collections(directory.meta.get("collections"))
        if collection:
            collections = (collection, *collections)
        else:
            registry.add_folder(path)
        merge = self._settings.hash_behaviour == "merge"
        return Role(
            key=key,
            name=name,
            path=path,
            collection=collection,
            keywords=use.keywords,
            parameters=Layer(f"parameters of role {name}", use.parameters),
            given_variables=Layer(f"vars given to role {name}", use.variables),
            defaults=Layer(f"defaults of role {name}", directory.variables("defaults", merge), is_merged=merge),
            variables=Layer(f"vars of role {name}", directory.variables("vars", merge), is_merged=merge),
            collections=collections,
            allow_duplicates=bool(keywords.setting(directory.meta, "allow_duplicates", templar)),
            dependencies=[],
            tasks=directory.content("tasks"),
            handlers=directory.content("handlers"),
            entry_point=directory.chosen("tasks") or "main",
            argument_specs=directory.argument_specs(),
        )


class _Use(Struct, frozen=True):
    """An entry of `roles` or `dependencies`, taken apart."""

    name: Any  # it may be a template
    parameters: Mapping[str, Any] = {}
    keywords: Mapping[str, Any] = {}
    variables: Mapping[str, Any] = {}
    when: tuple[Any, ...] = ()
    tags: tuple[Any, ...] = ()


def _read_use(entry: Any) -> _Use:
    match entry:
        case str() | int():
            return _Use(entry)
        case {"role": str(name)} | {"name": str(name)} if name:
            return _Use(
                name,
                parameters={key: value for key, value in entry.items() if key not in keywords.ROLE},
                keywords={key: value for key, value in entry.items() if key in _PASSED_TO_TASKS},
                variables=keywords.read_variables(entry.get("vars"), entry),
                when=keywords.as_tuple(entry.get("when")),
                tags=keywords.read_tags(entry.get("tags"), entry),
            )
    raise ParseError("A role must be a name, or a dictionary with the key 'role' or 'name'.", origin_of(entry))
