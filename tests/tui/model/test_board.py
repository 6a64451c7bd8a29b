import msgspec
import pytest

from callboard.core import events as e
from callboard.core.journal import ResultStore
from callboard.core.questions import Question, QuestionKind
from callboard.tui.model import tails
from callboard.tui.model.board import ITEMS_PER_JOB, Board
from callboard.tui.model.causes import by_cause, shared_message
from callboard.tui.model.estimate import Timeline, seconds_left
from callboard.tui.model.feed import Feed
from callboard.tui.model.queries import (
    failures_to_visit,
    fold,
    holding_up,
    list_hosts,
    share_of_play,
    shared_domain,
    totals,
)
from callboard.tui.model.records import State
from callboard.tui.model.snapshot import Snapshot, restore, take_snapshot
from support.screen import EMERG, TASKS, ScriptedRun


def follow(run):
    feed, folded = Feed(ResultStore()), Board()
    run.subscribe(feed)
    run.start()

    def board():
        folded.apply(feed.take())
        return folded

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

    last = Timeline.of(
        [
            started(0),
            e.TaskStarted(TASKS[1], at=0),
            e.QuestionAsked(1, Question(QuestionKind.VAULT), "vault password", at=1),
            e.QuestionClosed(1, "answered", at=601),
            e.TaskStarted(TASKS[2], at=610),
            e.RunFinished(0, at=640),
        ]
    )
    today = Timeline.of([started(5_000)])
    assert seconds_left(today, last, 5_000) is None
    today.apply(e.TaskStarted(TASKS[1], at=5_000))
    assert seconds_left(today, last, 5_004) == 36
    assert seconds_left(today, last, 5_019) == 30
    assert seconds_left(today, last, 5_021) is None  # the task has taken twice as long
    today.apply(e.TaskStarted(TASKS[2], at=5_020))
    assert seconds_left(today, last, 5_020) == 60  # today goes at half the speed


@pytest.mark.parametrize(
    ("messages", "shared"),
    [
        (["/var is 91% full", "/var is 100% full"], ["/var is 91–100% full"]),
        (["alpha.lan: took 3.5s", "beta: took 12s"], ["HOST: took 3.5–12s"]),
        (["no user 'ann' on /dev/sda1", "no user 'bo' on /dev/nvme0n1"], ["no user … on /dev/…"]),
        (["cannot reach 10.0.0.1", "cannot reach 10.0.7.22"], ["cannot reach …"]),
        (["port 22: Connection refused", "port 22: Connection timed out"], None),
    ],
)
def test_failures_are_alike_if_only_names_and_numbers_differ(messages, shared):
    run = ScriptedRun(["alpha.lan", "beta.lan"])
    board = follow(run)
    run.begin(1)
    for host, message in zip(run.hosts, messages, strict=True):
        run.end(host, 1, "failed", {"msg": message})
    assert list(map(shared_message, by_cause(board(), board().hosts.values()).values())) == (shared or messages)


@pytest.mark.parametrize(
    ("hosts", "domain"),
    [
        (["a.fra.example.com", "b.ams.example.com", "localhost"], ".example.com"),
        (["a.example.com", "b.example.org"], ""),
        (["10.0.0.1", "10.1.0.1"], ""),
        (["a.example.com", "b.example.com", "a"], ""),
    ],
)
def test_the_shared_domain(hosts, domain):
    assert shared_domain(follow(ScriptedRun(hosts))()) == domain


def test_hosts_of_later_batches_have_their_tasks_ahead_and_count_for_progress(run):
    board = follow(run)
    run.emit(e.PlayStarted, 2, "Next", run.hosts[:2], TASKS[:1], batches=2, later_hosts=run.hosts[2:])
    run.emit(e.TaskStarted, TASKS[0])
    for host in run.hosts[:2]:
        run.emit(e.HostStarted, host, 1, 1, 1)
        run.end(host, 1)
    assert board().hosts["db-01"].ahead == 1
    assert share_of_play(board()) == 2 / 12


def test_progress_is_unknown_while_an_include_is_ahead():
    run = ScriptedRun(["a"], (TASKS[0], e.TaskInfo(2, "More", "ansible.builtin.include_role")))
    assert share_of_play(follow(run)()) is None


def test_the_wait_at_a_question_is_not_the_tasks_time(run):
    board = follow(run)
    run.begin(1, ["db-01"])
    run.now += 1
    asked = run.ask(QuestionKind.BECOME, "sudo password", hosts=("db-01",))
    run.now += 600
    run.emit(e.QuestionClosed, asked, "answered")
    run.now += 2
    run.end("db-01", 1, seconds=603)
    assert board().hosts["db-01"].seconds == board().tasks[1].elapsed(run.now) == 3


def test_after_a_stop_a_half_done_host_is_stopped(run):
    board = follow(run)
    run.begin(1, ["db-01"])
    run.end("db-01", 1, "changed")
    run.emit(e.RunFinished, 99, {}, interrupted=True)
    assert totals(board()) == {State.STOPPED: 1, State.PENDING: 11}


def test_results_for_different_paths_do_not_fold(run):
    board = follow(run)
    run.begin(1)
    for host in run.hosts:
        run.end(host, 1, "changed", {"dest": f"/srv/{host[:2]}"})
    assert [len(jobs) for jobs in fold(board().tasks[1])] == [9, 2, 1]


def test_a_snapshot_holds_the_whole_board(run):
    board = follow(run)
    run.play_to_the_middle()
    run.begin(6, ["db-01", "web-01"])
    run.hold("db-01", 6)
    run.ask(QuestionKind.BECOME, "sudo password", hosts=("web-01",))
    original = board()
    restored = restore(msgspec.json.decode(msgspec.json.encode(take_snapshot(original)), type=Snapshot))

    def as_data(board):
        fields = {name: value for name, value in vars(board).items() if name not in ("revision", "_handlers")}
        return msgspec.to_builtins(
            fields | {"log": list(board.log), "tails": list(board.tails.items())}, order="sorted"
        )

    for task in (*original.tasks.values(), *restored.tasks.values()):
        task.jobs.sort(key=lambda job: job.host)
    assert as_data(restored) == as_data(original)
