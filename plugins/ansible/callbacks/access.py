"""The run's plays, tasks and variables, as callback plugins may read and set them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ....core.events import TaskInfo
from ....core.playbook.model import Scope, Task
from ....core.playbook.play import Play
from ....core.runtime import vault_reads
from ....core.values.layers import Layer, flatten
from ....core.variables.manager import VariableManager
from ..inventory import snapshot_of
from ..sidecar.client import Services
from . import describing
from .records import PlayRecord, Settlement, TaskRecord


class RunAccess:
    """`play_record` is for the run's thread, and the rest for the feed's."""

    def __init__(self, variables: VariableManager) -> None:
        self.may_steer = False  # each play must then wait for the plugins
        self._variables = variables
        self._groups: object = None  # as they were when the inventory was last sent
        self._plays: dict[int, Play] = {}
        self._tasks: dict[int, Task] = {}

    def services(self) -> Services:
        return {
            "variables": self._variables_of,
            "extra_vars": self._extra_vars,
            "tasks": self._tasks_of_play,
            "settle": self._settle,
        }

    def play_record(self, play_id: int, play: Play, patterns: Sequence[str]) -> PlayRecord:
        is_first = not self._plays  # it has no backlog to wait for
        self._plays[play_id] = play
        inventory = self._variables.inventory
        known, self._groups = self._groups, inventory.groups()
        return PlayRecord(
            path=describing.place(play.origin),
            keywords=describing.play_keywords(play) | {"hosts": list(patterns)},
            variables=dict(flatten("", play.own_variables, False).values),
            prompts=describing.prompts(play, set(self._variables.run_variables.extra.values)),
            files=self._variables.loader.loaded_paths(),
            inventory=None if known is self._groups else snapshot_of(inventory.graph),
            is_awaited=is_first or self.may_steer,
        )

    def task_records(self, tasks: Sequence[tuple[Task, TaskInfo]]) -> list[TaskRecord]:
        for task, info in tasks:
            self._tasks[info.id] = task
            if info.stored_name:
                vault_reads.note()
        return [describing.task_record(task, info, self._variables.settings) for task, info in tasks]

    def _tasks_of_play(self, play_id: int) -> list[list[TaskRecord]]:
        sections = (
            [(task, task.info()) for task in section.tasks() if not task.implicit]
            for section in self._plays[play_id].sections
        )
        return [self.task_records(tasks) for tasks in sections if tasks]

    def _variables_of(self, play_id: int | None, host: str | None, task_id: int | None) -> dict[str, Any]:
        play = None if play_id is None else self._plays[play_id]
        scope = self._tasks[task_id].scope if task_id is not None else play.scope if play else Scope()
        state = self._variables.state(host) if host else None
        return dict(self._variables.variables(play, scope, state))

    def _extra_vars(self) -> dict[str, Any]:
        values = dict(self._variables.run_variables.extra.values)
        if vault_reads.names.intersection(values):
            vault_reads.note()
        return values

    def _settle(self, play_id: int, settlement: Settlement) -> None:
        """The run's thread is waiting."""
        self.may_steer = True
        if vault_reads.happened():
            vault_reads.add_names(settlement.names())
        self._variables.amend_inventory(settlement.hosts, settlement.groups)
        for host, values in settlement.included.items():
            self._variables.assign(host, "included", values)
        for host, values in settlement.assigned.items():
            self._variables.assign(host, "assigned", values, merge=False)
        if settlement.play:
            play = self._plays[play_id]
            play.own_variables.append(Layer("callback plugin", settlement.play))
            play.variables_changed()
