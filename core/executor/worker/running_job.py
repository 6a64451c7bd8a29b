"""What every part of a job needs to know of it while it runs in a worker."""

from __future__ import annotations

from collections.abc import Callable

from msgspec import Struct

from ...events import Event
from ...playbook.model import Task
from ...runtime.cancellation import Cancellation
from ...runtime.current import Reads
from ..protocol.report import JobReport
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
    # For a task with a timeout: an item begins, with the report for if it runs out; and then its action does.
    expect_timeout: Callable[[float, JobReport], None]
    begin_action: Callable[[float], None]
    give_up: Callable[[str], None]  # time the job out, without waiting any longer for its thread
    emit: Callable[[Event], None]
