"""Everything that a run says. The screen, the plain output, `--json` and the journal read these alone.

An event holds JSON data only. Results are already censored for `no_log`, and typed secrets masked.
Text from hosts and playbooks is untrusted: a front end cleans it before it reaches a terminal.
"""

from __future__ import annotations

import re
import time
from enum import StrEnum
from typing import Any

from msgspec import Struct, field

from .questions import Question

WITHHELD = "(withheld)"
NO_LOG_FAILURE = "Task failed under no_log: "  # starts an `error` that holds no value


class Status(StrEnum):
    OK = "ok"
    CHANGED = "changed"
    SKIPPED = "skipped"
    FAILED = "failed"
    UNREACHABLE = "unreachable"


class Level(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    DEPRECATION = "deprecation"
    INFO = "info"
    VERBOSE = "verbose"


class TaskInfo(Struct, frozen=True, omit_defaults=True):
    id: int  # unique in the run; the same in every `serial` batch
    name: str  # as in Ansible's banner, so with "role : " in front
    action: str
    role: str = ""
    path: str = ""
    line: int = 0
    handler: bool = False
    included_by: int | None = None  # the dynamic include that brought it
    stored_name: str = ""  # takes the place of `name` in files, if that may hold a vault value


class Subject(Struct, frozen=True, omit_defaults=True):
    kind: str  # path, package, service, user or group
    name: str
    stored_name: str = ""  # takes the place of `name` in files, if that may hold a vault value


class Change(Struct, frozen=True, omit_defaults=True):
    """What a task changed, or in check mode would. No file keeps the last two."""

    subject: Subject | None = None
    unchecked: bool = False  # it has no check mode, so its effect cannot be known
    diffs: tuple[dict[str, Any], ...] = ()  # for the screen, in a run without --diff
    arguments: dict[str, Any] = {}  # of an unchecked task


class HostRecap(Struct, frozen=True):
    ok: int = 0
    changed: int = 0
    unreachable: int = 0
    failed: int = 0
    skipped: int = 0
    rescued: int = 0
    ignored: int = 0


def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="event", tag=_snake_case):
    at: float = field(default_factory=time.time)
    vaulted: bool = False  # in a live run: it comes from work that read a vault value
    withheld: bool = False  # in a file: its content was left out for that reason


class RunStarted(Event, frozen=True):
    playbooks: tuple[str, ...]
    folder: str
    forks: int
    check: bool = False
    diff: bool = False
    verbosity: int = 0
    inventory: tuple[str, ...] = ()
    limit: str = ""
    tags: tuple[str, ...] = ()
    skip_tags: tuple[str, ...] = ()
    start_at_task: str = ""
    confirm: bool = False
    step: bool = False
    applies_plan: bool = False
    extra_vars: tuple[str, ...] = ()  # names and "@files", never values
    options: dict[str, Any] = {}  # other flags by their settings' names; None where one could hold a secret


class PlaybookStarted(Event, frozen=True):
    path: str


class PlaybookFinished(Event, frozen=True):
    """Only when another playbook follows. The counts are those of the run so far."""

    recap: dict[str, HostRecap]


class HostsDescribed(Event, frozen=True):
    """The groups of each host, before the first play that has it."""

    groups: dict[str, tuple[str, ...]]


class PlayStarted(Event, frozen=True):
    """Once for each `serial` batch. With no hosts, nothing matched."""

    play_id: int
    name: str
    hosts: tuple[str, ...]  # this batch
    tasks: tuple[TaskInfo, ...]  # those known ahead, in order, without rescues and handlers; names not yet rendered
    strategy: str = "linear"
    batch: int = 1
    batches: int = 1
    check: bool = False
    later_hosts: tuple[str, ...] = ()  # with the first batch: those of the others
    later_plays: int = 0  # in this playbook and the next ones


class PlayFinished(Event, frozen=True):
    """The batch has ended."""

    play_id: int


class NoHostsLeft(Event, frozen=True):
    pass


class TaskStarted(Event, frozen=True):
    """Precedes a task's other events. Under a free strategy it comes again for each host."""

    task: TaskInfo
    check: bool = False
    silent: bool = False  # Ansible prints no banner for it


class HostStarted(Event, frozen=True):
    host: str
    task_id: int
    step: int  # this is the host's `step`th task of `steps` in this play; includes and rescues raise `steps`
    steps: int


class ItemStarted(Event, frozen=True):
    host: str
    task_id: int
    label: str
    number: int  # from 1
    total: int


class Outcome(Event, frozen=True):
    """The fields that a task's result and a loop item's share. Never sent itself."""

    host: str
    task_id: int
    status: Status
    result: dict[str, Any]  # as `register` would keep it; `diff` is there when diff mode is on
    delegate: str = ""  # as Ansible shows it: "name", or "name(address)"
    always_show: bool = False  # debug and assert print their result without -v
    no_log: bool = False
    error: str = ""  # for a failure: the cause and the place
    change: Change | None = None


class ItemFinished(Outcome, frozen=True):
    label: str = ""
    number: int = 0
    total: int = 0


class HostFinished(Outcome, frozen=True):
    """A task ended on a host. Meta actions and includes that succeed end so too, with `silent`."""

    seconds: float = 0.0
    looped: bool = False  # its items came as ItemFinished, and `result` has no `results`
    ignored: bool = False
    rescued: bool = False
    declined: bool = False  # it was skipped at a --confirm question
    silent: bool = False  # Ansible prints no line for it


class Retrying(Event, frozen=True):
    host: str
    task_id: int
    attempt: int  # the one that just failed, from 1
    retries_left: int
    result: dict[str, Any]
    delegate: str = ""


class AsyncPolled(Event, frozen=True):
    host: str
    task_id: int
    job_id: str
    finished: bool = False
    failed: bool = False


class Included(Event, frozen=True):
    task_id: int
    name: str  # the file's path, or the role's name
    hosts: tuple[str, ...]
    tasks: tuple[TaskInfo, ...] = ()
    label: str | None = None


class HandlerNotified(Event, frozen=True):
    host: str
    handler: str


class Output(Event, frozen=True):
    """Live output: any piece of the stream, not whole lines."""

    host: str
    task_id: int
    stream: str  # stdout or stderr
    text: str


class Log(Event, frozen=True):
    level: Level
    text: str
    host: str = ""
    printed: str = ""  # for a callback plugin's text: "during" the run, or at its "end"


class QuestionAsked(Event, frozen=True):
    """Comes again, with the same id, when its hosts change. Each new host key is a question of its own."""

    id: int
    question: Question
    title: str  # "sudo password for USER on HOST", "vault password", ...
    hosts: tuple[str, ...] = ()  # all that wait for it
    rejected: bool = False  # the last answer was wrong
    caution: str = ""  # e.g. that another attempt could lock the account
    shareable: bool = False  # the operator may choose between this host and every host with that login
    offer_previous: bool = False  # a password that is being held back may be released, with `UsePrevious`


class QuestionClosed(Event, frozen=True):
    id: int
    how: str  # answered, declined, withdrawn or expired


class HostHeld(Event, frozen=True):
    """A host waits for `ResolveHold`. Its HostFinished comes only once that is decided."""

    host: str
    task_id: int
    status: Status
    result: dict[str, Any]
    arguments: str  # the task's arguments as YAML, not rendered; empty under no_log
    error: str = ""


class HostReleased(Event, frozen=True):
    host: str
    decision: str


class Preview(Struct, frozen=True, omit_defaults=True):
    hosts: tuple[str, ...]  # those with this same preview
    diffs: tuple[dict[str, Any], ...] = ()
    note: str = ""  # e.g. that the task has no check mode
    arguments: tuple[dict[str, Any], ...] = ()  # of such a task, for each loop item; no file keeps them


class ChangeProposed(Event, frozen=True):
    """Under --confirm, or while a plan is applied: the run waits for `ResolveProposal`."""

    id: int
    task_id: int
    previews: tuple[Preview, ...]
    differs_from_plan: bool = False


class ProposalClosed(Event, frozen=True):
    id: int
    applied: bool
    and_the_rest: bool = False  # no later change will be proposed


class SteeringChanged(Event, frozen=True):
    forks: int
    paused: bool = False
    hold: bool = False
    stopping: bool = False


class WorkerStarted(Event, frozen=True):
    worker: int
    pid: int


class WorkerEnded(Event, frozen=True):
    worker: int
    reason: str = ""  # empty when it was told to end


class LockChanged(Event, frozen=True):
    state: str  # waiting, acquired or released
    pid: int
    host: str


class PluginLoaded(Event, frozen=True):
    kind: str
    name: str
    path: str
    worker: int | None = None  # None for the parent process


class RunFinished(Event, frozen=True):
    """Always the last event. `recap` is None if the run ended before any play."""

    exit_code: int
    recap: dict[str, HostRecap] | None = None
    pending_handlers: dict[str, tuple[str, ...]] = {}  # notified and not run: name to hosts
    custom_stats: dict[str, Any] = {}  # msgspec copies an empty default
    error: str = ""  # what ended the run early, with its place
    interrupted: bool = False
    declined: dict[str, tuple[str, ...]] = {}  # at --confirm questions: a task's name to hosts
