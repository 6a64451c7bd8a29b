"""Dynamic includes: a worker renders their arguments, and the parent loads what they name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable

from msgspec import Struct

from ...errors import CallboardError, LimitError, ParseError
from ...events import Event, Included
from ...playbook.compiler import Compiler
from ...playbook.model import Block, Task
from ...playbook.selection import keep_tagged
from ...runtime import vault_reads
from ...settings import Settings
from ...values.identity import identity_of
from ..job import Job
from ..protocol.report import Inclusion, JobReport, failure_report
from .batch_state import BatchState
from .outcomes import Outcomes
from .task_renderer import TaskRenderer


class _Group(Struct):
    """The hosts that include the same thing with the same variables, and so run it together."""

    key: Hashable
    task: Task
    inclusion: Inclusion
    hosts: list[str]


class Includes:
    def __init__(
        self,
        compiler: Compiler,
        state: BatchState,
        outcomes: Outcomes,
        renderer: TaskRenderer,
        settings: Settings,
        emit: Callable[[Event], None],
    ) -> None:
        self._compiler = compiler
        self._state = state
        self._outcomes = outcomes
        self._renderer = renderer
        self._settings = settings
        self._emit = emit
        self._deferred: dict[str, tuple[Job, JobReport]] = {}
        self._loaded: dict[Hashable, tuple[str, Block]] = {}

    def defer(self, job: Job, report: JobReport) -> None:
        self._deferred[job.host] = job, report

    def load(self) -> list[str]:
        """Returns the hosts whose include failed."""
        if not self._deferred:
            return []
        deferred = self._deferred
        self._deferred = {}
        blocks: dict[str, list[tuple[int, Block]]] = {host: [] for host in deferred}
        errors: dict[str, list[CallboardError]] = {}
        for number, group in enumerate(self._group(deferred)):
            vaulted = any(deferred[host][1].vaulted for host in group.hosts)
            vault_reads.start_over(read=vaulted)
            try:
                name, block = self._read(group)
            except (ParseError, LimitError):
                raise
            except CallboardError as error:
                for host in group.hosts:
                    errors.setdefault(host, []).append(error)
                continue
            for host in group.hosts:
                blocks[host].append((number, block))
                self._outcomes.count_ok(host)
            hosts = tuple(group.hosts)
            self._emit(
                Included(group.task.number, name, hosts, block.outline(), group.inclusion.label, vaulted=vaulted)
            )
        vault_reads.start_over()
        for host, (job, report) in deferred.items():
            if host in errors:
                self._outcomes.fail_include(job, [_load_failure(job, report, error) for error in errors[host]])
            else:
                self._outcomes.pass_task(job)
                self._outcomes.announce(job, report, silent=True)
            self._state.enter(host, blocks[host])
        return list(errors)

    def _group(self, deferred: dict[str, tuple[Job, JobReport]]) -> list[_Group]:
        hosts = list(deferred)
        if len(hosts) > 1:
            hosts = [host for host in self._state.hosts if host in deferred]
        groups: dict[Hashable, _Group] = {}
        for host in hosts:
            job, report = deferred[host]
            repeats: Counter[Hashable] = Counter()  # a loop may have the same item twice
            for inclusion in report.inclusions:
                what = identity_of([job.task.id, inclusion.args, inclusion.loop_variables])
                repeats[what] += 1
                key = what, repeats[what]
                groups.setdefault(key, _Group(key, job.task, inclusion, [])).hosts.append(host)
        return list(groups.values())

    def _read(self, group: _Group) -> tuple[str, Block]:
        if group.key not in self._loaded:
            inclusion = group.inclusion
            name, block = self._compiler.include(group.task, inclusion.args, inclusion.loop_variables, inclusion.label)
            if group.task.handler:
                block = Block(list(block.main_line()))  # as in Ansible, with no `rescue` and no `always`
            else:
                block = keep_tagged(block, self._settings, self._renderer.templar, self._compiler.seen_tags)
            self._loaded[group.key] = name, block
        return self._loaded[group.key]


def _load_failure(job: Job, report: JobReport, error: CallboardError) -> JobReport:
    failed = failure_report(str(error), error.origin or job.task.origin)
    failed.looped = report.looped
    failed.vaulted = report.vaulted or vault_reads.is_in_vaulted_file(error.origin)
    failed.shown["reason"] = failed.shown.pop("msg")
    if "include" in report.shown:
        failed.shown["include"] = report.shown["include"]
    return failed
