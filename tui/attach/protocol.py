"""Both processes: what passes between a run and a screen, as lines of JSON.

It is private, so both ends must be of one VERSION. `Hello` and `RunStatus` must stay readable by every other one.
"""

from __future__ import annotations

from msgspec import Struct

from ...core import commands
from ...core.events import RunStarted
from ...core.journal.format import AnyEvent
from ...plugins.callback.printer import MIN_WIDTH, Part
from ..model.digest import Digest
from ..model.feed import Beside, Burst, Rerun
from ..model.requests import Reply, Request
from ..model.snapshot import Snapshot
from ..model.typed_command import TypedCommand

VERSION = 2


class Hello(Struct, tag=True):
    """A screen's first line. The reply is a Welcome."""

    version: int
    watching: bool  # otherwise it wants the run's status alone
    ssh_agent: str = ""
    width: int = MIN_WIDTH


class Order(Struct, tag=True):
    command: commands.AnyCommand


class Ask(Struct, tag=True):
    number: int
    request: Request


class RunAgain(Struct, tag=True):
    hosts: tuple[str, ...]


class ApplyPlan(Struct, tag=True):
    hosts: tuple[str, ...] | None  # by default, those that the dry run was asked for
    unchecked_too: bool


class RunCommand(Struct, tag=True):
    command: TypedCommand
    hosts: tuple[str, ...]


class CancelCommand(Struct, tag=True):
    pass


class Terminate(Struct, tag=True):
    """Stop the run and end its process, as a signal would."""


class Leave(Struct, tag=True):
    """The reply is a Farewell. A screen that goes without this counts as lost."""

    width: int
    wait_for_end: bool


class RunStatus(Struct):
    ids: tuple[str, ...]  # of the run and its reruns
    start: RunStarted  # of the last of them
    paused: bool = False
    waiting: bool = False  # for an answer
    finished: bool = False


class Welcome(Struct, tag=True):
    """For a screen, a WholeBoard follows."""

    version: int
    status: RunStatus
    can_detach: bool = False
    unattended_limit: float = 0.0
    notice: str = ""


class WholeBoard(Struct, tag=True):
    """It comes again when a plan is applied, and in place of the news that a screen was too slow to take."""

    snapshot: Snapshot


class News(Struct, tag=True):
    messages: list[AnyEvent | Digest | Burst | Rerun | Beside]


class Answered(Struct, tag=True):
    number: int
    reply: Reply


class PrintedLine(Struct):
    parts: list[Part]
    stderr: bool


class Farewell(Struct, tag=True):
    """What stays on the terminal. If it comes unasked, the run's process is ending, and the screen should leave."""

    lines: list[PrintedLine]
    exit_code: int | None  # None while the run goes on


ToRun = Hello | Order | Ask | RunAgain | ApplyPlan | RunCommand | CancelCommand | Terminate | Leave
ToScreen = Welcome | WholeBoard | News | Answered | Farewell
