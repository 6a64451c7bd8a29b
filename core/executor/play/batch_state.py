"""Where each host of one `serial` batch is in its play, and which hosts are still in it."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import Any

from ...playbook.model import Block, RoleScope, Task
from ...variables.facts import GATHERED
from ...variables.manager import VariableManager
from . import play_iterator
from .handlers import Handlers
from .play_iterator import Cursor, NextTask
from .tally import Tally


class BatchState:
    def __init__(
        self,
        body: Block,
        hosts: list[str],
        play_hosts: list[str],
        handlers: Handlers,
        tally: Tally,
        variables: VariableManager,
    ) -> None:
        self.hosts = hosts
        self.ends_play = False
        self.ends_run = False
        self._play_hosts = play_hosts
        self._handlers = handlers
        self._tally = tally
        self._variables = variables
        self._cursors: dict[str, Cursor | None] = {host: None if tally.is_out(host) else Cursor(body) for host in hosts}
        self._unlisted: set[str] = set()  # not in `ansible_play_hosts`, though they have not failed
        self._roles_begun: set[tuple[int, str]] = set()
        self._roles_done: set[tuple[int, str]] = set()
        self._added_before = len(variables.added_hosts)  # a host added in a play is listed in it, but does not run
        # On the way out of a failed block. As in Ansible, one more failure does nothing until the host has moved.
        self._leaving: set[str] = set()
        self._steps: Counter[str] = Counter()
        self._hosts_changed()

    def peek(self, host: str) -> NextTask | None:
        """The host's next task, without moving it there."""
        self._variables.publish_groups()
        return play_iterator.advance(self._cursors[host], partial(self._passes_over, host))

    def move(self, host: str, to: NextTask) -> None:
        self._cursors[host] = to.cursor
        self._leaving.discard(host)
        if to.cursor.block.flush:
            self._handlers.mark_run(host, to.task)

    def count_step(self, host: str) -> tuple[int, int]:
        """For progress: which of its tasks the host now starts, and of how many."""
        self._steps[host] += 1
        return self._steps[host], self._steps[host] + play_iterator.tasks_left(self._cursors[host])

    def enter(self, host: str, blocks: list[tuple[int, Block]]) -> None:
        if cursor := self._cursors[host]:
            self._cursors[host] = play_iterator.enter(cursor, blocks)

    def flush_handlers(self, host: str) -> bool:
        """Returns whether any is due."""
        if not self.is_in_play(host):
            return False
        handlers = self._handlers.flush(host)
        if handlers:
            self.enter(host, [(0, handlers)])
        return handlers is not None

    def is_in_play(self, host: str) -> bool:
        return self._cursors[host] is not None

    def is_flushing(self, host: str) -> bool:
        return play_iterator.is_flushing(self._cursors[host])

    def would_be_rescued(self, host: str) -> bool:
        return play_iterator.would_be_rescued(self._cursors[host])

    def has_work_left(self, host: str) -> bool:
        cursor = self._cursors[host]
        while found := play_iterator.advance(cursor, partial(self._passes_over, host)):
            task, cursor = found
            if not task.implicit:
                return True
            if task.args.get("_raw_params") == "flush_handlers" and self._handlers.flush(host):
                return True
        return False

    def has_failed(self, host: str) -> bool:
        return host in self._tally.failed

    def active_hosts(self) -> list[str]:
        return [host for host in self.hosts if not self._tally.is_out(host)]

    def reachable_hosts(self) -> list[str]:
        return [host for host in self.hosts if host not in self._tally.unreachable]

    def fail(self, host: str) -> bool:
        """Returns whether a rescue takes the failure."""
        rescued = self.would_be_rescued(host)
        if host in self._leaving:
            return rescued
        before = self._cursors[host]
        after = self._cursors[host] = play_iterator.fail(before)
        if before and after and after.block is not before.block:
            self._leaving.add(host)
        if not rescued:
            self._tally.failed.add(host)
            self._hosts_changed()
        return rescued

    def fail_for_run(self, host: str) -> None:
        """As in Ansible, a rescue lets the host finish the play, but it stays failed for the run."""
        self.fail(host)
        self._tally.failed.add(host)
        self._hosts_changed()

    def mark_unreachable(self, host: str) -> None:
        self._tally.unreachable.add(host)
        self._cursors[host] = None
        self._hosts_changed()

    def clear_errors(self) -> None:
        """The hosts are back for later plays. One that has left this play stays out of it."""
        self._unlisted |= {host for host in self.hosts if self._tally.is_out(host)}
        self._tally.failed.difference_update(self.hosts)
        self._tally.unreachable.difference_update(self.hosts)
        self._cursors = {host: play_iterator.forgive(cursor) for host, cursor in self._cursors.items()}
        self._hosts_changed()

    def end_host(self, host: str) -> None:
        self._cursors[host] = None
        self._unlisted.add(host)
        self._hosts_changed()

    def end_batch(self) -> None:
        self._cursors = dict.fromkeys(self._cursors)

    def begin_role(self, host: str, role: RoleScope) -> None:
        self._roles_begun.add((role.key, host))

    def complete_role(self, host: str, role: RoleScope) -> None:
        """A role whose tasks were all skipped has not run, and so runs when it comes again."""
        if (role.key, host) in self._roles_begun:
            self._roles_done.add((role.key, host))

    def leave_role(self, host: str, role: RoleScope) -> None:
        if cursor := self._cursors[host]:
            self._cursors[host] = play_iterator.leave_role(cursor, role.key)

    def _hosts_changed(self) -> None:
        self._variables.set_progress(self._host_lists)

    def _host_lists(self) -> dict[str, Any]:
        gone = self._tally.failed | self._tally.unreachable | self._unlisted
        batch = [host for host in self.hosts if host not in gone]
        added = self._variables.added_hosts[self._added_before :]
        everyone = list(dict.fromkeys(self._play_hosts + added))
        return {
            "ansible_play_hosts_all": everyone,
            "ansible_play_hosts": [host for host in everyone if host not in gone],
            "ansible_play_batch": batch,
            "play_hosts": batch,
            "ansible_current_hosts": batch,
            "ansible_failed_hosts": [host for host in self.hosts if self.has_failed(host)],
        }

    def _passes_over(self, host: str, item: Task | Block, holder: Block) -> bool:
        if isinstance(item, Block):
            return False
        if holder.flush:
            return not self._handlers.is_due(host, item)
        # Task by task, since what a finished role imports is another role's, and may run again.
        if (role := item.scope.role) and not item.handler:
            return not role.allow_duplicates and (role.key, host) in self._roles_done
        gathers_facts = item.implicit and item.kind == "action"
        if gathers_facts and self._variables.settings.gathering == "smart":
            return bool(self._variables.facts(host).get(GATHERED))
        return False
