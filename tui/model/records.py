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
    DECLINED = 4  # at a --confirm question
    IGNORED = 5
    RESCUED = 6
    RUNNING = 7
    STOPPED = 8  # the run ended under it, or before the host had finished
    WAITING = 9
    UNREACHABLE = 10
    FAILED = 11


FAILURES = (State.FAILED, State.UNREACHABLE)
SUCCESSES = (State.OK, State.CHANGED)
TOLERATED = (State.IGNORED, State.RESCUED)


class Item(Struct, frozen=True, gc=False, array_like=True):
    label: str
    state: State
    summary: str
    handle: int


# There is one for each host and task, so they are kept small and out of the garbage collector's sight.
class JobRecord(Struct, gc=False, eq=False, array_like=True):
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
    waited: float = 0.0  # for a person, which is not the task's time
    waiting_since: float | None = None

    def elapsed(self, now: float) -> float:
        if self.seconds is not None:
            return self.seconds
        return max(0.0, (self.waiting_since or now) - self.started - self.waited)

    def restart(self, now: float) -> None:
        self.started = now
        self.waited = 0.0
        self.summary = ""
        self.fingerprint = 0
        self.items = None
        self.items_left_out = 0


class Host(Struct, eq=False):
    name: str
    groups: tuple[str, ...] = ()
    jobs: list[JobRecord] = []
    marks: bytearray = field(default_factory=bytearray)  # each job's state, for the strip
    step: int = 0  # tasks of this play that it has started
    ahead: int = 0  # and those that it has not
    play_number: int = 0  # among the board's plays, the last in which it started a task
    verdict: State = State.PENDING  # how it has fared so far
    current: JobRecord | None = None  # the job that has not ended
    held: HostHeld | None = None
    asking: bool = False
    proposed_task: int | None = None  # what --confirm asks about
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
    def is_unfinished(self) -> bool:
        """For a run that has ended."""
        return self.verdict in (*FAILURES, State.STOPPED) or self.ahead > 0

    @property
    def notable_job(self) -> JobRecord | None:
        """What explains the host: the running job, else the one behind its verdict, else the last that ran."""
        if self.current or not self.jobs:
            return self.current
        if self.verdict > State.CHANGED and self.verdict in self.marks:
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
    working: int = 0  # of those, the jobs that wait for no person
    busy_since: float = 0.0
    busy_seconds: float = 0.0
    host_seconds: float = 0.0  # summed over the jobs that ended, and were not skipped
    revision: int = 0

    @property
    def is_include(self) -> bool:
        return self.info.action.rpartition(".")[2] in ("include_tasks", "include_role")

    @property
    def state(self) -> State:
        return next((state for state in reversed(State) if self.counts[state]), State.PENDING)

    def elapsed(self, now: float) -> float:
        """For how long any host was at work on it."""
        return self.busy_seconds + (max(0.0, now - self.busy_since) if self.working else 0.0)


class Play(Struct, eq=False):
    id: int
    name: str
    tasks: list[Task] = []
    hosts: tuple[str, ...] = ()  # of this batch
    all_hosts: tuple[str, ...] = ()
    later_plays: int = 0
    was_cut_short: bool = False
    strategy: str = "linear"
    batch: int = 1
    batches: int = 1
    position: int = -1  # of the task that started last

    @property
    def task(self) -> Task | None:
        return self.tasks[self.position] if self.position >= 0 else None
