from callboard.core.executor.play import play_iterator
from callboard.core.executor.play.play_iterator import Cursor
from callboard.core.playbook.model import Block, Scope, Task


def tasks(names):
    return [Task("debug", {}, Scope(), name=name) for name in names.split()]


def step(cursor):
    return play_iterator.advance(cursor, lambda item, holder: False)


def walk(block, failing=""):
    cursor, names = Cursor(block), []
    while found := step(cursor):
        task, cursor = found
        names.append(task.name)
        if task.name in failing.split():
            cursor = play_iterator.fail(cursor)
    return " ".join(names)


INNER = Block(tasks("i1 i2"), tasks("r1 r2"), tasks("a1 a2"), kind="block")
PLAY = Block([Block([INNER, *tasks("next")], tasks("R"), tasks("A"), kind="block"), *tasks("end")])


def test_without_a_failure_no_rescue_runs():
    assert walk(PLAY) == "i1 i2 a1 a2 next A end"


def test_a_rescued_host_goes_on():
    assert walk(PLAY, "i1") == "i1 r1 r2 a1 a2 next A end"


def test_a_failed_rescue_passes_outwards_after_its_always():
    assert walk(PLAY, "i1 r1") == "i1 r1 a1 a2 R A end"


def test_a_failure_in_always_ends_that_always():
    assert walk(PLAY, "a1") == "i1 i2 a1 R A end"


def test_an_unrescued_failure_runs_only_the_always_sections():
    assert walk(PLAY, "next R") == "i1 i2 a1 a2 next R A"


def test_a_forgiven_host_goes_on_after_the_innermost_block():
    inner = Block(tasks("fails skipped"), kind="block")
    _, cursor = step(Cursor(Block([Block([inner, *tasks("next")], kind="block")])))
    failed = play_iterator.fail(cursor)
    assert step(failed) is None
    assert play_iterator.fail(failed) == failed
    assert step(play_iterator.forgive(failed)).task.name == "next"


def test_a_failure_at_the_top_level_cannot_be_forgiven():
    _, cursor = step(Cursor(Block([Block(tasks("fails"), kind="block"), *tasks("next")])))
    assert step(play_iterator.forgive(play_iterator.fail(cursor))) is None


def test_a_rescue_sorts_before_what_the_other_hosts_do_next():
    _, first = step(Cursor(Block([Block(tasks("one"), tasks("rescue"), tasks("always"))])))
    assert step(play_iterator.fail(first))[1].position < step(first)[1].position


def test_included_blocks_run_in_order_before_the_next_task():
    _, at_include = step(Cursor(Block(tasks("include after"))))
    cursor = play_iterator.enter(at_include, [(0, Block(tasks("x"))), (1, Block(tasks("y")))])
    assert play_iterator.tasks_left(cursor) == 3
    steps = []
    while found := step(cursor):
        cursor = found[1]
        steps.append((cursor.position, found[0].name))
    assert [name for _, name in steps] == [name for _, name in sorted(steps)] == ["x", "y", "after"]


def test_looking_ahead_changes_nothing():
    cursor = Cursor(PLAY)
    assert step(cursor) == step(cursor)
    assert play_iterator.tasks_left(cursor) == 7
