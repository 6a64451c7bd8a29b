"""Runs commands and moves files through a connection plugin written for Ansible, in the task's fork."""

from __future__ import annotations

import io
import re
import secrets
import shlex
import shutil
import tempfile
from collections.abc import Callable, Hashable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import IO, Any

from ...core.agent.bootstrap import SAY_SHELL_STARTED, SHELL_STARTED, noise_in
from ...core.errors import CallboardError, UnansweredError, UnreachableError
from ...core.plugin_api.connection import Completed, Target
from ...core.plugin_api.play_context import PlayContext
from ...core.questions import QuestionKind, Verdict
from ...core.runtime import display
from ...core.runtime.current import current
from ...core.settings import Settings
from ...core.transport.agentless import AgentlessTarget, Pythons
from ...core.transport.escalation import verdict_of
from ...core.transport.file_access import grant_failure, grant_script, needs_grant
from ...core.transport.handover import Upload
from ...core.transport.handshake import EndedError
from ...core.transport.plugins import Caller, become_for
from ...core.values import masking
from .become import AnsibleBecome
from .connections import AnsibleConnection
from .descriptions import setup_of
from .dialogue import Dialogue
from .patience import SilentPluginError, answer_in_time
from .sidecar.client import task_process
from .sidecar.logins import Outcome

_STARTED = re.compile(re.escape(SHELL_STARTED) + rb"\r*\n?")
_CLOSING_SECONDS = 10


class ShellConnection(AnsibleConnection):
    """What a worker has learnt of one host. As in Ansible, the plugin itself connects anew for each task."""

    def __init__(self, context: PlayContext, settings: Settings, directory: str) -> None:
        super().__init__(context, settings, directory)
        self.pythons: Pythons = {}
        self.has_logged_in = False
        self.asks_to_become: dict[Hashable, bool] = {}  # for each way of becoming that has worked

    def target(self, caller: Caller, other: Callable[[Caller], Target]) -> Target:
        return AgentlessTarget(PluginShell(self, caller), caller, self.pythons)


class PluginShell:
    def __init__(self, connection: ShellConnection, caller: Caller) -> None:
        self._connection = connection
        self._caller = caller
        self._context = caller.context
        self._setup = setup_of("connection", connection.full_name)
        self._who = f"The connection plugin '{connection.full_name}'"
        self._dialogue = Dialogue(caller)
        self._takes_input = False
        become = become_for(caller.context) if caller.context.escalates else None
        assert become is None or isinstance(become, AnsibleBecome)
        self._become = become

    def connect(self) -> None:
        with self._talking(), answer_in_time(self._who, self._context.silence_timeout):
            self._log_in()
            if self._become and self._become.identity() not in self._connection.asks_to_become:
                self._try_become(self._become)

    def run(self, command: str) -> Completed:
        self.connect()
        if self._become:
            return self._run_behind(self._become, command, b"")
        return Completed(*self._execute(command))

    def run_script(self, script: str, stdin: bytes) -> Completed:
        become = self._become
        asks = become and (self._connection.asks_to_become.get(become.identity()) or not become.carries_agent)
        if self._takes_input and not asks:  # where a prompt goes unanswered, our input would be tried as passwords
            return self._run_script(script, stdin)
        with self.handed_over(lambda: io.BytesIO(stdin)) as path:
            return self._run_script(f"exec <{shlex.quote(path)}; {script}", b"")

    @contextmanager
    def handed_over(self, content: Upload) -> Iterator[str]:
        directory = self._make_directory()
        path = f"{directory}/content"
        try:
            with tempfile.NamedTemporaryFile(prefix="callboard-") as local, content() as source:
                shutil.copyfileobj(source, local)
                local.flush()
                self._call("put", local.name, path)
            if needs_grant(self._context):
                self._grant(directory, path)
            yield path
        finally:
            self._remove(directory)

    @property
    def take_file(self) -> Callable[[str, IO[bytes]], None] | None:
        return None if self._become else self._take_file

    def _take_file(self, path: str, download: IO[bytes]) -> None:
        try:
            with tempfile.TemporaryDirectory(prefix="callboard-") as directory:
                self._call("fetch", path, f"{directory}/file")
                with open(f"{directory}/file", "rb") as file:
                    shutil.copyfileobj(file, download)
        finally:
            self._remove(path)

    def _log_in(self) -> None:
        connection = self._connection
        login = connection.login(self._context, no_log=current.no_log)
        task_process().at_end[id(connection)] = self._close
        try:
            self._takes_input = self._call("log_in", login, not connection.has_logged_in)
        except UnansweredError as error:
            raise UnreachableError(str(error)) from None
        connection.has_logged_in = True
        connection.wants_password |= self._dialogue.wanted_login_password

    def _close(self) -> None:
        try:
            with answer_in_time(self._who, _CLOSING_SECONDS):
                self._call("close")
        except CallboardError as error:
            display.warn(f"{self._who} failed to close: {error}")

    def _try_become(self, become: AnsibleBecome) -> None:
        """With a command that does nothing, so that the lock is held briefly, and trying again is safe."""
        asks = False
        while True:
            outcome, verdict = self._escalate(become, "true", b"", asks=asks)
            if SHELL_STARTED in outcome.stdout:
                self._connection.asks_to_become[become.identity()] = asks
                return
            if verdict is not Verdict.REJECTED and (asks or not outcome.lacks_password):
                raise self._become_failure(become, outcome, asked=asks)
            if not outcome.prompted:  # it may have been stopped in the middle of a command
                self._call("close")
                self._log_in()
            asks = True

    def _run_behind(self, become: AnsibleBecome, command: str, stdin: bytes) -> Completed:
        asks = self._connection.asks_to_become.get(become.identity(), False)
        with self._talking():
            outcome, _ = self._escalate(become, command, stdin, asks=asks)
        if started := _STARTED.search(outcome.stdout):
            return Completed(outcome.rc, outcome.stdout[started.end() :], outcome.stderr)
        self._connection.asks_to_become.pop(become.identity(), None)
        raise self._become_failure(become, outcome, asked=asks)

    def _escalate(self, become: AnsibleBecome, command: str, stdin: bytes, *, asks: bool) -> tuple[Outcome, Verdict]:
        password = self._dialogue.obtain(QuestionKind.BECOME) if asks else None
        in_shell = f"{self._context.shell} -c {shlex.quote(f'{SAY_SHELL_STARTED}; {command}')}"
        outcome: Outcome = self._call("escalate", become.escalation, in_shell, stdin, password)
        if not outcome.prompted:
            verdict = Verdict.UNTRIED
        elif SHELL_STARTED in outcome.stdout:
            verdict = Verdict.ACCEPTED
        else:
            verdict = verdict_of(become, EndedError(outcome.rc, _said(outcome), in_shell=False))
        self._dialogue.judge(QuestionKind.BECOME, verdict)
        return outcome, verdict

    def _become_failure(self, become: AnsibleBecome, outcome: Outcome, *, asked: bool) -> CallboardError:
        said = masking.without(self._context.secrets.values(), _said(outcome)) or f"exit code {outcome.rc}"
        hint = f"{self._who} does not answer password prompts." if asked and not outcome.prompted else ""
        return CallboardError(f"Could not become {self._context.become_user} with {become.name}: {said}", hint=hint)

    def _run_script(self, script: str, stdin: bytes) -> Completed:
        if self._become:
            return self._run_behind(self._become, script, stdin)
        return self._run_as_login_user(script, stdin)

    def _grant(self, directory: str, path: str) -> None:
        close = f"chmod 600 {shlex.quote(path)} && chmod 711 {shlex.quote(directory)}"
        done = self._run_as_login_user(f"{close} && {{ {grant_script(self._context, path)}; }}")
        if done.rc:
            raise grant_failure(self._context, _said(done))

    def _make_directory(self) -> str:
        name = f"callboard-{secrets.token_hex(8)}"
        own = _with_home_and_variables(self._context.remote_tmp)
        is_shared = needs_grant(self._context)
        choose = "for d in /var/tmp /tmp" if is_shared else f"mkdir -p {own}; for d in {own} /var/tmp /tmp"
        make = f'mkdir "$d/{name}" && cd "$d/{name}" && pwd && exit'
        done = self._run_as_login_user(f"umask 77; {choose}; do {make}; done; exit 1")
        if done.rc:
            raise UnreachableError(f"Failed to create temporary directory (exit code {done.rc}). {_said(done)}".strip())
        found = re.search(rf"^/.*{name}", done.stdout.decode(errors="surrogateescape"), re.MULTILINE)
        if found is None:
            raise CallboardError(f"{self._who} did not return the output of a command.")
        return found[0]

    def _remove(self, path: str) -> None:
        if self._caller.cancellation.reason is None:
            with suppress(CallboardError):
                self.connect()  # the fork may be a new one
                self._run_as_login_user(f"rm -rf -- {shlex.quote(path)}")

    def _run_as_login_user(self, script: str, stdin: bytes = b"") -> Completed:
        return Completed(*self._execute(f"{self._context.shell} -c {shlex.quote(script)}", stdin))

    def _execute(self, command: str, stdin: bytes = b"") -> tuple[int, bytes, bytes]:
        with self._talking():
            done: tuple[int, bytes, bytes] = self._call("execute", command, stdin)
        return done

    def _call(self, function: str, *args: Any) -> Any:
        number = id(self._connection)
        services = self._dialogue.services
        return task_process().call(f"connections:{function}", self._setup, number, *args, services=services)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        with closing(self._dialogue):
            try:
                yield
            except SilentPluginError:
                self._dialogue.close(Verdict.UNCLEAR)  # some wait for ever at the prompt that follows a wrong password
                raise
            except CallboardError as error:
                error.message = masking.without(self._context.secrets.values(), error.message)
                raise


def _with_home_and_variables(path: str) -> str:
    """A word in which the shell expands `~`, `~user` and `$NAME`."""
    home = re.match(r"~[\w.-]*(?:/|$)|", path)
    assert home
    rest = re.sub(r'(["`\\]|\$(?=\())', r"\\\1", path[home.end() :])
    return f'{home[0]}"{rest}"' if rest else home[0]


def _said(outcome: Outcome | Completed) -> str:
    return " ".join(f"{noise_in(outcome.stdout)} {noise_in(outcome.stderr)}".split())
