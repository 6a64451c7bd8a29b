"""Where each host of one `serial` batch is in its play, and which hosts are still in it."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import Any

from ...errors import ExitCode
from ...playbook.model import Block, RoleScope, Task
from ...runtime import display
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
        flushes = [task for task in body.tasks() if is_marker("flush_handlers", task)]
        self.last_flush = flushes[-1] if flushes else None
        self._cursors: dict[str, Cursor | None] = dict.fromkeys(hosts, Cursor(body))
        self._cursors.update(dict.fromkeys(tally.failed.intersection(hosts)))
        self._unlisted: set[str] = set()  # not in `ansible_play_hosts`, though they have not failed
        self._roles_begun: set[tuple[int, str]] = set()
        self._roles_done: set[tuple[int, str]] = set()
        self._added_before = len(variables.added_hosts)  # a host added in a play is listed in it, but does not run
        # Those that no rescue has taken. In Ansible these decide the exit code, and can differ from `tally.failed`.
        self._unrescued = set(tally.failed)
        self._winding_up: set[str] = set()  # failed by themselves, with an `always` still to run
        self._steps: Counter[str] = Counter()
        self._hosts_changed()

    def peek(self, host: str) -> NextTask | None:
        """The host's next task, without moving it there."""
        self._variables.publish_groups()
        if host in self._tally.unreachable:  # it keeps its place, in case its errors are cleared
            return None
        return play_iterator.advance(self._cursors[host], partial(self._passes_over, host))

    def move(self, host: str, to: NextTask) -> None:
        self._cursors[host] = to.cursor
        if to.cursor.block.flush:
            self._handlers.mark_run(host, to.task)
        elif to.task.handler:
            self._handlers.count_included(host, to.task)

    def count_step(self, host: str) -> tuple[int, int]:
        """For progress: which of its tasks the host now starts, and of how many."""
        self._steps[host] += 1
        return self._steps[host], self._steps[host] + play_iterator.tasks_left(self._cursors[host])

    def enter(self, host: str, blocks: list[tuple[int, Block]]) -> None:
        cursor = self._cursors[host]
        if cursor and not play_iterator.is_on_way_out(cursor):
            self._cursors[host] = play_iterator.enter(cursor, blocks)

    def flush_handlers(self, host: str) -> bool:
        """Returns whether any is due."""
        handlers, passed = self._handlers.flush(host)
        cursor = self._cursors[host]
        if not cursor or not self._handlers.is_notified(host):
            return False
        self._cursors[host] = play_iterator.enter(cursor, [(0, handlers)])._replace(done=passed)
        return True

    def drop_due_handlers(self) -> bool:
        """Returns whether there were any."""
        for host, cursor in self._cursors.items():
            if flush := play_iterator.flush_level(cursor):
                self._cursors[host] = flush.outer
        return self._handlers.drop_due()

    def is_in_play(self, host: str) -> bool:
        return self._cursors[host] is not None and host not in self._tally.unreachable

    def is_flushing(self, host: str) -> bool:
        return play_iterator.flush_level(self._cursors[host]) is not None

    def would_be_rescued(self, host: str) -> bool:
        return play_iterator.would_be_rescued(self._cursors[host])

    def has_work_left(self, host: str) -> bool:
        return self.peek(host) is not None

    def has_failed(self, host: str) -> bool:
        return host in self._tally.failed or host in self._unrescued

    def active_hosts(self) -> list[str]:
        return [host for host in self.hosts if not self._tally.is_out(host)]

    def reachable_hosts(self) -> list[str]:
        return [host for host in self.hosts if host not in self._tally.unreachable]

    def fail(self, host: str) -> bool:
        """Returns whether it counts as rescued."""
        cursor = self._cursors[host]
        if flush := play_iterator.flush_level(cursor):
            self._handlers.break_off(host, flush.done)
        self._cursors[host] = play_iterator.fail(cursor)
        if play_iterator.would_be_rescued(cursor):
            return True
        self._unrescued.add(host)
        if flush and play_iterator.top_block_has_rescue(cursor):
            return True  # as in Ansible, though the flush was past the reach of that rescue
        is_new = host in self._winding_up or host not in self._tally.failed
        self.mark_failed(host)
        if is_new and self.has_work_left(host):
            self._winding_up.add(host)
        return False

    def mark_failed(self, host: str) -> None:
        """A rescue may yet let the host finish this play, but it is left out of later ones."""
        self._winding_up.discard(host)
        self._tally.failed.add(host)
        self._hosts_changed()

    def mark_unreachable(self, host: str) -> None:
        self._tally.unreachable.add(host)
        self._hosts_changed()

    def clear_errors(self) -> None:
        """The hosts are back, but for this play not those that failed at its top level, nor in its lists of hosts."""
        self._unlisted |= {host for host in self.hosts if self._tally.is_out(host)}
        self._winding_up.clear()
        self._unrescued.difference_update(self.hosts)
        self._tally.failed.difference_update(self.hosts)
        self._tally.unreachable.difference_update(self.hosts)
        self._cursors = {host: play_iterator.forgive(cursor) for host, cursor in self._cursors.items()}
        self._hosts_changed()

    def end_host(self, host: str) -> None:
        self._end(host)
        self._unlisted.add(host)
        self._hosts_changed()

    def end_batch(self) -> None:
        for host in self.reachable_hosts():
            self._end(host)

    def finish(self) -> int:
        """Returns the exit code, should this batch be the last."""
        self._tally.failed |= self._unrescued
        # As in Ansible, one that is lost in its `always` counts once, but twice if a handler was running there.
        self._tally.failed -= {
            host for host in self._winding_up & self._tally.unreachable if not self.is_flushing(host)
        }
        if self.ends_run:
            return ExitCode.HOST_FAILED
        if self._tally.unreachable:
            return ExitCode.UNREACHABLE
        return ExitCode.HOST_FAILED if self._unrescued else ExitCode.OK

    def begin_role(self, host: str, role: RoleScope) -> None:
        self._roles_begun.add((role.key, host))

    def complete_role(self, host: str, role: RoleScope) -> None:
        """A role whose tasks were all skipped has not run, and so runs when it comes again."""
        if (role.key, host) in self._roles_begun:
            self._roles_done.add((role.key, host))

    def leave_role(self, host: str, role: RoleScope) -> None:
        cursor = self._cursors[host]
        if cursor is None:
            return
        self._cursors[host] = play_iterator.leave_role(cursor, role.key)

        def ends_a_role(task: Task) -> bool:
            return is_marker("role_complete", task) and not self._is_done(host, task.scope.role)

        if found := play_iterator.before_next(cursor, ends_a_role):
            place, marker = found
            if marker.scope.role and marker.scope.role.key != role.key:
                display.warn("As in Ansible, end_role skips only to the end of the next role that its own imports.")
                self._cursors[host] = place

    def _is_done(self, host: str, role: RoleScope | None) -> bool:
        return role is not None and not role.allow_duplicates and (role.key, host) in self._roles_done

    def _end(self, host: str) -> None:
        cursor = self._cursors[host]
        if play_iterator.is_nested_in_top_rescue(cursor):
            display.warn("As in Ansible, a host whose play is ended from a block or include in a rescue stays failed.")
            self._unrescued.add(host)
        elif cursor and host in self._unrescued and not play_iterator.is_top_block_failing(cursor):
            display.warn("As in Ansible, ending a host's play clears its failure inside an include or a nested block.")
            self._unrescued.discard(host)
            if host in self._winding_up:  # one that another's failure took along stays out of later plays
                self._tally.failed.discard(host)
        self._cursors[host] = None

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
        if is_marker("flush_handlers", item):
            if item is self.last_flush:  # the task that once notified them has not come by
                self._handlers.recall(host)
            # As in Ansible, a handler that a flush left undone keeps even the hosts that skipped that flush at it.
            return not (self._handlers.is_notified(host) or self._handlers.is_any_due())
        # Task by task, since what a finished role imports is another role's, and may run again.
        if (role := item.scope.role) and not item.handler:
            return self._is_done(host, role)
        gathers_facts = item.implicit and item.kind == "action"
        if gathers_facts and self._variables.settings.gathering == "smart":
            return bool(self._variables.facts(host).get(GATHERED))
        return False


def is_marker(action: str, task: Task) -> bool:
    return task.implicit and task.args.get("_raw_params") == action
