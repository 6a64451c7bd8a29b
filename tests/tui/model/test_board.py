import pytest

from callboard.core import events as e
from callboard.core.journal import ResultStore
from callboard.core.questions import Question, QuestionKind
from callboard.tui.model import tails
from callboard.tui.model.board import ITEMS_PER_JOB
from callboard.tui.model.estimate import Timeline, seconds_left
from callboard.tui.model.feed import Feed
from callboard.tui.model.monitor import LiveMonitor
from callboard.tui.model.queries import failures_to_visit, fold, holding_up, list_hosts, totals
from callboard.tui.model.records import State
from support.screen import EMERG, TASKS, ScriptedRun


def follow(run):
    monitor = LiveMonitor(run, lambda run: ResultStore(), clock=lambda: run.now)

    def board():
        monitor.drain()
        return monitor.board

    return board


def test_hosts_are_counted_by_how_they_stand(run):
    board = follow(run)
    run.play_to_the_middle()
    assert totals(board()) == {State.OK: 2, State.CHANGED: 7, State.FAILED: 1, State.UNREACHABLE: 1, State.RUNNING: 1}
    assert board().hosts["web-07"].notable_job.summary == f"rc 1 · {EMERG}"
    assert holding_up(board(), run.now) == ["db-02"]


def test_trouble_is_never_lost_among_hundreds():
    run = ScriptedRun([f"h{n}" for n in range(500)])
    board = follow(run)
    run.begin(1)
    for host in run.hosts:
        if host not in ("h300", "h400"):
            run.end(host, 1, "failed" if host == "h499" else "ok")
    run.ask(QuestionKind.BECOME, "sudo password", hosts=("h400",))
    run.now += 30
    assert [host.name for host in list_hosts(board(), run.now)][:4] == ["h400", "h499", "h300", "h0"]
    assert len(list_hosts(board(), run.now, trouble=True)) == 3


def test_the_one_host_that_did_not_skip_a_task_comes_into_sight(run):
    board = follow(run)
    run.begin(1)
    for host in run.hosts[:-1]:
        run.end(host, 1, "skipped", seconds=0.0)
    assert list_hosts(board(), run.now + 2)[0].name == "web-01"
    assert list_hosts(board(), run.now + 2, busy_first=True)[0].name == run.hosts[-1]
    assert list_hosts(board(), run.now + 6, "slow")[0].name == run.hosts[-1]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("failed", ["web-07"]),
        ("db", ["db-02", "db-01"]),
        ("front !web", ["東京-01"]),
        ("WEB-0[12]", ["web-01", "web-02"]),
        ("slow", ["db-02"]),
        ("db !running", ["db-01"]),
        ("[", []),
    ],
)
def test_filter(run, query, names):
    board = follow(run)
    run.play_to_the_middle()
    assert [host.name for host in list_hosts(board(), run.now, query)] == names


def test_names_sort_as_people_count():
    run = ScriptedRun(["h10", "h9", "a"])
    assert [host.name for host in list_hosts(follow(run)(), 0, order="name")] == ["a", "h9", "h10"]


def test_results_fold_by_what_they_say_and_not_by_their_timing(run):
    board = follow(run)
    run.begin(1)
    for number, host in enumerate(run.hosts):
        run.end(host, 1, "changed", {"stdout": "old" if "db" in host else "new", "delta": f"0:00:{number}"})
    assert [len(jobs) for jobs in fold(board().tasks[1])] == [10, 2]


def test_a_rescued_failure_fails_no_host_and_is_visited_last(run):
    board = follow(run)
    run.begin(1)
    run.end("web-01", 1, "failed", rescued=True)
    run.end("web-02", 1, "failed")
    assert board().failed_hosts == ["web-02"]
    assert [job.host for job in failures_to_visit(board())] == ["web-02", "web-01"]


def test_a_retried_host_keeps_one_step_and_no_failure(run):
    board = follow(run)
    run.begin(5, ["web-01"])
    run.hold("web-01")
    run.hold("web-01")
    assert len(board().failures) == 1
    run.emit(e.HostReleased, "web-01", "retry")
    run.emit(e.HostStarted, "web-01", 5, 5, 8)
    run.end("web-01", 5)
    assert list(board().hosts["web-01"].marks) == [State.OK]
    assert not board().failures


def test_includes_and_handlers_take_their_place_in_the_play(run):
    board = follow(run)
    run.begin(1)
    run.emit(e.Included, 1, "more.yml", run.hosts, (e.TaskInfo(20, "Inner", "ping", included_by=1),))
    run.emit(e.TaskStarted, TASKS[1])
    run.emit(e.TaskStarted, e.TaskInfo(30, "Reload", "service", handler=True))
    assert [(task.info.id, task.depth) for task in board().play.tasks[:5]] == [(1, 0), (20, 1), (2, 0), (30, 0), (3, 0)]


def test_a_flood_is_merged_before_the_screen_takes_it():
    feed = Feed(ResultStore())
    for number in range(3_000):
        feed(e.Output("a", 1, "stdout", f"{number} {'x' * 1000}\n"))
    (burst,) = feed.take()
    assert burst.tail.size == tails.TAIL_SIZE
    assert burst.tail.dropped > 2_900_000
    assert "2999 x" in burst.tail.ending(1100)


def test_all_output_together_stays_within_its_budget(run, monkeypatch):
    monkeypatch.setattr(tails, "TOTAL_SIZE", 200_000)
    board = follow(run)
    run.begin(1)
    for host in run.hosts:
        run.emit(e.Output, host, 1, "stdout", "x" * 60_000)
    kept = [name for name, job in board().running.items() if board().tails.get(job)]
    assert kept == list(run.hosts[-3:])


def test_a_row_names_the_item_or_the_retry_that_it_is_on(run):
    board = follow(run)
    run.begin(1)
    run.emit(e.ItemStarted, "db-01", 1, "shop.example.org", 3, 9)
    run.emit(e.Retrying, "db-02", 1, 2, 2, {"rc": 1, "stderr": "not yet"})
    jobs = [board().running[host] for host in ("db-01", "db-02")]
    assert [(job.note, job.summary) for job in jobs] == [
        ("3/9", "shop.example.org"),
        ("retry 2/3", "rc 1 · not yet"),
    ]


def test_a_long_loop_keeps_its_late_failure(run):
    board = follow(run)
    run.begin(1, ["db-01"])
    for number in range(ITEMS_PER_JOB + 10):
        run.emit(e.ItemFinished, "db-01", 1, e.Status.OK, {}, label=str(number))
    run.emit(e.ItemFinished, "db-01", 1, e.Status.FAILED, {"msg": "no room"}, label="last")
    run.end("db-01", 1, "failed", {"msg": "One or more items failed"}, looped=True)
    job = board().hosts["db-01"].notable_job
    assert (job.summary, job.items_left_out) == ("last: no room", 10)


def test_a_dead_worker_no_longer_holds_the_lock(run):
    board = follow(run)
    run.play_to_the_middle()
    assert board().engine.lock_holder.host == "db-01"
    run.emit(e.WorkerEnded, 1, "killed by signal 9")
    assert board().engine.lock_holder is None


def test_time_left_leaves_out_the_wait_for_a_person():
    def started(at):
        return e.RunStarted(("site.yml",), "/", 5, at=at)

    last = Timeline(
        [
            started(0),
            e.TaskStarted(TASKS[1], at=0),
            e.QuestionAsked(1, Question(QuestionKind.VAULT), "vault password", at=1),
            e.QuestionClosed(1, "answered", at=601),
            e.TaskStarted(TASKS[2], at=610),
            e.RunFinished(0, at=640),
        ]
    )
    today = Timeline([started(5_000)])
    assert seconds_left(today, last, 5_000) is None
    today.apply(e.TaskStarted(TASKS[1], at=5_000))
    assert seconds_left(today, last, 5_004) == 36
    assert seconds_left(today, last, 5_019) == 30
    today.apply(e.TaskStarted(TASKS[2], at=5_020))
    assert seconds_left(today, last, 5_020) == 60  # today goes at half the speed
