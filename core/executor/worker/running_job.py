"""What every part of a job needs to know of it while it runs in a worker."""

from __future__ import annotations

from collections.abc import Callable

from msgspec import Struct

from ...events import Event
from ...playbook.model import Task
from ...runtime.cancellation import Cancellation
from ...runtime.current import Reads
from ..protocol.to_worker import Mode


class RunningJob(Struct, frozen=True, kw_only=True):
    number: int
    host: str
    task: Task
    mode: Mode
    search_path: tuple[str, ...]
    may_be_no_log: bool  # until the keyword is rendered, the worst is assumed
    reads: Reads
    cancellation: Cancellation
    give_up: Callable[[str], None]  # fail the job, without waiting any longer for its thread
    emit: Callable[[Event], None]
