"""Lists of tasks, with their blocks, imports and roles, made into Blocks. Dynamic includes come here when they run."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from ..errors import CallboardError, LimitError, MissingFileError, ParseError, UndefinedError
from ..loader import DataLoader
from ..runtime import display, vault_reads
from ..settings import Settings
from ..source import origin_of
from ..templating import Templar
from ..values.layers import Layer, without_repeats
from . import keywords
from .model import Block, Scope, Task, implicit_meta
from .play import Play
from .role_files import MissingRoleError
from .roles import LoopItem, Role, RoleReader
from .scopes import moved, narrow
from .task_files import along_route, find_tasks_file
from .task_parser import TaskParser

IMPORT_DEPTH_LIMIT = 60
INCLUDE_DEPTH_LIMIT = 500
TASK_LIMIT = 50_000  # in one play as written, or in one dynamic include
_FILE_OPTIONS = ("tasks_from", "vars_from", "defaults_from", "handlers_from")


class Compiler:
    """One for each play. `templar_for` gives the variables that are known with no host."""

    def __init__(
        self, play: Play, settings: Settings, loader: DataLoader, templar_for: Callable[[Play, Scope], Templar]
    ) -> None:
        self.play = play
        self.seen_tags: set[str] = set()
        self.missing: list[CallboardError] = []
        self.parser = TaskParser(settings, self.missing)
        self._settings = settings
        self._loader = loader
        self._templar_for = templar_for
        self._roles = RoleReader(settings, loader, play.basedir)
        self._chains: dict[int, tuple[Role, ...]] = {}  # by RoleScope: the role, after those that brought it
        self._role_tops: dict[int, Scope] = {}  # by RoleScope: the scope that its tasks start from
        self._import_depth = 0
        self._task_count = 0

    def tasks(self, data: Any, scope: Scope, *, handler: bool = False) -> list[Task | Block]:
        if data is None:
            return []
        if not isinstance(data, list):
            raise ParseError("A list of tasks is expected here.", origin_of(data), "Start each task with '- '.")
        return [self._item(entry, data, scope, handler) for entry in data if entry is not None]

    def handler_groups(self, data: Any, scope: Scope) -> list[list[Task]]:
        """A block or an import is a group, and so is each run of plain handlers. See `Handlers.matching`."""
        groups: list[list[Task]] = [[]]
        for item in self.tasks(data, scope, handler=True):
            if isinstance(item, Block):
                groups += [list(item.tasks(rescues=False)), []]
            else:
                groups[-1].append(item)
        return [group for group in groups if group]

    def listed_roles(self, entries: Any, scope: Scope) -> list[Task | Block]:
        if entries is not None and not isinstance(entries, list):
            raise ParseError("'roles' must be a list.", origin_of(entries, self.play.data))
        roles = []
        for entry in entries or []:
            try:
                roles.append(self._roles.read(entry, self._templar_for(self.play, scope), scope.collections))
            except MissingRoleError as error:
                self.missing.append(error)
        for role in roles:
            self.play.add_role(role, public=not self._settings.private_role_vars)
        handlers: list[list[Task]] = []
        blocks: list[Task | Block] = [self._role(role, scope, scope, (), handlers) for role in roles]
        self.play.handlers[:0] = handlers
        return blocks

    def include(
        self, task: Task, args: Mapping[str, Any], loop_variables: Mapping[str, Any], label: str | None
    ) -> tuple[str, Block]:
        """Load what a dynamic include names, given its rendered arguments. Returns what to call it, too."""
        if task.scope.depth >= INCLUDE_DEPTH_LIMIT:
            message = f"Includes are nested more deeply than the limit of {INCLUDE_DEPTH_LIMIT}."
            raise LimitError(message, task.origin, "Does a file or role include itself with no end?")
        self._task_count = 0
        self.missing.clear()
        # As in Ansible, only a looped `include_tasks` leaves the templates under `apply` to the tasks that it brings.
        is_lazy = task.kind == "include_tasks" and loop_variables
        scope = self._inside_include(task, (task.args if is_lazy else args).get("apply", {}), loop_variables)
        if task.kind == "include_role":
            name = str(args["name"])
            own_label = label if "label" in task.own.get("loop_control", {}) else None
            block = self._used_role(task, args, scope, LoopItem(loop_variables, own_label) if loop_variables else None)
        else:
            name = find_tasks_file(str(args["file"]), task, self.play.basedir)
            block = self._tasks_file(name, task, along_route(scope, task, os.path.dirname(str(args["file"]))))
        if self.missing:
            raise all_missing(self.missing)
        return name, block

    def _item(self, data: Any, container: Any, scope: Scope, handler: bool) -> Task | Block:
        if not isinstance(data, dict):
            raise ParseError(f"A task must be a dictionary, not {data!r:.60}.", origin_of(data, container))
        self._task_count += 1
        if self._task_count > TASK_LIMIT:
            raise LimitError(f"This play has more tasks than the limit of {TASK_LIMIT:,}.", origin_of(data))
        if _is_block(data):
            return self._block(data, scope, handler)
        task = self.parser.parse(data, scope, handler=handler)
        if task.kind not in ("action", "meta", "import_tasks"):
            task.scope = self._with_parameters(task.scope, task, {})
        return self._import(task) if task.kind in ("import_tasks", "import_role") else task

    def _block(self, data: Mapping[str, Any], outer: Scope, handler: bool) -> Block:
        keywords.check_known(data, keywords.BLOCK, "Block")
        for section in ("rescue", "always"):
            if data.get(section) and not data.get("block"):
                raise ParseError(f"'{section}' keyword cannot be used without 'block'.", origin_of(data))
        for entry in keywords.as_tuple(data.get("block")):
            if handler and _is_block(entry):
                raise ParseError("Using a block as a handler is not supported.", origin_of(entry))
        scope = narrow(outer, data, "block vars")
        return Block(
            self.tasks(data.get("block"), scope, handler=handler),
            self.tasks(data.get("rescue"), scope, handler=handler),
            self.tasks(data.get("always"), scope, handler=handler),
            kind="block",
        )

    def _import(self, task: Task) -> Block:
        if self._import_depth >= IMPORT_DEPTH_LIMIT:
            message = f"Imports are nested more deeply than the limit of {IMPORT_DEPTH_LIMIT}."
            raise LimitError(message, task.origin, "Does a file or role import itself? Only an include can.")
        try:
            args = self._templar_for(self.play, task.scope).render(task.args)
        except UndefinedError as error:
            hint = "An import cannot use variables from the inventory, facts or tasks. Use an include for those."
            raise ParseError(
                f"Error when evaluating variable in import path: {error.message}", task.origin, hint
            ) from None
        self._import_depth += 1
        try:
            if task.kind == "import_role":
                return self._used_role(task, args, task.scope)
            name = str(args["file"])
            scope = along_route(task.scope, task, os.path.dirname(name))
            return self._tasks_file(find_tasks_file(name, task, self.play.basedir), task, scope)
        except (MissingRoleError, MissingFileError) as error:
            self.missing.append(error)
            return Block([])
        finally:
            self._import_depth -= 1

    def _inside_include(self, task: Task, apply: Mapping[str, Any], loop_variables: Mapping[str, Any]) -> Scope:
        """A dynamic include passes on its variables and `apply`, but none of its other keywords."""
        scope = replace(
            self._with_parameters(task.outer, task, loop_variables),
            collections=task.scope.collections,
            depth=task.outer.depth + 1,
            included_by=task.number,
            vaulted=task.outer.vaulted or (bool(apply) and vault_reads.happened()),
        )
        if self._settings.hash_behaviour == "merge":
            # They also replace the `vars` around them, which would otherwise be merged in.
            scope = replace(scope, variables=task.scope.variables)
        return narrow(scope, apply, "vars under apply")

    def _with_parameters(self, scope: Scope, task: Task, loop_variables: Mapping[str, Any]) -> Scope:
        """Add what an include or import sets above facts, for itself and for what it brings."""
        layers = []
        if task.kind != "import_role":
            layers.append(Layer("include parameters", {**(task.data.get("vars") or {}), **loop_variables}))
        parents = scope.parent_roles
        if task.kind != "include_tasks" and scope.role:
            # As in Ansible, the parameters of the role that asks for another win over what it gives that one.
            role = self._chains[scope.role.id][-1]
            parents = ((role.full_name, role.path), *parents)
            magic = {
                "ansible_parent_role_names": [name for name, _ in parents],
                "ansible_parent_role_paths": [path for _, path in parents],
            }
            layers += [role.parameters, Layer("magic variable", magic)]
        return replace(scope, parameters=without_repeats([*scope.parameters, *layers]), parent_roles=parents)

    def _tasks_file(self, path: str, task: Task, scope: Scope) -> Block:
        data = self._loader.load(path)
        if data is None and task.kind == "import_tasks":
            display.warn(f"The file {path} is empty and had no tasks to import.")
        if data is not None and not isinstance(data, list):
            kind = ParseError if task.kind == "import_tasks" else CallboardError
            raise kind(f"Included task files must contain a list of tasks: {path}", origin_of(data) or task.origin)
        scope = replace(scope, directory=os.path.dirname(os.path.normpath(path)))
        return Block(self.tasks(data, scope, handler=task.handler), kind="reuse")

    def _used_role(self, task: Task, args: Mapping[str, Any], scope: Scope, item: LoopItem | None = None) -> Block:
        def flag(name: str, default: bool) -> bool:
            return bool(keywords.convert(name, args.get(name, default), task.origin))

        templar = self._templar_for(self.play, task.scope)
        files = {option: str(args[option]) for option in _FILE_OPTIONS if args.get(option)}
        entry = {"role": args["name"], "vars": task.data.get("vars")}
        try:
            role = self._roles.read(entry, templar, scope.collections, files=files, item=item)
        except CallboardError as error:
            error.origin = error.origin or task.origin
            raise
        chain = self._chains[scope.role.id] if scope.role else ()
        scope = along_route(scope, task, role.path)
        handlers: list[list[Task]] = []
        duplicates, validate = flag("allow_duplicates", True), flag("rolespec_validate", True)
        block = self._role(role, scope, self._around_handlers(task, scope), chain, handlers, duplicates, validate)
        self.play.handlers += handlers
        private = self._settings.private_role_vars
        public_by_default = task.kind == "import_role" if private is None else not private
        self.play.add_role(role, public=flag("public", public_by_default))
        return Block([block], kind="reuse")

    def _around_handlers(self, task: Task, scope: Scope) -> Scope:
        """As in Ansible, when a role imports another, the blocks and includes around the first miss these handlers."""
        if task.kind != "import_role" or scope.role is None:
            return scope
        top = self._role_tops[scope.role.id]
        if top.depth != scope.depth:
            return scope
        bare = self.play.scope
        for role in self._chains[scope.role.id]:
            bare = narrow(bare, role.keywords)
        return self._with_parameters(moved(scope, top, bare), task, {})

    def _role(
        self,
        role: Role,
        outer: Scope,
        around_handlers: Scope,
        chain: tuple[Role, ...],
        handlers: list[list[Task]],
        allow_duplicates: bool | None = None,
        validate: bool = True,
    ) -> Block:
        self._task_count += 1
        scope = narrow(outer, role.keywords)
        around_handlers = narrow(around_handlers, role.keywords)
        below = replace(scope, dependents_tags=scope.dependents_tags + scope.tags[len(outer.tags) :])
        dependencies = [
            self._role(dependency, below, around_handlers, (*chain, role), handlers) for dependency in role.dependencies
        ]
        if allow_duplicates is None:
            allow_duplicates = role.allow_duplicates
        role_scope = role.scope(chain, allow_duplicates)
        self._chains[role_scope.id] = (*chain, role)
        collections = role.collections or scope.collections
        inside: dict[str, Any] = {"role": role_scope, "directory": None, "collections": collections}
        scope = self._role_tops[role_scope.id] = replace(scope, **inside)
        own = self.tasks(role.tasks, scope)
        if validate and role.argument_specs.get(role.entry_point):
            own.insert(0, _validation_task(role, scope))
        handlers += self.handler_groups(role.handlers, replace(around_handlers, **inside))
        done = implicit_meta("role_complete", Scope(role=role_scope))
        return Block([*dependencies, Block(own, role=role_scope), done])


def _is_block(data: Any) -> bool:
    return isinstance(data, dict) and ("block" in data or "rescue" in data or "always" in data)


def _validation_task(role: Role, scope: Scope) -> Task:
    spec = role.argument_specs[role.entry_point]
    name = f"Validating arguments against arg spec '{role.entry_point}'"
    if summary := spec.get("short_description"):
        name += f" - {summary}"
    arguments = {
        "argument_spec": spec.get("options") or {},
        "provided_arguments": dict(role.parameters.values),
        "validate_args_context": {
            "type": "role",
            "name": role.name,
            "argument_spec_name": role.entry_point,
            "path": role.path,
        },
    }
    scope = narrow(scope, {"tags": ["always"]})
    return Task("ansible.builtin.validate_argument_spec", arguments, scope, name=name, origin=origin_of(spec))


def all_missing(errors: list[CallboardError]) -> CallboardError:
    """One error that lists them all, with the exit code that the first would have had."""
    reports = list(dict.fromkeys(error.report() for error in errors))
    if len(reports) == 1:
        return errors[0]
    return type(errors[0])(f"{len(reports)} things that the playbook needs are missing.\n\n" + "\n\n".join(reports))
