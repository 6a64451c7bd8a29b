"""What a dry run found. The run that applies it lets equal changes through, and holds the others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ...events import Status
from ..job import Job
from ..protocol.report import JobReport

_TaskKey = tuple[str, str]
_Foreseen = dict[_TaskKey, dict[str, bool]]  # a task's fingerprints, and whether the dry run saw the effect of each


class Plan:
    """It stays in the parent's memory, since a fingerprint may be that of a secret."""

    def __init__(self) -> None:
        self.covers_unchecked = False  # the operator has agreed to the tasks that it only lists
        self._by_host: defaultdict[str, _Foreseen] = defaultdict(dict)

    def note(self, job: Job, report: JobReport) -> None:
        if report.fingerprints:
            self._by_host[job.host].setdefault(_key(job), {}).update(report.fingerprints)

    def forget(self, hosts: Iterable[str]) -> None:
        for host in hosts:
            self._by_host.pop(host, None)

    def objection(self, job: Job, preview: JobReport) -> str:
        """Why this change is not the reviewed one. Empty if it is."""
        if preview.status in (Status.FAILED, Status.UNREACHABLE):
            return "It cannot be compared with the plan."
        foreseen = self._by_host[job.host].get(_key(job))
        if foreseen is None:
            return "The plan does not have this change."
        if any(fingerprint not in foreseen for fingerprint in preview.fingerprints):
            return "The host, a file or a variable has changed since the dry run."
        if not (self.covers_unchecked or all(foreseen[fingerprint] for fingerprint in preview.fingerprints)):
            return "The dry run could not see what this changes."
        return ""


def _key(job: Job) -> _TaskKey:
    """Not its line, which an edit above it would move."""
    origin = job.task.origin
    return str(origin.path if origin else ""), str(job.task.name)
