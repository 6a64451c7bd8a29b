"""Folds a run's events into the board's state. No I/O and no clock: a replay gives what the live run gave."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, cast

from msgspec.structs import replace

from ...core import events
from ...core.events import Level, Log, TaskInfo
from ..plurals import counted
from .digest import LONGEST_SUMMARY, Digest, cause, first_line, last_line
from .engine import Engine
from .estimate import Timeline
from .feed import LOG_ENTRIES, Beside, Burst, Message, Rerun
from .records import FAILURES, TOLERATED, Host, Item, JobRecord, Play, State, Task
from .tails import Tails

ITEMS_PER_JOB = 500  # as many again are kept of those that failed
_SLOW_AFTER = 5.0
_SLOW_FACTOR = 3
_UNUSUAL_SHARE = 0.25


class Board:
    def __init__(self) -> None:
        self.started: events.RunStarted | None = None
        self.finished: events.RunFinished | None = None
        self.ended = False  # also true for a journal that was cut off
        self.last_event_at = 0.0
        self.playbook = ""
        self.steering = events.SteeringChanged(forks=0)
        self.plays: list[Play] = []
        self.tasks: dict[int, Task] = {}
        self.hosts: dict[str, Host] = {}
        self.running: dict[str, JobRecord] = {}
        self.failures: list[JobRecord] = []  # tolerated and held ones too, in the order in which they came
        self.questions: dict[int, events.QuestionAsked] = {}
        self.proposals: dict[int, events.ChangeProposed] = {}
        self.log: deque[Log] = deque(maxlen=LOG_ENTRIES)
        self.logged = 0
        self.warnings = 0
        self.tails = Tails()
        self.engine = Engine()
        self.timeline = Timeline()
        self.rerun_hosts: tuple[str, ...] = ()
        self.asking: set[str] = set()
        self.changes = 0  # how many results are among the changes, which are fetched when they are shown
        self.has_unchecked = False
        self.beside: Board | None = None  # of the operator's last command
        self.revision = 0
        self._handlers: dict[type, Callable[[Any], None]] = {
            events.RunStarted: self._run_started,
            events.PlaybookStarted: self._playbook_started,
            events.HostsDescribed: self._hosts_described,
            events.PlayStarted: self._play_started,
            events.PlayFinished: self._play_finished,
            events.NoHostsLeft: self._no_hosts_left,
            events.TaskStarted: self._task_started,
            events.Included: self._included,
            events.HostStarted: self._host_started,
            events.ItemStarted: self._item_started,
            events.Retrying: self._retrying,
            events.AsyncPolled: self._async_polled,
            Burst: self._output,
            Digest: self._result,
            events.HostHeld: self._host_held,
            events.HostReleased: self._host_released,
            events.QuestionAsked: self._question_asked,
            events.QuestionClosed: self._question_closed,
            events.ChangeProposed: self._change_proposed,
            events.ProposalClosed: self._proposal_closed,
            events.SteeringChanged: self._steering_changed,
            events.Log: self._log,
            events.WorkerStarted: self._engine_changed,
            events.WorkerEnded: self._engine_changed,
            events.LockChanged: self._engine_changed,
            events.PluginLoaded: self._engine_changed,
            Rerun: self._rerun,
            Beside: self._beside,
            events.RunFinished: self._run_finished,
        }

    def apply(self, messages: Iterable[Message]) -> None:
        for message in messages:
            self.revision += 1
            if message.at > self.last_event_at:
                self.last_event_at = message.at
            if handler := self._handlers.get(type(message)):
                handler(message)
            if type(message) in Timeline.KINDS:
                self.timeline.apply(cast(events.Event, message))

    def end(self) -> None:
        """Nothing more will come: whatever is still open stays unfinished."""
        self.ended = True
        self.revision += 1
        self.questions.clear()
        self.proposals.clear()
        self._mark_asking_hosts(self.last_event_at)
        for job in list(self.running.values()):
            self._end_job(job, State.STOPPED, self.last_event_at, job.elapsed(self.last_event_at))

    @property
    def play(self) -> Play | None:
        return self.plays[-1] if self.plays else None

    @property
    def held_hosts(self) -> list[Host]:
        return [self.hosts[name] for name in self.running if self.hosts[name].held]

    @property
    def failed_hosts(self) -> list[str]:
        return [host.name for host in self.hosts.values() if host.verdict in FAILURES]

    @property
    def is_dry_run(self) -> bool:
        return bool(self.started and self.started.check)

    @property
    def has_command_running(self) -> bool:
        return bool(self.beside and not self.beside.ended)

    @property
    def all_questions(self) -> dict[int, events.QuestionAsked]:
        """With those of the operator's own command, whose ids are negative."""
        return self.questions | self.beside.questions if self.beside else self.questions

    @property
    def needs_an_answer(self) -> bool:
        questions = any(asked.question.seconds is None for asked in self.all_questions.values())
        return questions or bool(self.proposals or self.held_hosts)

    def short_path(self, path: str) -> str:
        """From the directory of the run, or else from the playbook's."""
        run_directory = self.started.folder if self.started else ""
        for directory in (run_directory, os.path.dirname(self.playbook)):
            if directory.strip("/") and path.startswith(f"{directory}/"):
                return path[len(directory) + 1 :]
        return path

    def is_slow(self, job: JobRecord, now: float) -> bool:
        """Whether it has taken several times as long as it took most other hosts."""
        elapsed = job.elapsed(now)
        if job.state is not State.RUNNING or job.waiting_since or elapsed < _SLOW_AFTER:
            return False
        task = self.tasks[job.task_id]
        ended = len(task.jobs) - task.running
        unusual = ended > 0 and task.running <= max(1.0, len(task.jobs) * _UNUSUAL_SHARE)
        usual_seconds = task.host_seconds / max(1, ended - task.counts[State.SKIPPED])
        return unusual and elapsed > _SLOW_FACTOR * usual_seconds

    def _run_started(self, event: events.RunStarted) -> None:
        if self.started and self.rerun_hosts:
            event = replace(event, limit=self.started.limit)  # the board still has all of those hosts
        self.started = event
        self.playbook = event.playbooks[0] if event.playbooks else ""
        if not self.steering.forks:
            self.steering = events.SteeringChanged(forks=event.forks)

    def _rerun(self, rerun: Rerun) -> None:
        """Every host keeps what it has done, and the others their verdicts too."""
        self.rerun_hosts = rerun.hosts
        self.changes += 1  # those of an earlier dry run go
        self.finished = None
        self.ended = False
        self.steering = events.SteeringChanged(self.steering.forks, hold=self.steering.hold)
        self.timeline = Timeline()
        again = set(rerun.hosts)
        self.failures = [job for job in self.failures if job.host not in again]
        for host in map(self._host, rerun.hosts):
            host.verdict = State.CHANGED if State.CHANGED in host.marks else State.PENDING
            host.recap = None
            host.ahead = 0

    def _beside(self, news: Beside) -> None:
        if self.beside is None or isinstance(news.messages[0], events.RunStarted):
            self.beside = Board()
        self.beside.apply(news.messages)

    def _playbook_started(self, event: events.PlaybookStarted) -> None:
        self.playbook = event.path

    def _hosts_described(self, event: events.HostsDescribed) -> None:
        for name, groups in event.groups.items():
            self._host(name).groups = groups

    def _play_started(self, event: events.PlayStarted) -> None:
        play = self.play
        if play is None or event.batch == 1:
            play = Play(event.play_id, event.name, [self._new_task(info) for info in event.tasks])
            play.all_hosts = event.hosts + event.later_hosts
            play.later_plays = event.later_plays
            self.plays.append(play)
        play.hosts = event.hosts
        play.strategy = event.strategy
        play.position = -1
        play.batch, play.batches = event.batch, event.batches
        play.was_cut_short = False
        for name in event.hosts + event.later_hosts:
            host = self._host(name)
            host.step = 0
            host.ahead = 0 if host.verdict in FAILURES else len(event.tasks)
        if not event.hosts:
            self._log(Log(Level.INFO, f"No hosts matched the play '{event.name}'.", at=event.at))

    def _play_finished(self, event: events.PlayFinished) -> None:
        if self.play and not (self.steering.stopping or self.play.was_cut_short):
            for name in self.play.hosts:
                host = self.hosts[name]
                if host.verdict not in FAILURES:
                    host.ahead = 0

    def _no_hosts_left(self, event: events.NoHostsLeft) -> None:
        self._log(Log(Level.INFO, "No more hosts left.", at=event.at))
        if self.play:
            self.play.was_cut_short = True

    def _task_started(self, event: events.TaskStarted) -> None:
        task = self._placed_task(event.task)
        task.info, task.silent = event.task, event.silent
        if self.play and task is not self.play.task:
            self.play.position = _find(self.play, task)

    def _included(self, event: events.Included) -> None:
        if play := self.play:
            parent = self.tasks.get(event.task_id)
            place = _find(play, parent) + 1 if parent else play.position + 1
            while parent and place < len(play.tasks) and play.tasks[place].depth > parent.depth:
                place += 1
            new = [self._new_task(info) for info in event.tasks if info.id not in self.tasks]
            play.tasks[place:place] = new
            if place <= play.position:
                play.position += len(new)

    def _host_started(self, event: events.HostStarted) -> None:
        host = self._host(event.host)
        host.step = event.step
        host.ahead = max(0, event.steps - event.step)
        if host.play_number != len(self.plays):
            host.play_number = len(self.plays)
            if host.verdict in FAILURES:  # only `clear_host_errors` lets it into another play
                host.verdict = State.CHANGED if State.CHANGED in host.marks else State.OK
        self._job(host, event.task_id, event.at)

    def _item_started(self, event: events.ItemStarted) -> None:
        job = self._job(self._host(event.host), event.task_id, event.at)
        job.note = f"{event.number}/{event.total}"
        job.summary = first_line(event.label)

    def _retrying(self, event: events.Retrying) -> None:
        job = self._job(self._host(event.host), event.task_id, event.at)
        later = max(0, event.retries_left - 1)  # the retry that now begins is among those left
        job.note = f"retry {event.attempt}/{event.attempt + later}"
        job.summary = cause(event.result, "") or job.summary

    def _async_polled(self, event: events.AsyncPolled) -> None:
        self._job(self._host(event.host), event.task_id, event.at).note = "async"

    def _output(self, burst: Burst) -> None:
        host = self._host(burst.host)
        job = host.jobs[-1] if host.jobs else None
        if job is None or job.task_id != burst.task_id:
            return
        tail = self.tails.extend(job, burst.tail)
        job.revision += 1
        if job is host.current:
            job.summary = last_line(tail.ending(LONGEST_SUMMARY * 8)) or job.summary

    def _result(self, result: Digest) -> None:
        host = self._host(result.host)
        job = self._job(host, result.task_id, result.at - result.seconds)
        job.fingerprint = hash((job.fingerprint, result.fingerprint))
        job.has_diff |= result.has_diff
        self.changes += result.is_change
        self.has_unchecked |= result.unchecked
        if result.label is not None:
            _add_item(job, Item(result.label, result.state, result.summary, result.handle))
            return
        job.handle = result.handle
        self._set_waiting(job, False, result.at)
        job.summary = self._final_summary(job, result)
        host.last_line = job.summary or host.last_line
        self._end_job(job, result.state, result.at, max(0.0, result.seconds - job.waited))
        task = self.tasks[job.task_id]
        if result.silent and task.silent and result.state <= State.OK:
            del host.jobs[-1], host.marks[-1]

    def _final_summary(self, job: JobRecord, result: Digest) -> str:
        if not job.items:
            if result.summary or not self.tails.get(job):
                return result.summary
            return job.summary  # the last line of its live output
        worst = max(reversed(job.items), key=lambda item: item.state)
        if worst.state in FAILURES:
            return f"{worst.label}: {worst.summary}"
        if result.state > State.CHANGED:
            return result.summary
        changed = [item.label for item in job.items if item.state is State.CHANGED]
        if changed:
            return first_line(f"changed {', '.join(changed)}")
        return f"{counted(len(job.items) + job.items_left_out, 'item')}, none changed"

    def _host_held(self, event: events.HostHeld) -> None:
        host = self._host(event.host)
        job = self._job(host, event.task_id, event.at)
        host.held = event
        job.note = "held"
        job.summary = cause(event.result, event.error)
        if job.state is not State.WAITING:
            self.failures.append(job)
        self._set_state(job, State.WAITING)
        self._set_waiting(job, True, event.at)

    def _host_released(self, event: events.HostReleased) -> None:
        host = self._host(event.host)
        job = host.current
        if host.held and job:
            self.failures.remove(job)
            self._set_state(job, State.RUNNING)
            self._set_waiting(job, False, event.at)
            job.note = ""
            if event.decision == "retry":
                job.restart(event.at)
                self.tails.forget(job)
        host.held = None

    def _question_asked(self, event: events.QuestionAsked) -> None:
        self.questions[event.id] = event
        self._mark_asking_hosts(event.at)

    def _question_closed(self, event: events.QuestionClosed) -> None:
        self.questions.pop(event.id, None)
        self._mark_asking_hosts(event.at)

    def _change_proposed(self, event: events.ChangeProposed) -> None:
        self.proposals[event.id] = event
        self._mark_asking_hosts(event.at)

    def _proposal_closed(self, event: events.ProposalClosed) -> None:
        self.proposals.pop(event.id, None)
        if event.and_the_rest and self.started:
            self.started = replace(self.started, confirm=False)
        self._mark_asking_hosts(event.at)

    def _engine_changed(self, event: Any) -> None:
        self.engine.apply(event)

    def _steering_changed(self, event: events.SteeringChanged) -> None:
        self.steering = event

    def _log(self, event: Log) -> None:
        self.log.append(event)
        self.logged += 1
        if event.level not in (Level.INFO, Level.VERBOSE):
            self.warnings += 1

    def _run_finished(self, event: events.RunFinished) -> None:
        self.finished = event
        self.end()
        for name, recap in (event.recap or {}).items():
            host = self._host(name)
            host.recap = recap
            if (recap.unreachable or recap.failed) and host.verdict not in FAILURES:
                host.verdict = State.UNREACHABLE if recap.unreachable else State.FAILED
        self._mark_unfinished_hosts(event)
        if event.error:
            self._log(Log(Level.ERROR, event.error, at=event.at))

    def _mark_unfinished_hosts(self, end: events.RunFinished) -> None:
        plays_were_left = bool(self.play and self.play.later_plays) and (end.interrupted or bool(end.error))
        owed = {name for hosts in end.pending_handlers.values() for name in hosts}
        for name in self.rerun_hosts or self.hosts:
            host = self.hosts[name]
            if host.verdict in FAILURES:
                continue
            if not end.exit_code:
                host.ahead = 0  # the playbook itself ended their play
            elif host.jobs and (host.ahead or plays_were_left or name in owed):
                host.verdict = State.STOPPED

    def _mark_asking_hosts(self, at: float) -> None:
        proposed = {
            name: proposal.task_id
            for proposal in self.proposals.values()
            for preview in proposal.previews
            for name in preview.hosts
        }
        asking = set(proposed)
        for asked in self.questions.values():
            if asked.question.seconds is None:  # a countdown is the task's own time
                asking.update(asked.hosts or [asked.question.host])
        asking.discard("")
        for name in sorted(asking ^ self.asking):
            host = self._host(name)
            host.asking = name in asking
            host.proposed_task = proposed.get(name)
            if host.current:
                self._set_waiting(host.current, host.asking, at)
        self.asking = asking

    def _set_waiting(self, job: JobRecord, waiting: bool, at: float) -> None:
        if waiting and job.waiting_since is None:
            job.waiting_since = at
            _count_working(self.tasks[job.task_id], -1, at)
        elif not waiting and job.waiting_since is not None:
            job.waited += at - job.waiting_since
            job.waiting_since = None
            _count_working(self.tasks[job.task_id], 1, at)

    def _host(self, name: str) -> Host:
        host = self.hosts.get(name)
        if host is None:
            host = self.hosts[name] = Host(name)
        return host

    def _new_task(self, info: TaskInfo) -> Task:
        parent = None if info.included_by is None else self.tasks.get(info.included_by)
        task = self.tasks[info.id] = Task(info, depth=parent.depth + 1 if parent else 0)
        return task

    def _placed_task(self, info: TaskInfo) -> Task:
        """Handlers and rescues are not known ahead: they go after the task that started last."""
        if task := self.tasks.get(info.id):
            return task
        task = self._new_task(info)
        if self.play:
            self.play.tasks.insert(self.play.position + 1, task)
        return task

    def _job(self, host: Host, task_id: int, at: float) -> JobRecord:
        """The host's open job for this task, which the caller is about to change."""
        job = host.current
        if job is None or job.task_id != task_id:
            if job:
                self._end_job(job, State.SKIPPED, at, job.elapsed(at))
            task = self.tasks.get(task_id) or self._placed_task(TaskInfo(task_id, "", ""))
            job = JobRecord(host.name, task_id, position=len(host.jobs), started=at)
            host.current = self.running[host.name] = job
            host.jobs.append(job)
            host.marks.append(State.RUNNING)
            task.jobs.append(job)
            task.counts[State.RUNNING] += 1
            task.revision += 1
            task.running += 1
            _count_working(task, 1, at)
        job.revision += 1
        return job

    def _set_state(self, job: JobRecord, state: State) -> None:
        task = self.tasks[job.task_id]
        task.counts[job.state] -= 1
        task.counts[state] += 1
        task.revision += 1
        job.state = self.hosts[job.host].marks[job.position] = state
        job.revision += 1

    def _end_job(self, job: JobRecord, state: State, at: float, seconds: float) -> None:
        host, task = self.hosts[job.host], self.tasks[job.task_id]
        if host.held:
            self.failures.remove(job)
        self._set_waiting(job, False, at)
        self._set_state(job, state)
        job.seconds = seconds
        job.note = ""
        del self.running[host.name]
        host.current = host.held = None
        host.seconds += seconds
        if state is not State.SKIPPED:
            task.host_seconds += seconds
        task.running -= 1
        _count_working(task, -1, at)
        if state in FAILURES or state in TOLERATED:
            self.failures.append(job)
        if state in FAILURES:
            host.verdict = state
        elif state in (State.CHANGED, State.DECLINED, State.STOPPED):
            host.verdict = max(host.verdict, state)
        else:
            host.verdict = max(host.verdict, State.OK)


def _count_working(task: Task, change: int, at: float) -> None:
    if task.working:
        task.busy_seconds += max(0.0, at - task.busy_since)
    task.busy_since = at
    task.working += change


def _find(play: Play, task: Task) -> int:
    """Where the task is in the play. It is nearly always the next one, so the search starts there."""
    for start in (max(play.position, 0), 0):
        try:
            return play.tasks.index(task, start)
        except ValueError:
            continue
    return play.position


def _add_item(job: JobRecord, item: Item) -> None:
    if job.items is None:
        job.items = []
    limit = 2 * ITEMS_PER_JOB if item.state in FAILURES else ITEMS_PER_JOB
    if len(job.items) < limit:
        job.items.append(item)
    else:
        job.items_left_out += 1
