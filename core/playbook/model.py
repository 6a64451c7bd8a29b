"""A playbook once read. Inheritance is worked out here, so that a task needs no link to its parents."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, Literal

from msgspec import Struct

from ..events import WITHHELD, TaskInfo
from ..runtime import vault_reads
from ..runtime.sharing import Shared
from ..source import Origin
from ..templating import Templar
from ..values.layers import Layer
from ..values.plain_data import to_plain
from . import keywords

TaskKind = Literal["action", "meta", "include_tasks", "include_role", "import_tasks", "import_role"]
# A list of tasks or roles, the `block` keyword, or all that one import or include brings.
BlockKind = Literal["list", "block", "reuse"]


class RoleScope(Shared):
    """One use of a role, as its tasks see it. Layers run from the lowest precedence to the highest."""

    def __init__(
        self,
        key: int,
        name: str,
        full_name: str,
        paths: tuple[str, ...],
        defaults: tuple[Layer, ...],
        variables: tuple[Layer, ...],
        parameters: tuple[Layer, ...],
        magic: Layer,
        allow_duplicates: bool,
    ) -> None:
        super().__init__()
        self.key = key  # equal for uses that count as the same run of the role
        self.name = name
        self.full_name = full_name
        self.paths = paths  # its own directory, then those of the roles that brought it
        self.defaults = defaults
        self.variables = variables
        self.parameters = parameters
        self.magic = magic
        self.allow_duplicates = allow_duplicates


class Step(Struct, frozen=True):
    """An include or import. `directory` is a role's own, or the one in a file's name as the task gave it."""

    kind: TaskKind
    directory: str


class Scope(Struct, frozen=True):
    """What a task has from the play, roles, imports and blocks around it."""

    keywords: Mapping[str, tuple[Any, ...]] = {}  # nearest first: an omitted value falls back to the next
    when: tuple[Any, ...] = ()
    tags: tuple[Any, ...] = ()
    dependents_tags: tuple[Any, ...] = ()  # those of `tags` that come from roles which depend on this one
    environment: tuple[Any, ...] = ()
    module_defaults: Mapping[str, Any] = {}  # by full name, or "group/NAME"
    collections: tuple[str, ...] = ()
    variables: tuple[Layer, ...] = ()
    parameters: tuple[Layer, ...] = ()  # of dynamic includes, and of the roles that include or import a role
    parent_roles: tuple[tuple[str, str], ...] = ()  # those roles' names and paths, nearest first
    role: RoleScope | None = None
    directory: str | None = None  # of the included file that it stands in
    route: tuple[Step, ...] = ()  # the includes and imports that lead to it, nearest first
    depth: int = 0
    included_by: int | None = None
    vaulted: bool = False  # an include's `apply` may have rendered a vault value into it


class Task(Shared):
    parent_only = ("data", "outer")

    def __init__(
        self,
        action: str,
        args: dict[str, Any],
        scope: Scope,
        *,
        kind: TaskKind = "action",
        name: str = "",
        origin: Origin | None = None,
        implicit: bool = False,
    ) -> None:
        super().__init__()
        self.number = self.id  # its id in events, which an edited copy keeps
        self.action = action
        self.args = args
        self.scope = scope
        self.kind = kind
        self.name = name
        self.origin = origin
        self.implicit = implicit  # added by us, not written by the user
        self.extra_args: Any = None  # the `args` keyword, when it is a template
        self.own: dict[str, Any] = {}  # the keywords that are never inherited
        self.loop_lookup: str | None = None
        self.handler = False
        self.listen: tuple[str, ...] = ()
        self.data: Mapping[str, Any] = {}
        self.outer = scope  # the scope without this task's own keywords

    def keyword(self, name: str, templar: Templar, default: Any = None) -> Any:
        candidates = self.scope.keywords.get(name)
        return keywords.resolve(name, candidates, templar, default) if candidates else default

    def with_arguments(self, args: dict[str, Any]) -> Task:
        edited = Task(self.action, args, self.scope)
        vars(edited).update(vars(self), id=edited.id, args=args)
        return edited

    def title(self, rendered_name: str | None = None) -> str:
        name = self.name if rendered_name is None else rendered_name
        if self.kind == "include_role" and not name:
            return f"{self.action} : {self.args.get('name', self.args.get('role'))}"
        role = self.scope.role
        if role is None or self.kind == "include_role":
            return str(name or self.action)
        return f"{role.full_name} : {name or self.action}"

    def info(self, rendered_name: str | None = None) -> TaskInfo:
        role = self.scope.role.full_name if self.scope.role else ""
        path, line, _ = self.origin or Origin("")
        return TaskInfo(
            id=self.number,
            name=self.title(rendered_name),
            action=str(self.action),
            role=role,
            path=str(path),
            line=line,
            handler=self.handler,
            included_by=self.scope.included_by,
            stored_name=WITHHELD if vault_reads.is_in_vaulted_file(self.origin) else "",
        )

    def as_written(self) -> dict[str, Any]:
        """Each keyword, inherited ones too, as plain data. It is None if it is not set."""
        scope = self.scope
        fields = {name: self.own.get(name) for name in keywords.TASK_ONLY}
        for name in keywords.INHERITED:
            fields[name] = scope.keywords[name][0] if name in scope.keywords else None
        fields |= {"name": self.name, "action": self.action, "args": self.args, "vars": self.data.get("vars", {})}
        fields |= {"when": scope.when, "tags": scope.tags, "environment": scope.environment}
        plain: dict[str, Any] = to_plain(fields)
        return plain

    def search_path(self, basedir: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self._directories(), basedir)))

    def vars_roots(self, setting: str) -> tuple[str, ...]:
        """Where its `group_vars` and `host_vars` are, by `playbook_vars_root`. Empty for the playbook's directory."""
        if setting == "top":
            return ()
        directories = tuple(dict.fromkeys(self._directories()))
        return directories if setting == "all" else directories[:1]

    def _directories(self) -> tuple[str, ...]:
        role_paths = self.scope.role.paths if self.scope.role else ()
        here = (os.path.dirname(self.origin.path),) if self.origin else ()
        return (*role_paths, *here)


class Block:
    """`role` marks the block that holds all of one role's own tasks; `flush` one that holds the handlers."""

    def __init__(
        self,
        body: Sequence[Task | Block],
        rescue: Sequence[Task | Block] = (),
        always: Sequence[Task | Block] = (),
        *,
        role: RoleScope | None = None,
        flush: bool = False,
        kind: BlockKind = "list",
    ) -> None:
        self.kind = kind
        self.sections = (tuple(body), tuple(rescue), tuple(always))
        self.role = role
        self.flush = flush
        # For progress: how many tasks follow each place in each section, if nothing fails.
        self.remaining = tuple(self._count_remaining(section) for section in self.sections)

    def _count_remaining(self, section: tuple[Task | Block, ...]) -> list[int]:
        if self.flush:
            return [0] * (len(section) + 1)
        from_the_end = list(accumulate(map(_size, reversed(section)), initial=0))
        return from_the_end[::-1]

    def tasks(self, *, rescues: bool = True) -> Iterator[Task]:
        body, rescue, always = self.sections
        for item in body + rescue + always if rescues else body + always:
            if isinstance(item, Block):
                yield from item.tasks(rescues=rescues)
            else:
                yield item

    def main_line(self) -> Iterator[Task]:
        """The tasks outside any `rescue` and `always`, which are those that Ansible lists."""
        for item in self.sections[0]:
            if isinstance(item, Block):
                yield from item.main_line()
            else:
                yield item

    def outline(self) -> tuple[TaskInfo, ...]:
        return tuple(task.info() for task in self.tasks(rescues=False) if _size(task))


def _size(item: Task | Block) -> int:
    if isinstance(item, Block):
        body, _, always = item.remaining
        return body[0] + always[0]
    return 0 if item.implicit and item.kind == "meta" else 1


def implicit_meta(action: str, scope: Scope) -> Task:
    return Task("meta", {"_raw_params": action}, scope, kind="meta", implicit=True)
