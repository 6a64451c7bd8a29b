"""What connection and become plugins implement."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar, Protocol

from msgspec import Struct

from ..agent.bootstrap import Greeting, Interpreter
from ..agent.stream import Stream
from ..errors import CallboardError
from ..plugin_api.connection import Target
from ..plugin_api.play_context import PlayContext
from ..plugin_loader import PluginLoader, become_loader, connection_loader
from ..questions import Credentials
from ..runtime.cancellation import Cancellation
from ..settings import Settings
from ..templating import Templar
from ..values.identity import identity_of
from .options import ConfigOption


class Caller(Struct, frozen=True):
    """The task on whose behalf something is started."""

    context: PlayContext
    credentials: Credentials
    cancellation: Cancellation


class Ending(Protocol):
    """A program that is on its way out."""

    ended: threading.Event

    def kill(self) -> None: ...


def agent_ended(rc: int, output: str) -> CallboardError:
    return CallboardError(f"The agent ended unexpectedly, with exit code {rc}. {output}".strip())


class BaseConnection:
    """A way to reach one host.

    `address`, `port`, `remote_user` and `least_silence_timeout` among its options reach PlayContext.
    """

    options: ClassVar[Mapping[str, ConfigOption]] = {}
    is_local: ClassVar[bool] = False  # all such hosts are this machine, and share their agents

    def __init__(self, context: PlayContext, settings: Settings, directory: str) -> None:
        self.context = context  # that of the first task; later ones agree with it on `identity`
        self.settings = settings
        self.directory = directory  # the playbook's

    @classmethod
    def for_tasks(cls, name: str) -> type[BaseConnection]:
        """The class that serves tasks, which may take a while to work out. Raises CallboardError if none can."""
        return cls

    @classmethod
    def options_for(cls, templar: Templar) -> Mapping[str, ConfigOption]:
        return cls.options

    @classmethod
    def become_plugin(cls, name: str) -> type[Become]:
        plugin: type[Become] = _load(become_loader, name, f"There is no become method named '{name}'.")
        return plugin.for_tasks(name)

    @classmethod
    def adjust(cls, context: PlayContext) -> PlayContext:
        """The last word on a task's context."""
        return context

    @classmethod
    def identity(cls, context: PlayContext, directory: str) -> Hashable:
        """Tasks with equal identities share a connection."""
        return context.host, id(cls), identity_of(context.options)

    def shell_command(self) -> list[str]:
        """The program that gives the operator a shell on the host, on the terminal that it is started from."""
        raise CallboardError(f"The connection '{self.context.connection}' cannot open a shell.")

    def reset(self) -> None:
        """See to it that nothing of this login serves the next."""
        return

    def close(self) -> Sequence[Ending]:
        """End whatever is kept beside the agent, without blocking. Returns the programs that are on their way out."""
        return []


class Connection(BaseConnection, ABC):
    """One that can talk to a program while it runs, and so carries the agent."""

    @abstractmethod
    def start_agent(self, interpreter: Interpreter, caller: Caller) -> tuple[Stream, Greeting]:
        """Have a shell on the host run `interpreter.command()`, and wait for its greeting."""

    @abstractmethod
    def start_command(self, command: str, caller: Caller, *, asks: bool) -> Stream:
        """Run a shell command without Python. If it `asks` for a password, give it a terminal where possible."""

    def needs_watcher(self, caller: Caller) -> bool:
        """Whether a command would outlive its stream, and its shell can start the watcher that prevents this."""
        return True

    def explain(self, rc: int, output: str) -> CallboardError:
        """Why the agent's program has ended."""
        return agent_ended(rc, output)

    def check_command(self, rc: int, output: str) -> None:
        """Raise UnreachableError if a command's exit code is really that of a failed connection.

        Raise NotRunError if the command is known not to have started.
        """
        return


class AgentlessConnection(BaseConnection, ABC):
    """One that gives a target of its own kind. It lasts for a play."""

    @abstractmethod
    def target(self, caller: Caller, other: Callable[[Caller], Target]) -> Target:
        """`other` gives the target of another connection."""


class Become(ABC):
    """A way to run a command as another user. Its options include `become_user`, and the secret `become_pass`."""

    name: ClassVar[str]
    leaves_terminal: ClassVar[bool] = False  # its command has a session of its own, which no hang-up reaches
    carries_agent: ClassVar[bool] = True  # it passes its command's input and output on as they are
    options: ClassVar[Mapping[str, ConfigOption]]

    def __init__(self, context: PlayContext) -> None:
        self.context = context

    @classmethod
    def for_tasks(cls, name: str) -> type[Become]:
        """As for a connection."""
        return cls

    def identity(self) -> Hashable:
        """Tasks with equal identities share an agent."""
        return self.wrap("")

    @abstractmethod
    def wrap(self, command: str) -> str:
        """The shell command that runs `command`, itself a quoted program and arguments, as the become user."""

    @abstractmethod
    def password_owner(self, line: str) -> str | None:
        """If this unfinished line asks for a password, whose; else None."""

    def own_words(self, prompt: str) -> str:
        """Any other prompt, without what the method has put around it."""
        return prompt

    def policy_command(self, *, as_root: bool) -> str | None:
        """A shell command that lists the login user's rules without asking anything, as that user or behind become."""
        return None

    def limits_time(self, policy: str) -> bool:
        """Whether that list has a limit on how long a command may run."""
        return False

    def protect(self, script: str) -> str:
        """A form of the shell script that reaches its shell unchanged through `wrap`."""
        return script


def connection_plugin(name: str) -> type[BaseConnection]:
    plugin: type[BaseConnection] = _load(connection_loader, name, f"the connection plugin '{name}' was not found.")
    return plugin.for_tasks(name)


def become_for(context: PlayContext) -> Become:
    return connection_plugin(context.connection).become_plugin(context.become_method)(context)


def _load(loader: PluginLoader, name: str, if_missing: str) -> Any:
    if loader.find(name) is None:
        raise CallboardError(if_missing, hint=loader.missing(name).hint)
    return loader.get(name)
