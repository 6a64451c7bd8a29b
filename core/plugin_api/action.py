"""Actions run in a worker and decide what a task does; modules are what they run on the host."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol

from msgspec import Struct

if TYPE_CHECKING:
    from ..loader import DataLoader
    from ..questions import Question
    from ..runtime.cancellation import Cancellation
    from ..runtime.rehearsal import Replay
    from ..settings import Settings
    from ..source import Origin
    from ..templating import Templar
    from .connection import Target
    from .play_context import PlayContext

Result = dict[str, Any]


class SetVariables(Struct, frozen=True):
    """Only effects change the run's state, so a host cannot do so through a key in its result.

    The one exception is a module's `ansible_facts`, which the executor cleans and stores.
    """

    source: Literal["set_fact", "include_vars"]
    values: dict[str, Any]
    cacheable: bool = False


class AddHost(Struct, frozen=True):
    """The executor sets the result's `changed`, since only the parent knows the inventory."""

    name: str
    groups: tuple[str, ...]
    variables: dict[str, Any]


class JoinGroup(Struct, frozen=True):
    """As for AddHost, the executor sets `changed`."""

    group: str
    parents: tuple[str, ...]


class SetStats(Struct, frozen=True):
    data: dict[str, Any]
    per_host: bool
    aggregate: bool


Effect = SetVariables | AddHost | JoinGroup | SetStats


class TaskContext(Protocol):
    """One run of one task, or of one loop item, for one host."""

    host: str
    delegate: str | None  # the delegate_to host
    name: str
    action: str  # as written
    origin: Origin | None
    args: dict[str, Any]  # rendered, with module_defaults, without omitted ones; free-form text is `_raw_params`
    check_mode: bool
    diff: bool
    no_log: bool  # an action may turn it on
    previewing: bool  # under --confirm: nothing may be changed, so what has no check mode is skipped
    async_seconds: int  # `run_module` honours it for the task's own module; the executor polls
    collections: tuple[str, ...]
    search_path: tuple[str, ...]  # ansible_search_path
    role_path: str | None
    settings: Settings
    loader: DataLoader
    templar: Templar  # `templar.variables` is the task's variables
    cancellation: Cancellation
    always_show: bool  # set it to have the result printed without -v
    effects: list[Effect]
    sent: list[str]  # private: the checksums of the files that it puts on the host, or in check mode would
    replay: Replay  # private

    @property
    def environment(self) -> dict[str, str]:
        """The `environment` keyword, merged and rendered."""

    @property
    def target_templar(self) -> Templar:
        """The variables of the host that is connected to: the delegate's, if there is one."""

    @property
    def play_context(self) -> PlayContext: ...

    @property
    def target(self) -> Target:
        """The host, as the task's become user. It connects on first use."""

    def run_module(self, name: str, args: Mapping[str, Any], *, own: bool = False) -> Result:
        """Run a module on the host. `own` marks the task's main module, which `async` applies to."""

    def run_action(self, name: str, args: Mapping[str, Any]) -> Result:
        """Run what a task of this name would run: its action if it has one, else its module."""

    def keywords(self) -> dict[str, Any]:
        """The task's keywords, inherited ones included."""

    def has_module(self, name: str) -> bool: ...

    def defaults_for(self, name: str, without: Container[str] = ()) -> dict[str, Any]:
        """The rendered `module_defaults` of another module, for actions such as `package` that pick one.

        Name the arguments that the task gives in `without`: their defaults may need a variable that is undefined.
        """

    def find_file(self, folder: str, name: str) -> str:
        """Find a source on the search path, in `files`, `templates` or `vars`. Raises MissingFileError."""

    def output(self, stream: str, data: bytes) -> None:
        """Show live output. It is decoded and masked, and dropped under no_log."""

    def ask(self, question: Question) -> str:
        """Ask the operator. Raises UnansweredError."""

    def time_limited(
        self, seconds: float, *, connect_timeout: int | None = None
    ) -> AbstractContextManager[TaskContext]:
        """The same task, whose work ends with TimedOutError when the time is up."""

    def on_controller(self) -> TaskContext:
        """The same task on this machine, without become."""

    def reset_connection(self) -> None:
        """Drop this host's links, in every worker."""


class Action(ABC):
    """Raise CallboardError to fail the task."""

    once_per_batch: ClassVar[bool] = False  # runs for the first host only, like add_host and pause
    supports_async: ClassVar[bool] = False
    supports_check_mode: ClassVar[bool] = True  # if not, the task is skipped in check mode
    changes_host: ClassVar[bool] = True  # if not, --confirm lets it run unasked
    takes_bare_text: ClassVar[bool] = False  # what is not key=value comes as `_raw_params`
    raw_arguments: ClassVar[frozenset[str]] = frozenset()  # given as written, like assert's `that`
    rehearsable: ClassVar[bool] = False  # private: it has no effect but through its calls to the host

    @abstractmethod
    def run(self, context: TaskContext) -> Result: ...


class Module(ABC):
    """What the module loader returns: an instance. The executor adds `stdout_lines` and `stderr_lines`."""

    honours_check_mode = True  # if that is not certain, as for a script, --confirm does not run it to find out
    rehearsable = False  # private, as for an action

    @abstractmethod
    def run(self, context: TaskContext, args: Mapping[str, Any]) -> Result: ...

    @abstractmethod
    def start_job(self, context: TaskContext, args: Mapping[str, Any]) -> Result:
        """Start it detached, for at most `context.async_seconds`. `async_status` follows it from there."""
