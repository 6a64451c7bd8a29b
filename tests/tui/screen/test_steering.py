from contextlib import nullcontext

import pytest

from callboard.core import commands as c
from callboard.core import events as e
from support.questions import CASES
from support.screen import NGINX, app_for, operating


@pytest.fixture
async def operator(run):
    app = app_for(run)
    run.play_to_the_middle()
    async with operating(app) as operator:
        yield operator


async def test_pause_hold_and_forks(operator, run):
    await operator.press("p", "H", "plus", "plus", "minus")
    run.emit(e.SteeringChanged, 21, paused=True, hold=True)
    await operator.until(lambda: "paused" in operator.lines[0])
    await operator.press("p", "F", "x", "enter")
    await operator.sees("whole number")
    await operator.press("F", "7", "enter")
    forks = [c.SetForks(n) for n in (21, 22, 21)]
    assert run.sent == [c.SetPaused(True), c.SetHold(True), *forks, c.SetPaused(False), c.SetForks(7)]


async def test_cancel_and_drop_ask_first(operator, run):
    await operator.press("c")
    await operator.sees("web-07 is not running a task")
    await operator.press("down", "down", "c")
    await operator.sees("Cancel 'nginx : Check config' on db-02?")
    await operator.press("y", "d", "escape", "d", "y")
    assert run.sent == [c.CancelTask("db-02"), c.DropHost("db-02")]


async def test_a_late_cancel_does_not_hit_the_next_task(operator, run):
    await operator.press("down", "down", "c")
    run.end("db-02", 5)
    run.begin(6, ["db-02"])
    await operator.sees("task 6/8")
    await operator.press("y")
    await operator.sees("nothing was cancelled")
    assert not run.sent


async def test_a_held_host_is_retried_skipped_or_failed(operator, run):
    await operator.press("r")
    await operator.sees("No host is held")
    run.hold("db-02")
    await operator.sees("held  rc 1")
    await operator.press("r", "s", "x")
    run.begin(5, ["db-01"])
    run.hold("db-01")
    await operator.sees("2 waiting for you")
    await operator.press("R", "S", "X")
    decisions = ("retry", "skip", "fail")
    assert run.sent[:3] == [c.ResolveHold("db-02", decision) for decision in decisions]
    assert run.sent[3:] == [c.ResolveHold(host, decision) for decision in decisions for host in ("db-02", "db-01")]


async def test_a_held_host_has_the_keys_of_plain_mode(operator, run):
    run.hold("db-02")
    await operator.sees("held  rc 1", "r retry  s skip  x fail  a arguments  v variables  e edit")
    for case in CASES:
        if not case.on_screen:
            await operator.press(*case.keys)
            assert [run.sent.pop()] == case.commands


async def test_a_held_host_keeps_the_cursor_when_another_goes_above_it(operator, run):
    run.hold("db-02")
    await operator.sees("db-02 ›")
    run.begin(5, ["web-01"])
    run.hold("web-01")
    await operator.sees("2 waiting for you")
    await operator.press("x")
    assert run.sent == [c.ResolveHold("db-02", "fail")]


async def test_arguments_and_variables_are_edited_before_a_retry(operator, run):
    run.hold("db-02")
    await operator.sees("held  rc 1")
    await operator.press("a")
    await operator.sees("Arguments for db-02", "cmd: nginx -t")
    await operator.press("end", "q", "ctrl+s", "a")
    await operator.sees("cmd: nginx -tq")
    run.begin(5, ["db-01"])
    run.hold("db-01")
    await operator.press("escape")
    await operator.sees("2 waiting for you")
    await operator.press("v", *"a: 1", "ctrl+g")
    assert run.sent == [
        c.ResolveHold("db-02", "retry", arguments="cmd: nginx -tq\n"),
        c.ResolveHold("db-02", "retry", variables="a: 1"),
        c.ResolveHold("db-01", "retry", variables="a: 1"),
    ]


async def test_the_editor_gets_the_task_and_the_source_tab_shows_the_edit(operator, monkeypatch, tmp_path):
    monkeypatch.setattr(operator.app, "suspend", nullcontext)
    monkeypatch.setenv("VISUAL", "no-such-editor")
    await operator.press("5", "e")
    await operator.sees("Cannot start the editor")
    editor = tmp_path / "nano"
    editor.write_text('#!/bin/sh\necho "$@" >> opened\n[ -f "$2" ] && echo "- {}\n- {}\n\n\n- name: Edited" > "$2"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("VISUAL", str(editor))
    await operator.press("e", "E")
    await operator.sees("name: Edited")
    assert (tmp_path / "opened").read_text() == f"+5 {tmp_path / NGINX}\n+5 /srv/site/{NGINX}\n"


async def test_ctrl_c_offers_a_gentle_stop_and_then_stops_at_once(operator, run):
    await operator.press("ctrl+c")
    await operator.sees("stop after the running tasks")
    assert not run.sent
    await operator.press("enter")
    assert run.sent == [c.Stop()]
    await operator.press("ctrl+c")
    assert run.sent[-1] == c.Stop(now=True)
    run.emit(e.RunFinished, 99, {}, {"Reload nginx": ("web-01",)}, interrupted=True)
    await operator.sees("Finished", "stopped early", "1 handler owed", "handler Reload nginx")
    assert not operator.app._exit


async def test_ctrl_c_twice(operator, run):
    await operator.press("ctrl+c", "ctrl+c")
    assert run.sent[-1] == c.Stop(now=True)
    await operator.sees_no("Stop the run?")


async def test_q_while_running_asks_and_leaves_once_stopped(operator, run):
    await operator.press("q", "escape", "q", "enter")
    assert run.sent == [c.Stop()]
    assert not operator.app._exit
    run.emit(e.RunFinished, 99, {}, interrupted=True)
    await operator.until(lambda: operator.app._exit)


async def test_the_end_stays_and_r_runs_again_on_the_failed_hosts(run):
    app = app_for(run)
    run.play_to_the_end()
    async with operating(app) as operator:
        await operator.sees("Finished", "2 of 12 hosts failed", "r rerun failed")
        await operator.press("r")
        await operator.sees("Run again on 2 hosts?", "web-07, web-09", "are owed: Reload nginx")
        await operator.press("r", "y", "escape")
        assert run.rerun is None
        await operator.press("r", "enter")
        await operator.sees_no("Finished")
        assert run.rerun.hosts == ("web-07", "web-09")
        run.rerun.emit(e.RunFinished, 0, {})
        await operator.sees("Finished", "12 hosts, no failures", "web-01")
        await operator.press("q")
        assert app._exit


@pytest.mark.parametrize(
    ("keys", "hosts", "outcome"),
    [
        (["slash", *"09", "enter"], ("web-09",), "1 of 12 hosts failed · exit 2 · 1 handler owed"),
        (["space", "end", "space"], ("web-07", "東京-01"), "1 of 12 hosts failed · exit 4"),
    ],
    ids=["filter", "marks"],
)
async def test_r_keeps_to_the_filter_or_the_marks_and_the_other_failures_still_count(run, keys, hosts, outcome):
    app = app_for(run)
    run.play_to_the_end()
    async with operating(app) as operator:
        await operator.press(*keys, "r", "enter")
        assert run.rerun.hosts == hosts
        run.rerun.emit(e.RunFinished, 0, {})
        await operator.sees(outcome)


async def test_a_held_host_offers_the_file_that_its_error_names(operator, run):
    error = "'prot' is undefined\nOrigin: /srv/site/templates/app.j2:3:9"
    run.emit(e.HostHeld, "db-02", 5, e.Status.FAILED, {}, "src: app.j2", error)
    await operator.sees("E edit app.j2")


async def test_masked_arguments_are_never_edited_and_sent(operator, run, vault_value):
    run.emit(e.HostHeld, "db-02", 5, e.Status.FAILED, {"msg": "no"}, f"cmd: login {vault_value}")
    await operator.sees("held  no")
    await operator.press("a")
    await operator.sees("Press u to show it")
    await operator.press("u", "a", "ctrl+s")
    assert run.sent == [c.ResolveHold("db-02", "retry", arguments=f"cmd: login {vault_value}")]


async def test_exit_when_done(run):
    async with operating(app_for(run, exit_when_done=True)) as operator:
        run.play_to_the_end()
        await operator.until(lambda: operator.app._exit)
