"""Dynamic includes: a worker renders their arguments, and the parent loads what they name."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct

from ...errors import CallboardError, LimitError, ParseError
from ...events import Included
from ...playbook.model import Block, Task
from ...playbook.selection import keep_tagged
from ..job import Job
from ..protocol.report import Inclusion, TaskReport, failure_report
from . import play_iterator
from .outcomes import announce, conclude

if TYPE_CHECKING:
    from .batch import Batch


class _Group(Struct):
    """The hosts that include the same thing with the same variables, and so run it together."""

    task: Task
    inclusion: Inclusion
    hosts: list[str]


class Includes:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._deferred: dict[str, tuple[Job, TaskReport]] = {}
        self._loaded: dict[str, tuple[str, Block]] = {}

    def defer(self, job: Job, report: TaskReport) -> None:
        self._deferred[job.host] = job, report

    def load(self) -> list[str]:
        """Returns the hosts whose include failed."""
        if not self._deferred:
            return []
        batch, deferred = self._batch, self._deferred
        self._deferred = {}
        blocks: dict[str, list[tuple[int, Block]]] = {host: [] for host in deferred}
        errors: dict[str, CallboardError] = {}
        for number, (key, group) in enumerate(self._group(deferred).items()):
            try:
                name, block = self._loaded.get(key) or self._loaded.setdefault(key, self._read(group))
            except (ParseError, LimitError):
                raise
            except CallboardError as error:
                errors |= dict.fromkeys(group.hosts, error)
                continue
            for host in group.hosts:
                blocks[host].append((number, block))
                batch.tally.count(host, "ok")
            batch.emit(Included(group.task.number, name, tuple(group.hosts), block.outline(), group.inclusion.label))
        for host, (job, report) in deferred.items():
            if failure := errors.get(host):
                failed = failure_report(str(failure), failure.origin or job.task.origin)
                failed.inclusions = report.inclusions
                failed.shown["reason"] = failed.shown.pop("msg")
                failed.shown |= {"include": report.shown["include"]} if "include" in report.shown else {}
                conclude(batch, job, failed, [host])
            elif cursor := batch.cursors[host]:
                batch.cursors[host] = play_iterator.enter(cursor, blocks[host])
                announce(batch, job, report, silent=True)
        return list(errors)

    def _group(self, deferred: dict[str, tuple[Job, TaskReport]]) -> dict[str, _Group]:
        groups: dict[str, _Group] = {}
        for host in deferred if len(deferred) == 1 else filter(deferred.__contains__, self._batch.hosts):
            job, report = deferred[host]
            for inclusion in report.inclusions:
                key = repr((job.task.id, inclusion.args, inclusion.loop_variables))
                while key in groups and groups[key].hosts[-1] == host:
                    key += "+"  # the same item once more
                groups.setdefault(key, _Group(job.task, inclusion, [])).hosts.append(host)
        return groups

    def _read(self, group: _Group) -> tuple[str, Block]:
        batch = self._batch
        name, block = batch.compiler.include(group.task, group.inclusion.args, group.inclusion.loop_variables)
        if not group.task.handler:
            block = keep_tagged(block, batch.settings, partial(batch.variables.templar, batch.play))
        return name, block
