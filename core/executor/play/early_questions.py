"""--ask-early: raise every question that can be foreseen before the first change."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from ...errors import CallboardError
from ...events import Status
from ...playbook.actions import touches_host
from ...playbook.compiler import Compiler
from ...playbook.keywords import CONNECTION_KEYWORDS
from ...playbook.model import Scope, Task
from ...playbook.play import Play
from ...playbook.reader import Playbook
from ...runtime import display
from ...values.identity import identity_of
from ...variables.host_state import HostState
from ...variables.manager import VariableManager
from ...vault import VaultValue, is_encrypted
from ..job import Job
from ..task_queue_manager import TaskQueueManager
from .vars_prompts import VarsPrompts

_SOURCE_DIRECTORIES = ("files", "templates", "vars")


class EarlyQuestions:
    def __init__(self, manager: TaskQueueManager, variables: VariableManager, vars_prompts: VarsPrompts) -> None:
        self._manager = manager
        self._variables = variables
        self._vars_prompts = vars_prompts
        self._all_ready = True

    def ask(self, playbooks: list[Playbook]) -> None:
        for playbook in playbooks:
            for compiler in playbook.plays:
                self._ask_for_play(compiler)
        if self._all_ready:
            display.info("Every question in view is answered. Dynamic includes and `pause` may still ask.")

    def _ask_for_play(self, compiler: Compiler) -> None:
        play = compiler.play
        self._variables.enter(play.basedir)
        self._vars_prompts.ask(play)
        hosts = _foreseen_hosts(play, self._variables)
        tasks = [task for section in play.sections for task in section.tasks()]
        tasks += [handler for group in play.handlers for handler in group]
        _open_vaults(play, hosts, tasks, self._variables)
        if not hosts:
            return
        self._manager.begin_play()
        self._manager.expect_hosts(len(hosts))
        try:
            for task in _distinct_logins(play, tasks):
                self._probe([Job(host, task, compiler, mode="probe") for host in hosts])
        finally:
            self._manager.end_play()

    def _probe(self, jobs: list[Job]) -> None:
        self._manager.submit(jobs)
        results = [self._manager.next_result() for _ in jobs]
        for job, report in results:
            if report.status is not Status.OK:
                self._all_ready = False
                cause = report.fatal or report.error
                display.warn(f"{job.host} could not be readied, and may ask or fail later: {cause}")


def _foreseen_hosts(play: Play, variables: VariableManager) -> list[str]:
    try:
        return variables.match(play.patterns(variables.templar(play, play.scope)), None)
    except CallboardError as error:
        display.warn(f"The hosts of the play '{play.name}' are not known yet, so it may ask later: {error}")
        return []


def _distinct_logins(play: Play, tasks: list[Task]) -> list[Task]:
    """A stand-in task for each way in which the play connects and becomes."""
    scopes = [task.scope for task in tasks if touches_host(task)]
    if play.data.get("gather_facts", True):
        scopes.insert(0, play.scope)
    logins: dict[Hashable, Scope] = {}
    for scope in scopes:
        kept = {name: scope.keywords[name] for name in (*CONNECTION_KEYWORDS, "delegate_to") if name in scope.keywords}
        key = identity_of([kept, _connection_variables(scope)])
        logins.setdefault(key, replace(scope, keywords=kept, when=(), environment=()))
    return [Task("ansible.builtin.raw", {}, scope, implicit=True) for scope in logins.values()]


def _connection_variables(scope: Scope) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for layer in scope.variables:
        found |= {name: value for name, value in layer.values.items() if name.startswith("ansible_")}
    return found


def _open_vaults(play: Play, hosts: list[str], tasks: list[Task], variables: VariableManager) -> None:
    def values_at(scope: Scope, state: HostState | None) -> list[Any]:
        sources = variables.assembler.sources(variables.run_variables, play.variables, scope, state, {})
        return [values for _, values in sources]

    roots: list[Any] = [task.args for task in tasks]
    for host in hosts:
        roots += values_at(play.scope, variables.state(host))
    distinct_scopes = {id(task.scope): task.scope for task in tasks}
    for scope in distinct_scopes.values():
        roots += values_at(scope, None)
    for value in _vault_values(roots, set()):
        variables.loader.vault.reveal(value)

    role_paths = {used.path for role in play.roles for used in role.with_dependencies()}
    for path in _source_files({play.basedir, *role_paths}):
        with open(path, "rb") as file:
            encrypted = is_encrypted(file.read(64))
        if encrypted:
            variables.loader.read_bytes(path)


def _vault_values(value: Any, seen: set[int]) -> Iterator[VaultValue]:
    if isinstance(value, VaultValue):
        yield value
    elif isinstance(value, Mapping | list) and id(value) not in seen:
        seen.add(id(value))
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _vault_values(item, seen)


def _source_files(roots: set[str]) -> Iterator[str]:
    for directory in sorted(os.path.join(root, name) for root in roots for name in _SOURCE_DIRECTORIES):
        for parent, _, names in os.walk(directory):
            for name in names:
                path = os.path.join(parent, name)
                if os.path.isfile(path) and os.access(path, os.R_OK):
                    yield path
