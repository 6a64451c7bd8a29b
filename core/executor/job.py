"""A job is one task on one host. This is the parent's record of it."""

from __future__ import annotations

from msgspec import Struct

from ..events import TaskStarted
from ..playbook.compiler import Compiler
from ..playbook.model import Task
from .protocol.to_worker import Mode
from .worker_handle import WorkerHandle


class Job(Struct, eq=False):
    host: str
    task: Task
    compiler: Compiler
    step: int = 0  # for progress: it is the host's `step`th task of `steps`
    steps: int = 0
    throttle: int = 0
    rescuable: bool = False
    run_once: bool = False
    banner: TaskStarted | None = None  # for strategies whose hosts do not start a task together
    mode: Mode = "run"
    reread: bool = False
    started: float = 0.0
    worker: WorkerHandle | None = None
