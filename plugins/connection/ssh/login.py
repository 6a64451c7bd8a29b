"""Starting ssh until it is logged in: its questions, and the failures that are worth another try."""

from __future__ import annotations

import random
import re
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property, partial
from typing import TypeVar

from ....core.errors import CallboardError, UnansweredError, UnreachableError
from ....core.questions import Attempt, Passage, Question, QuestionKind, Verdict
from ....core.runtime import display
from ....core.settings import Settings
from ....core.transport.handshake import EndedError, Handshake, RestartError, python_failure
from ....core.transport.plugins import Caller
from ....core.transport.process import Process
from .askpass import askpass
from .command_line import CommandLine
from .hang_up import end_of_penalty, note_unfinished
from .lead import Lead
from .prompts import SshPrompter

T = TypeVar("T")

FAILED = "Failed to connect to the host via ssh: "
SSH_FAILURE = 255

_DENIED = re.compile(r"Permission denied \(|Too many authentication failures")
_NO_WAY_ON = re.compile(r"stdio forwarding failed")  # the jump host let us in, but cannot reach the host
_CHANGED_KEY = re.compile(r"HOST IDENTIFICATION HAS CHANGED|[Hh]ost key for \S+ has changed")
# What sshd's MaxStartups and PerSourcePenalties look like from outside.
_TURNED_AWAY = re.compile(
    r"(?:kex|ssh)_exchange_identification: (?:Connection closed|read: Connection reset)|MaxStartups"
)
_JUMP_FAILED = re.compile(r"Host key verification failed|Could not resolve hostname|connect to host \S+ port")
_CHATTER = re.compile(r"debug|Authenticated (?:to|using) |Transferred: |Bytes per second: |Killed by signal")
_CROWD_PAUSES = (0.2, 0.4, 0.8, 1.6)
_PENALTY_OF_OTHERS = 30  # seconds
# In seconds, as timed under Ansible: people choose their number of retries to outlast a reboot.
_FIRST_RETRY_PAUSES = (0, 1, 3, 7, 15)
_LATER_RETRY_PAUSE = 30
_MOST_ABANDONED = 8
_HELPER_SECONDS = 10

_under_way: set[SshPrompter] = set()  # the logins of this process


class Login:
    def __init__(self, command_line: CommandLine, settings: Settings, caller: Caller) -> None:
        self._command_line = command_line
        self._settings = settings
        self._caller = caller
        self._carried: dict[Question, Attempt] = {}
        self._lead = Lead(None)
        self._was_left_unfinished = False
        self._crowded_out_at: float | None = None  # by our own open prompts
        self._has_warned = False

    def run(self, argv: list[str], wait: Callable[[Handshake], T]) -> tuple[Process, T]:
        """Nothing of a task has been sent by then, so to try again is always safe."""
        try:
            if self._command_line.may_use_proxy() and self._proxy:
                self._lead = Lead(self._caller.credentials.approach(self._proxy))
            logged_in = self._keep_trying(argv, wait)
            self._lead.passed()
            return logged_in
        except UnansweredError as error:
            raise UnreachableError(FAILED + str(error)) from None
        finally:
            self._lead.end(Passage.FAILED)
            for attempt in self._carried.values():
                attempt.report(Verdict.UNTRIED)

    def _keep_trying(self, argv: list[str], wait: Callable[[Handshake], T]) -> tuple[Process, T]:
        retry_pauses = _retry_pauses(self._caller.context.options["retries"])
        crowd_pauses = _crowd_pauses()
        abandoned = 0
        while True:
            try:
                return self._attempt(argv, wait)
            except RestartError as restart:
                self._was_left_unfinished = True
                if restart.gave_up:
                    note_unfinished()
                abandoned = abandoned + 1 if restart.gave_up else 0
                if abandoned > _MOST_ABANDONED:
                    raise UnreachableError(f"{FAILED}it keeps closing the connection before the login ends.") from None
            except EndedError as ended:
                pause = self._pause_when_turned_away(crowd_pauses) if _was_turned_away(ended.output) else None
                if pause is None and _may_pass(ended):
                    pause = next(retry_pauses, None)
                if pause is None:
                    raise self._failure(ended) from None
                self._caller.cancellation.sleep(pause)

    def _pause_when_turned_away(self, crowd_pauses: Iterator[float]) -> float | None:
        if _is_any_login_at_prompt():  # while our own open prompts are the crowd, there is no limit to the tries
            self._crowded_out_at = time.monotonic()
            return 1
        if pause := next(crowd_pauses, None):
            return pause
        if time.monotonic() > self._end_of_patience():
            return None
        if not self._has_warned:
            self._has_warned = True
            display.warn(
                f"The login to {self._caller.context.host} is turned away, probably as a penalty for those that were "
                "left unfinished while a question was open. It is tried again until the penalty is over."
            )
        return random.uniform(1, 2)

    def _end_of_patience(self) -> float:
        """A server that has never answered this login may close every connection, so it gets less."""
        end = end_of_penalty(self._settings.forks)
        if self._was_left_unfinished:
            return end
        return min(end, self._crowded_out_at + _PENALTY_OF_OTHERS) if self._crowded_out_at else 0.0

    def _attempt(self, argv: list[str], wait: Callable[[Handshake], T]) -> tuple[Process, T]:
        context = self._caller.context
        display.verbose(3, f"<{context.address}> ESTABLISH SSH CONNECTION FOR USER: {context.remote_user}")
        display.verbose(4, f"<{context.address}> SSH: EXEC {shlex.join(argv)}")
        has_flag = self._settings.ask_pass or bool(self._settings.connection_password_file)
        prompter = SshPrompter(self._caller, self._is_destination, self._lead, has_password_flag=has_flag)
        carried, self._carried = self._carried, {}
        prompter.carried = dict(carried)
        with ExitStack() as cleanup:
            cleanup.callback(self._after_attempt, prompter, carried)
            process = askpass().start(partial(start_ssh, argv, context.silence_timeout), prompter.prompts)
            cleanup.callback(askpass().release, process)
            _under_way.add(prompter)
            cleanup.callback(_under_way.discard, prompter)
            try:
                return process, wait(Handshake(process, prompter))
            except EndedError as ended:
                self._judge_ending(prompter, ended, was_carried=any(attempt.trial for attempt in carried.values()))
                raise

    def _after_attempt(self, prompter: SshPrompter, carried: dict[Question, Attempt]) -> None:
        self._carried |= prompter.for_next_login
        for question, attempt in carried.items():
            if self._carried.get(question) is not attempt:
                attempt.report(Verdict.UNTRIED)

    def _judge_ending(self, prompter: SshPrompter, ended: EndedError, *, was_carried: bool) -> None:
        """Judge the answers that were open when ssh ended. Raises if there is more to say than that it ended."""
        if _NO_WAY_ON.search(ended.output) or (ended.rc is not None and 0 <= ended.rc < SSH_FAILURE):
            prompter.judge(Verdict.ACCEPTED)
        elif _DENIED.search(ended.output):
            prompter.judge(Verdict.ACCEPTED, lambda asked: not self._is_to_blame(asked, ended.output))
            if prompter.judge(Verdict.REJECTED):
                raise RestartError
            if prompter.unanswered:
                raise prompter.unanswered
        elif ended.rc == SSH_FAILURE and (trials := self._password_trials(prompter)):
            # Some servers hang up at a wrong password, and all do after a long wait. A new login tells which it
            # was, and keeps the lock meanwhile, so that no other host tries the password.
            if prompter.waited and not was_carried:
                self._carried = trials
                prompter.pending = [(asked, attempt) for asked, attempt in prompter.pending if asked not in trials]
            prompter.judge(Verdict.UNCLEAR, lambda asked: asked in trials)
            prompter.judge(Verdict.UNTRIED)
            raise RestartError
        elif prompter.judge(Verdict.UNTRIED) and prompter.waited and not _CHANGED_KEY.search(ended.output):
            raise RestartError(gave_up=True)  # the server, or ssh's own timeout, gave up while we waited

    def _password_trials(self, prompter: SshPrompter) -> dict[Question, Attempt]:
        return {
            asked: attempt
            for asked, attempt in prompter.pending
            if attempt.trial and asked.kind is QuestionKind.SSH_PASSWORD and self._is_destination(asked.subject)
        }

    def _is_to_blame(self, asked: Question, output: str) -> bool:
        if asked.kind is QuestionKind.HOST_KEY:
            return False
        if asked.kind is QuestionKind.PASSPHRASE:  # a wrong one is asked for again, unless ssh is told not to
            return self._config.get("numberofpasswordprompts") in ("1", "2")
        if self._is_destination(asked.subject):
            return True
        passed_jump_host = f"@{self._config.get('hostname')}: Permission denied" in output
        return not passed_jump_host

    def _failure(self, ended: EndedError) -> CallboardError:
        context = self._caller.context
        output = without_chatter(ended.output)
        if ended.in_shell and ended.rc not in (SSH_FAILURE, None):
            return python_failure(EndedError(ended.rc, output, in_shell=True))
        if ended.rc is None:
            return UnreachableError(
                f"{FAILED}it has sent nothing for {context.silence_timeout} seconds. {output}".strip()
            )
        if _CHANGED_KEY.search(output):
            details = " ".join(line for line in output.splitlines() if re.match("Offending|SHA256:|Host key", line))
            return UnreachableError(
                f"{FAILED}the host key of {context.address} has changed, which may mean an attack. {details}",
                hint="If you expected this, remove the old key with ssh-keygen -R.",
            )
        if ended.rc == SSH_FAILURE or ended.rc < 0:
            return UnreachableError(FAILED + (output or "ssh ended without a message."))
        return UnreachableError(
            f"{FAILED}the login shell exited with {ended.rc} before it ran anything. {output}".strip()
        )

    def _is_destination(self, asker: str) -> bool:
        config = self._config
        if not asker or not self._proxy:
            return True
        destination = config.get("hostkeyalias", config.get("hostname", ""))
        return asker.lower() == destination.lower()

    @property
    def _proxy(self) -> str:
        """The jump hosts or the ProxyCommand, if there are any."""
        proxies = [self._config.get(key, "none") for key in ("proxyjump", "proxycommand")]
        return next((proxy for proxy in proxies if proxy != "none"), "")

    @cached_property
    def _config(self) -> dict[str, str]:
        output = run_quietly(self._command_line.build(first=("-G",))).stdout.decode(errors="replace")
        config = {}
        for line in output.splitlines():
            key, _, value = line.partition(" ")
            config[key] = value
        return config


def start_ssh(argv: list[str], silence: float | None = None, *, terminal_input: bool = False) -> Process:
    try:
        return Process(argv, env=askpass().environment(), silence=silence, terminal_input=terminal_input)
    except OSError as error:
        raise CallboardError(f"Could not run the ssh program '{argv[0]}': {error.strerror}.") from None


def run_quietly(argv: list[str]) -> subprocess.CompletedProcess[bytes]:
    """For the uses of ssh that do not connect."""
    try:
        return subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=_HELPER_SECONDS, start_new_session=True
        )
    except (OSError, subprocess.TimeoutExpired):
        return subprocess.CompletedProcess(argv, SSH_FAILURE, b"", b"")


def without_chatter(output: str) -> str:
    return "\n".join(line for line in output.splitlines() if not _CHATTER.match(line))


def _was_turned_away(output: str) -> bool:
    """A jump host that has failed for a reason of its own also closes the connection."""
    has_other_cause = any(pattern.search(output) for pattern in (_DENIED, _NO_WAY_ON, _JUMP_FAILED))
    return bool(_TURNED_AWAY.search(output)) and not has_other_cause


def _retry_pauses(retries: int) -> Iterator[float]:
    for retry in range(retries):
        yield _FIRST_RETRY_PAUSES[retry] if retry < len(_FIRST_RETRY_PAUSES) else _LATER_RETRY_PAUSE


def _crowd_pauses() -> Iterator[float]:
    """Of random length, so that the logins that were turned away together do not return together."""
    return (random.uniform(pause, 2 * pause) for pause in _CROWD_PAUSES)


def _is_any_login_at_prompt() -> bool:
    return any(prompter.prompts for prompter in _under_way.copy())


def _may_pass(ended: EndedError) -> bool:
    return ended.rc in (SSH_FAILURE, None) and not _CHANGED_KEY.search(ended.output)
