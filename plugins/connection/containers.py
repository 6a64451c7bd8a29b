"""Containers, through an engine's `exec` program: what all engines share, and Docker and Podman."""

from __future__ import annotations

import os
import shutil
from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from ...core.agent.bootstrap import Greeting, Interpreter
from ...core.agent.stream import Stream
from ...core.errors import CallboardError, UnreachableError
from ...core.transport.handshake import EndedError, Handshake, Prompter, python_failure
from ...core.transport.options import ConfigOption, split_words
from ...core.transport.plugins import Caller, Connection
from ...core.transport.process import Process


class Container(Connection):
    @abstractmethod
    def _command_line(self, program: list[str], *, terminal: bool) -> list[str]:
        """What runs the program in the container, with its input open."""

    def _environment(self) -> dict[str, str]:
        """What the engine's own program gets beside ours."""
        return {}

    def start_agent(self, interpreter: Interpreter, caller: Caller) -> tuple[Stream, Greeting]:
        process = self._start(interpreter.shell, interpreter.script())
        try:
            return process, Handshake(process, Prompter(caller)).greeting(interpreter)
        except EndedError as ended:
            if ended.in_shell:
                raise python_failure(ended) from None
            reason = ended.output or "the engine gave no answer."
            raise UnreachableError(f"Failed to connect to the container {self.context.address}: {reason}") from None

    def start_command(self, command: str, caller: Caller, *, asks: bool) -> Stream:
        return self._start(caller.context.executable, command)

    def explain(self, rc: int, output: str) -> CallboardError:
        return UnreachableError(f"The connection to the container was lost (exit code {rc}). {output}".strip())

    def shell_command(self) -> list[str]:
        return self._checked_line(split_words(self.context.shell, "executable"), terminal=True)

    def _checked_line(self, program: list[str], *, terminal: bool) -> list[str]:
        if self.context.address.startswith("-"):
            raise UnreachableError(f"{self.context.address!r} is not a container's name.")
        argv = self._command_line(program, terminal=terminal)
        if shutil.which(argv[0]) is None:
            raise CallboardError(f"{argv[0]} command not found in PATH.")
        return argv

    def _start(self, shell: str, command: str) -> Process:
        argv = self._checked_line([*split_words(shell, "executable"), "-c", command], terminal=False)
        try:
            return Process(argv, env=os.environ | self._environment(), silence=self.context.silence_timeout)
        except OSError as error:
            raise CallboardError(f"Could not run {argv[0]}: {error.strerror}.") from None


class _DockerLike(Container):
    @abstractmethod
    def _exec_command(self) -> list[str]:
        """The command line up to the options of `exec` that both engines have."""

    def _command_line(self, program: list[str], *, terminal: bool) -> list[str]:
        user = [f"--user={self.context.remote_user}"] if self.context.remote_user else []
        return [*self._exec_command(), *user, "-it" if terminal else "-i", self.context.address, *program]


class Docker(_DockerLike):
    options: ClassVar[Mapping[str, ConfigOption]] = {
        "address": ConfigOption(("ansible_host", "ansible_docker_host"), kind=str),
        "remote_user": ConfigOption(("ansible_user", "ansible_docker_user"), setting="remote_user", kind=str),
        "extra_args": ConfigOption(
            ("ansible_docker_extra_args",), ini=(("docker_connection", "extra_cli_args"),), kind=str
        ),
        "least_silence_timeout": ConfigOption(
            ("ansible_docker_timeout",),
            ini=(("docker_connection", "timeout"),),
            env=("ANSIBLE_DOCKER_TIMEOUT",),
            kind=int,
        ),
        "extra_env": ConfigOption(("ansible_docker_extra_env",)),
        "working_dir": ConfigOption(
            ("ansible_docker_working_dir",),
            ini=(("docker_connection", "working_dir"),),
            env=("ANSIBLE_DOCKER_WORKING_DIR",),
            kind=str,
        ),
        "privileged": ConfigOption(
            ("ansible_docker_privileged",),
            ini=(("docker_connection", "privileged"),),
            env=("ANSIBLE_DOCKER_PRIVILEGED",),
            kind=bool,
        ),
    }

    def _exec_command(self) -> list[str]:
        options = self.context.options
        environment = options["extra_env"] or {}
        if not isinstance(environment, Mapping):
            raise CallboardError("ansible_docker_extra_env must be a dictionary.")
        argv = ["docker", *split_words(options["extra_args"], "ansible_docker_extra_args"), "exec"]
        argv += [f"--env={name}={value}" for name, value in environment.items()]
        if options["working_dir"]:
            argv.append(f"--workdir={options['working_dir']}")
        if options["privileged"]:
            argv.append("--privileged")
        return argv


class Podman(_DockerLike):
    options: ClassVar[Mapping[str, ConfigOption]] = {
        "address": ConfigOption(("ansible_host", "ansible_podman_host"), kind=str),
        "remote_user": ConfigOption(("ansible_user",), setting="remote_user", kind=str),
        "executable": ConfigOption(
            ("ansible_podman_executable",), env=("ANSIBLE_PODMAN_EXECUTABLE",), default="podman", kind=str
        ),
        "extra_args": ConfigOption(
            ("ansible_podman_extra_args",),
            ini=(("defaults", "podman_extra_args"),),
            env=("ANSIBLE_PODMAN_EXTRA_ARGS",),
            kind=str,
        ),
    }

    def _exec_command(self) -> list[str]:
        options = self.context.options
        return [options["executable"], *split_words(options["extra_args"], "ansible_podman_extra_args"), "exec"]
