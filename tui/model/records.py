"""What the board remembers about each play, task and host. Whole results stay in the journal."""

from __future__ import annotations

from enum import IntEnum

from msgspec import Struct, field

from ...core.events import HostHeld, HostRecap, TaskInfo


class State(IntEnum):
    """Ordered by how much it matters: a squeezed strip shows the greatest of the results that share a cell."""

    PENDING = 0
    SKIPPED = 1
    OK = 2
    CHANGED = 3
    IGNORED = 4
    RESCUED = 5
    RUNNING = 6
    STOPPED = 7  # the run ended under it
    WAITING = 8
    UNREACHABLE = 9
    FAILED = 10


FAILURES = (State.FAILED, State.UNREACHABLE)
TOLERATED = (State.IGNORED, State.RESCUED)


class Item(Struct, frozen=True, gc=False):
    label: str
    state: State
    summary: str
    handle: int


# There is one for each host and task, so they are kept small and out of the garbage collector's sight.
class JobRecord(Struct, gc=False, eq=False):
    """One task on one host."""

    host: str
    task_id: int
    position: int  # among the host's jobs
    started: float
    state: State = State.RUNNING
    seconds: float | None = None  # None until it ends
    summary: str = ""
    note: str = ""  # the loop item or the retry that it is on
    handle: int | None = None
    fingerprint: int = 0  # equal for results that fold together
    has_diff: bool = False
    items: list[Item] | None = None
    items_left_out: int = 0
    revision: int = 0

    def elapsed(self, now: float) -> float:
        return max(0.0, now - self.started) if self.seconds is None else self.seconds

    def restart(self, now: float) -> None:
        self.started = now
        self.summary = ""
        self.fingerprint = 0
        self.items = None
        self.items_left_out = 0


class Host(Struct, eq=False):
    name: str
    groups: tuple[str, ...] = ()
    jobs: list[JobRecord] = []
    marks: bytearray = field(default_factory=bytearray)  # each job's state, for the strip
    ahead: int = 0  # tasks of this play that it has not started
    play_id: int | None = None
    verdict: State = State.PENDING  # how it has fared so far
    current: JobRecord | None = None  # the job that has not ended
    held: HostHeld | None = None
    asking: bool = False
    last_line: str = ""
    seconds: float = 0.0
    recap: HostRecap | None = None

    @property
    def state(self) -> State:
        if self.held or self.asking:
            return State.WAITING
        if self.current and self.verdict not in FAILURES:
            return State.RUNNING
        return self.verdict

    @property
    def notable_job(self) -> JobRecord | None:
        """The job that explains the host: the running one, else the one that failed it, else the last that ran."""
        if self.current or not self.jobs:
            return self.current
        if self.verdict in FAILURES and self.verdict in self.marks:
            return self.jobs[self.marks.rindex(self.verdict)]
        up_to_last_run = self.marks.rstrip(bytes([State.SKIPPED]))
        return self.jobs[max(0, len(up_to_last_run) - 1)]


class Task(Struct, eq=False):
    info: TaskInfo
    depth: int = 0  # of dynamic includes
    silent: bool = False
    jobs: list[JobRecord] = []
    counts: list[int] = field(default_factory=lambda: [0] * len(State))  # of its jobs, by state
    running: int = 0
    busy_since: float = 0.0
    busy_seconds: float = 0.0
    host_seconds: float = 0.0  # summed over the jobs that ended
    revision: int = 0

    @property
    def state(self) -> State:
        return next((state for state in reversed(State) if self.counts[state]), State.PENDING)

    def elapsed(self, now: float) -> float:
        """For how long any host was on it."""
        return self.busy_seconds + (max(0.0, now - self.busy_since) if self.running else 0.0)


class Play(Struct, eq=False):
    id: int
    name: str
    tasks: list[Task] = []
    hosts: tuple[str, ...] = ()  # of this batch
    strategy: str = "linear"
    batch: int = 1
    batches: int = 1
    position: int = -1  # of the task that started last

    @property
    def task(self) -> Task | None:
        return self.tasks[self.position] if self.position >= 0 else None
