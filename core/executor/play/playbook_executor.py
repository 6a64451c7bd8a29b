"""Runs playbooks: play by play, and batch by batch."""

from __future__ import annotations

import itertools
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec.structs import replace

from ...errors import ExitCode, ParseError, UndefinedError
from ...events import Event, HostsDescribed, PlaybookFinished, PlaybookStarted, PlayFinished, PlayStarted
from ...playbook import keywords
from ...playbook.compiler import Compiler
from ...playbook.model import Block, Task
from ...playbook.play import Play
from ...playbook.reader import Playbook
from ...playbook.selection import keep_tagged, start_at, warn_of_unknown_tags
from ...playbook.strategies import own_strategy
from ...plugin_loader import strategy_loader
from ...runtime import display, vault_reads
from ...source import origin_of
from ...templating import OMIT, Templar, is_template
from ...variables.manager import VariableManager
from ..steering.stepper import Stepper
from ..steering.switches import Switches
from ..task_queue_manager import TaskQueueManager
from .batch import Batch
from .debts import Debts, PlayDebts
from .hooks import RunHooks
from .tally import Tally
from .vars_prompts import VarsPrompts


class PlaybookExecutor:
    def __init__(
        self,
        *,
        manager: TaskQueueManager,
        variables: VariableManager,
        switches: Switches,
        stepper: Stepper,
        vars_prompts: VarsPrompts,
        tally: Tally,
        debts: Debts,
        hooks: RunHooks,
        emit: Callable[[Event], None],
    ) -> None:
        self._manager = manager
        self._variables = variables
        self._settings = variables.settings
        self._switches = switches
        self._stepper = stepper
        self._vars_prompts = vars_prompts
        self._tally = tally
        self._debts = debts
        self._hooks = hooks
        self._later_plays = 0
        self._emit = emit
        self._start_at = self._settings.start_at_task
        self._play_numbers = itertools.count(1)
        self._described: set[str] = set()
        self._unreachable: set[str] = set()  # at the end of a batch: `clear_host_errors` lasts for one play only
        self._exit_code: int = ExitCode.OK

    def run(self, playbooks: list[Playbook]) -> int:
        compilers = [compiler for playbook in playbooks for compiler in playbook.plays]
        self._later_plays = len(compilers)
        for playbook in playbooks:
            if playbook is not playbooks[0]:
                self._emit(PlaybookFinished(self._tally.recap()))
            self._emit(PlaybookStarted(playbook.path))
            display.verbose(2, f"{len(playbook.plays)} plays in {playbook.path}")
            for compiler in playbook.plays:
                if not self._run_play(compiler):
                    break
            if self._exit_code:
                self._write_retry_file(playbook.path)
                return self._exit_code
        warn_of_unknown_tags(self._settings, {tag for compiler in compilers for tag in compiler.seen_tags})
        return self._exit_code

    def _run_play(self, compiler: Compiler) -> bool:
        """Returns whether the playbook goes on."""
        play, variables = compiler.play, self._variables
        self._manager.checkpoint()
        self._later_plays -= 1
        debts = self._debts.of_next_play(play)
        vault_reads.start_over()
        variables.enter(play.basedir)
        variables.set_progress(dict)
        self._vars_prompts.ask(play)
        templar = variables.templar(play, play.scope)
        patterns = play.patterns(templar)
        hosts = variables.match(patterns, keywords.setting(play.data, "order", templar))
        names = ("ansible_play_hosts_all", "ansible_play_hosts")
        variables.set_progress(lambda: dict.fromkeys(names, variables.match(patterns, None)))
        templar = variables.templar(play, play.scope)
        strategy = own_strategy(keywords.setting(play.data, "strategy", templar, self._settings.strategy))
        with vault_reads.apart() as reads:
            play.settle_name(templar)
        vaulted = reads.vault or vault_reads.is_in_vaulted_file(play.origin)
        if vaulted:
            vault_reads.add_names(["ansible_play_name"])
        heading = PlayStarted(next(self._play_numbers), play.name, (), (), strategy=str(strategy), vaulted=vaulted)
        heading = replace(heading, later_plays=self._later_plays)
        if not hosts:
            self._emit(heading)
            self._hooks.play_started(play, patterns, None)
            return True
        self._describe(hosts)
        batches = list(_batches(hosts, play.data.get("serial"), templar))
        body = self._body(compiler, templar)
        check = self._settings.check
        with suppress(UndefinedError):  # it may use each host's variables
            check = keywords.setting(play.data, "check_mode", templar, check)
        heading = replace(heading, batches=len(batches), check=check)
        self._tally.unreachable |= self._unreachable
        groups = variables.inventory.groups()
        play_hosts = variables.match(patterns, None)  # whatever the play's `order`
        goes_on = True
        was_any_left = False
        self._manager.begin_play()
        try:
            for number, members in enumerate(batches, 1):
                if number == 2 and any(map(is_template, compiler.seen_tags)):  # `keep_tagged` now renders them
                    body = self._body(compiler, templar)
                remaining = self._from_start(body)
                if groups is not variables.inventory.groups():  # a batch has changed the inventory
                    groups = variables.inventory.groups()
                    play_hosts = variables.match(patterns, None)
                batch = self._make_batch(compiler, remaining, members, play_hosts, debts)
                batch.handlers.was_any_left = was_any_left
                active = batch.state.active_hosts()
                listed = tuple(active or members)
                later = tuple(hosts[len(members) :]) if number == 1 else ()
                started = replace(heading, hosts=listed, later_hosts=later, tasks=remaining.outline(), batch=number)
                self._emit(replace(started, at=time.time()))
                self._hooks.play_started(play, patterns, batch)
                losses = self._tally.losses()
                self._run_batch(batch, strategy, heading.play_id)
                was_any_left = batch.handlers.was_any_left
                self._unreachable |= self._tally.unreachable
                self._exit_code = batch.state.finish()
                goes_on &= not batch.state.ends_run
                if batch.state.ends_play:
                    break
                if self._tally.losses() - losses == len(members):
                    return False
                if batch.state.ends_run and number < len(batches):
                    cause = "a host of this batch was unreachable, or had failed in an earlier play"
                    display.warn(f"As in Ansible, max_fail_percentage lets the next batch run, since {cause}.")
        finally:
            self._manager.end_play()
        return goes_on

    def _make_batch(
        self, compiler: Compiler, body: Block, hosts: list[str], play_hosts: list[str], debts: PlayDebts
    ) -> Batch:
        return Batch(
            compiler=compiler,
            body=body,
            hosts=hosts,
            play_hosts=play_hosts,
            manager=self._manager,
            variables=self._variables,
            switches=self._switches,
            stepper=self._stepper,
            tally=self._tally,
            debts=debts,
            emit=self._emit,
        )

    def _run_batch(self, batch: Batch, strategy: str, play_id: int) -> None:
        self._manager.expect_hosts(len(batch.state.hosts))
        try:
            run_strategy = strategy_loader.get(strategy, batch.play.scope.collections)
            run_strategy(batch)
        finally:
            for handler, host in batch.handlers.close(batch.state.hosts):
                self._tally.pending_handlers[handler].append(host)
            self._tally.vaulted |= batch.handlers.is_pending_vaulted(batch.renderer.vaulted_names)
            self._emit(PlayFinished(play_id))

    def _describe(self, hosts: list[str]) -> None:
        new = [host for host in hosts if host not in self._described]
        if new:
            self._described.update(new)
            group_names = self._variables.inventory.group_names
            self._emit(HostsDescribed({host: tuple(map(str, group_names(host))) for host in new}))

    def _body(self, compiler: Compiler, templar: Templar) -> Block:
        play = compiler.play
        force_handlers = keywords.setting(play.data, "force_handlers", templar, self._settings.force_handlers)
        parts: list[Task | Block] = [play.body(force_handlers)]
        if keywords.setting(play.data, "gather_facts", templar, self._settings.gathering != "explicit"):
            parts.insert(0, _gathering_task(play))
        return keep_tagged(Block(parts), self._settings, partial(self._variables.templar, play), compiler.seen_tags)

    def _from_start(self, body: Block) -> Block:
        if self._start_at is None:
            return body
        rest = start_at(body, self._start_at)
        if rest is None:
            return Block([])
        self._start_at = None
        return rest

    def _write_retry_file(self, playbook: str) -> None:
        hosts = sorted(self._tally.failed | self._tally.unreachable)
        if not self._settings.retry_files_enabled or self._settings.ad_hoc or not hosts:
            return
        directory = self._settings.retry_files_save_path or os.path.dirname(os.path.abspath(playbook))
        path = os.path.join(directory, os.path.splitext(os.path.basename(playbook))[0] + ".retry")
        try:
            os.makedirs(directory, exist_ok=True)
            with open(path, "w", encoding="utf-8") as file:
                file.writelines(f"{host}\n" for host in hosts)
        except OSError as error:
            display.warn(f"Could not create the retry file '{path}': {error.strerror}.")
        else:
            display.info(f"\tto retry, use: --limit @{path}")


def _gathering_task(play: Play) -> Task:
    scope = play.scope
    inherited = {name: value for name, value in scope.keywords.items() if name != "run_once"}
    scope = replace(scope, tags=scope.tags or ("always",), when=play.imported_when, keywords=inherited)
    options = {key: play.data[key] for key in ("gather_subset", "gather_timeout", "fact_path") if play.data.get(key)}
    return Task(
        "ansible.legacy.gather_facts", options, scope, name="Gathering Facts", origin=play.origin, implicit=True
    )


def _batches(hosts: list[str], serial: Any, templar: Templar) -> Iterator[list[str]]:
    wanted = [size for size in keywords.as_tuple(templar.render(serial)) if size is not OMIT]
    sizes = [_batch_size(size, len(hosts), serial) for size in wanted or [0]]
    start = 0
    for size in itertools.chain(sizes, itertools.repeat(sizes[-1])):
        end = start + size if size > 0 else len(hosts)
        yield hosts[start:end]
        if end >= len(hosts):
            return
        start = end


def _batch_size(size: Any, total: int, written: Any) -> int:
    try:
        if isinstance(size, str) and size.endswith("%"):
            return int(float(size[:-1]) / 100 * total) or 1
        return int(size)
    except (ValueError, TypeError, OverflowError):
        raise ParseError(f"'serial' must be a number or a percentage, not {size!r}.", origin_of(written)) from None
