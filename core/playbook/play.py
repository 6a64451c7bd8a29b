"""A play, with the roles and handlers that it has gathered so far."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..errors import ParseError, TemplateError
from ..source import origin_of
from ..templating import OMIT, Templar
from ..values.layers import Layer, without_repeats
from . import keywords
from .model import Block, Scope, Task, implicit_meta
from .play_variables import PlayVariables, PublicRoles
from .roles import Role


class Play:
    def __init__(self, data: Mapping[str, Any], scope: Scope, basedir: str) -> None:
        self.data = data
        self.origin = origin_of(data)
        self.scope = scope
        self.basedir = basedir
        self.name = str(data.get("name") or ",".join(map(str, keywords.as_tuple(data["hosts"]))))
        self.own_variables: list[Layer] = []
        self.vars_files: tuple[tuple[str, ...], ...] = ()  # each entry's choice of names
        self.sections: list[Block] = []  # pre_tasks; roles and tasks; post_tasks
        self.handlers: list[list[Task]] = []  # in the groups in which they were written
        self.roles: list[Role] = []
        self._role_names: list[str] = []
        self._dependency_names: list[str] = []
        self.shown_names: dict[int, tuple[str, bool]] = {}  # by task: as rendered, and whether that read a vault
        self.imported_when: tuple[Any, ...] = ()
        self._public = PublicRoles((), ())
        self._variables: PlayVariables | None = None
        self._as_read: tuple[int, int, int, PublicRoles] | None = None

    def patterns(self, templar: Templar) -> list[str]:
        rendered = keywords.as_tuple(self._render("hosts", templar))
        return [str(pattern) for entry in rendered for pattern in keywords.as_tuple(entry)]

    def title(self, templar: Templar) -> str:
        name = self._render("name", templar)
        if name not in (None, "", OMIT):
            return str(name)
        return ",".join(str(templar.render(pattern)) for pattern in keywords.as_tuple(self.data["hosts"]))

    def settle_name(self, templar: Templar) -> None:
        self.name = self.title(templar)
        self.variables_changed()

    def _render(self, keyword: str, templar: Templar) -> Any:
        try:
            return templar.render(self.data.get(keyword))
        except TemplateError as error:
            raise ParseError(
                f"The keyword '{keyword}' cannot be rendered: {error.message}", error.origin, error.hint
            ) from None

    def add_role(self, role: Role, *, public: bool) -> None:
        self.roles.append(role)
        self._role_names.append(role.full_name)
        self._dependency_names += [dependency.full_name for dependency in role.all_dependencies()]
        if public:
            defaults = [*self._public.defaults, *role.inherited_defaults(), role.defaults]
            variables = [*self._public.variables, *(added.variables for added in role.with_dependencies())]
            self._public = PublicRoles(without_repeats(defaults), without_repeats(variables))
        self.variables_changed()

    def begin_batch(self) -> None:
        """Forget the roles that earlier batches included, with their variables and handlers."""
        if self._as_read is None:
            self._as_read = len(self.roles), len(self._dependency_names), len(self.handlers), self._public
        role_count, dependency_count, handler_count, self._public = self._as_read
        if len(self.roles) > role_count:
            self.variables_changed()
        del self.roles[role_count:]
        del self._role_names[role_count:]
        del self._dependency_names[dependency_count:]
        del self.handlers[handler_count:]

    def variables_changed(self) -> None:
        self._variables = None

    @property
    def variables(self) -> PlayVariables:
        if self._variables is None:
            names = list(self._role_names)
            dependent = list(dict.fromkeys(self._dependency_names))
            magic = {
                "ansible_play_name": self.name,
                "ansible_play_role_names": names,
                "ansible_dependent_role_names": dependent,
                "ansible_role_names": list(dict.fromkeys(names + dependent)),
                "role_names": names,
            }
            own = tuple(self.own_variables)
            self._variables = PlayVariables(self._public, own, self.vars_files, Layer("magic variable", magic))
        return self._variables

    def body(self, force_handlers: bool) -> Block:
        """The play's tasks, with the handlers flushed after each section."""
        parts: list[Task | Block] = []
        for section in self.sections:
            flush = implicit_meta("flush_handlers", Scope())
            if force_handlers:  # in a block of its own, so that `clear_host_errors` resumes a host that failed there
                parts.append(Block([section], always=[Block([flush], kind="block")], kind="block"))
            else:
                parts += [section, flush]
        return Block(parts)
