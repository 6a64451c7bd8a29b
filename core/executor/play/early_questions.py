"""--ask-early: raise every question that can be foreseen before the first change."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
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
from ...variables.manager import VariableManager
from ...vault import VaultValue, is_encrypted
from ..job import Job
from ..task_queue_manager import TaskQueueManager
from .vars_prompts import ask_variables

_SOURCE_FOLDERS = ("files", "templates", "vars")


def ask_early(playbooks: list[Playbook], manager: TaskQueueManager) -> None:
    variables, ready = manager.variables, True
    for compiler in (compiler for playbook in playbooks for compiler in playbook.plays):
        play = compiler.play
        variables.enter(play.basedir)
        ask_variables(play, manager)
        hosts = _foreseen_hosts(play, variables)
        tasks = [task for section in play.sections for task in section.tasks()]
        tasks += [handler for group in play.handlers for handler in group]
        _open_vaults(play, hosts, tasks, variables)
        manager.begin_play()
        try:
            for task in _distinct_logins(play, tasks):
                ready &= _probe(compiler, task, hosts, manager)
        finally:
            manager.end_play()
    if ready:
        display.info("Every question in view is answered. Dynamic includes and `pause` may still ask.")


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
    logins: dict[str, Scope] = {}
    for scope in scopes:
        kept = {name: scope.keywords[name] for name in (*CONNECTION_KEYWORDS, "delegate_to") if name in scope.keywords}
        own = [{k: v for k, v in layer.values.items() if k.startswith("ansible_")} for layer in scope.variables]
        logins.setdefault(repr((kept, list(filter(None, own)))), replace(scope, keywords=kept, when=(), environment=()))
    return [Task("ansible.builtin.raw", {}, scope, implicit=True) for scope in logins.values()]


def _probe(compiler: Compiler, task: Task, hosts: list[str], manager: TaskQueueManager) -> bool:
    manager.pool.make_room(min(manager.steering.forks, len(hosts)))
    manager.enqueue([Job(host, task, compiler, mode="probe") for host in hosts])
    results = [manager.next_result() for _ in hosts]
    unready = {job.host: report.fatal or report.error for job, report in results if report.status is not Status.OK}
    for host, cause in unready.items():
        display.warn(f"{host} could not be readied, and may ask or fail later: {cause}")
    return not unready


def _open_vaults(play: Play, hosts: list[str], tasks: list[Task], variables: VariableManager) -> None:
    loader = variables.loader
    roots: list[Any] = [task.args for task in tasks]
    scopes = {id(task.scope): task.scope for task in tasks}.values()
    places = [(play.scope, variables.state(host)) for host in hosts] + [(scope, None) for scope in scopes]
    for scope, state in places:
        sources = variables.assembler.sources(variables.run_variables, play.variables, scope, state, {})
        roots += [values for _, values in sources]
    for value in _vault_values(roots, set()):
        loader.vault.reveal(value)
    for path in _encrypted_files({play.basedir, *(r.path for role in play.roles for r in role.with_dependencies())}):
        loader.read_bytes(path)


def _vault_values(value: Any, seen: set[int]) -> Iterator[VaultValue]:
    if isinstance(value, VaultValue):
        yield value
    elif isinstance(value, Mapping | list) and id(value) not in seen:
        seen.add(id(value))
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _vault_values(item, seen)


def _encrypted_files(roots: set[str]) -> Iterator[str]:
    for folder in sorted(os.path.join(root, name) for root in roots for name in _SOURCE_FOLDERS):
        for parent, _, names in os.walk(folder):
            for path in (os.path.join(parent, name) for name in names):
                if os.path.isfile(path) and os.access(path, os.R_OK):
                    with open(path, "rb") as file:
                        if is_encrypted(file.read(64)):
                            yield path
