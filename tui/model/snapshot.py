"""A whole board as data, for a screen that joins late. Folding a long run's events again would take too long."""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import replace

from ...core import events
from .board import Board
from .engine import Engine
from .estimate import Timeline
from .records import Host, JobRecord, Play, Task
from .tails import Tail

JobPlace = tuple[str, int]  # a host, and a position among its jobs


class Snapshot(Struct):
    """Each job stands once, under its host, and each task once. All else refers to them."""

    started: events.RunStarted | None
    finished: events.RunFinished | None
    ended: bool
    last_event_at: float
    playbook: str
    steering: events.SteeringChanged
    rerun_hosts: tuple[str, ...]
    hosts: list[Host]
    tasks: list[Task]
    plays: list[tuple[Play, list[int]]]
    running: list[str]
    failures: list[JobPlace]
    tails: list[tuple[JobPlace, Tail]]
    questions: list[events.QuestionAsked]
    proposals: list[events.ChangeProposed]
    log: list[events.Log]
    logged: int
    warnings: int
    engine: Engine
    timeline: Timeline
    changes: int
    has_unchecked: bool
    beside: Snapshot | None


def take_snapshot(board: Board) -> Snapshot:
    """It shares the board's records, so encode it before the board changes."""

    def is_listed(job: JobRecord) -> bool:
        return job in board.hosts[job.host].jobs[job.position : job.position + 1]

    return Snapshot(
        started=board.started,
        finished=board.finished,
        ended=board.ended,
        last_event_at=board.last_event_at,
        playbook=board.playbook,
        steering=board.steering,
        rerun_hosts=board.rerun_hosts,
        hosts=[replace(host, current=None) for host in board.hosts.values()],
        tasks=[replace(task, jobs=[]) for task in board.tasks.values()],
        plays=[(replace(play, tasks=[]), [task.info.id for task in play.tasks]) for play in board.plays],
        running=list(board.running),
        failures=[(job.host, job.position) for job in board.failures],
        tails=[((job.host, job.position), tail) for job, tail in board.tails.items() if is_listed(job)],
        questions=list(board.questions.values()),
        proposals=list(board.proposals.values()),
        log=list(board.log),
        logged=board.logged,
        warnings=board.warnings,
        engine=board.engine,
        timeline=board.timeline,
        changes=board.changes,
        has_unchecked=board.has_unchecked,
        beside=take_snapshot(board.beside) if board.beside else None,
    )


def restore(snapshot: Snapshot) -> Board:
    board = Board()
    board.started = snapshot.started
    board.finished = snapshot.finished
    board.ended = snapshot.ended
    board.last_event_at = snapshot.last_event_at
    board.playbook = snapshot.playbook
    board.steering = snapshot.steering
    board.rerun_hosts = snapshot.rerun_hosts
    board.questions = {asked.id: asked for asked in snapshot.questions}
    board.proposals = {proposal.id: proposal for proposal in snapshot.proposals}
    board.log.extend(snapshot.log)
    board.logged = snapshot.logged
    board.warnings = snapshot.warnings
    board.engine = snapshot.engine
    board.timeline = snapshot.timeline
    board.changes = snapshot.changes
    board.has_unchecked = snapshot.has_unchecked
    board.beside = restore(snapshot.beside) if snapshot.beside else None

    hosts = board.hosts = {host.name: host for host in snapshot.hosts}
    tasks = board.tasks = {task.info.id: task for task in snapshot.tasks}
    for host in snapshot.hosts:
        for job in host.jobs:
            tasks[job.task_id].jobs.append(job)
    for play, task_ids in snapshot.plays:
        play.tasks = [tasks[task_id] for task_id in task_ids]
        board.plays.append(play)
    for name in snapshot.running:
        hosts[name].current = board.running[name] = hosts[name].jobs[-1]
    board.asking = {host.name for host in snapshot.hosts if host.asking}
    board.failures = [hosts[name].jobs[position] for name, position in snapshot.failures]
    for (name, position), tail in snapshot.tails:
        board.tails.extend(hosts[name].jobs[position], tail)
    return board
