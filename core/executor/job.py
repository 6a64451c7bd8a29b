"""One task for one host, as the parent follows it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from ..events import TaskStarted
from ..playbook.model import Task
from .protocol.to_worker import Mode

if TYPE_CHECKING:
    from ..playbook.compiler import Compiler
    from .worker_handle import WorkerHandle


class Job(Struct, eq=False):
    host: str
    task: Task
    compiler: Compiler
    step: int = 0
    steps: int = 0
    throttle: int = 0
    rescuable: bool = False
    run_once: bool = False
    banner: TaskStarted | None = None  # for strategies whose hosts do not start a task together
    mode: Mode = "run"
    reread: bool = False
    started: float = 0.0
    worker: WorkerHandle | None = None
