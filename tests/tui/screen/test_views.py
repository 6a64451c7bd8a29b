import re
import threading

import pytest

from callboard.core import events as e
from callboard.core.journal import JournalWriter, results
from callboard.tui.model.monitor import ReplayMonitor
from callboard.tui.screen.app import CallboardApp
from callboard.tui.screen.keys import BY_ACTION
from callboard.tui.screen.widgets.hosts import HostList
from support.screen import EMERG, ScriptedRun, app_for, fleet_run, operating


@pytest.fixture
def app(run):
    app = app_for(run)
    run.play_to_the_middle()
    return app


async def test_n_goes_from_anywhere_to_each_failure(app):
    async with operating(app) as operator:
        await operator.press("slash", "d", "b", "enter", "l", "n")
        await operator.sees("web-09 › Gathering Facts", "Connection refused", "Failure 1 of 2")
        await operator.press("3", "question_mark", "n")
        await operator.sees("web-07 › nginx : Check config", "✗ failed  rc 1")
        await operator.press("N")
        await operator.sees("web-09 ›")


async def test_filter_order_and_trouble_only(app):
    async with operating(app) as operator:
        await operator.press("slash", "d", "b")
        await operator.sees("2 of 12")
        assert "web-01" not in operator.text
        await operator.press("escape", "f")
        await operator.sees("3 of 12", "trouble only")
        await operator.press("escape", "o")
        await operator.sees("by name")
        assert "db-01" in operator.lines[4]


async def test_the_cursor_stays_on_its_host_when_rows_move(app, run):
    async with operating(app) as operator:
        await operator.press("down", "down", "down")
        await operator.sees("web-01 ›")
        run.begin(6, ["web-08"])
        run.end("web-08", 6, "failed", {"msg": "no such unit"})
        await operator.sees("no such unit")
        assert "▌" in operator.row("◆ web-01")


async def test_a_hosts_tasks_and_the_tabs(app):
    async with operating(app) as operator:
        await operator.press("3")
        await operator.sees("msg: non-zero return code")
        await operator.press("5")
        await operator.sees("7    command: nginx -t")
        await operator.press("left", "2")
        await operator.sees("› nginx : Render vhosts", "-  listen 80;")
        await operator.press("enter", "up", "up", "1")
        await operator.sees("Set the time zone", "Unpacking nginx")
        await operator.press("escape")
        await operator.sees("web-01", "web-07 › nginx : Check config")


async def test_output_follows_until_scrolled_and_can_be_searched_and_copied(app, run):
    def say(numbers):
        run.emit(e.Output, "db-02", 5, "stdout", "".join(f"cert <{n}>\n" for n in numbers))

    async with operating(app) as operator:
        await operator.press("down", "down", "z")
        say(range(100))
        await operator.sees("cert <99>")
        await operator.press("home")
        say(range(100, 200))
        await operator.until(lambda: "cert <199>" in app.board_screen.panes.detail.pager.as_text())
        assert "cert <0>" in operator.text
        await operator.press("slash", "5", "0", "enter")
        await operator.sees("/50 1/2", "cert <50>")
        await operator.press("right_square_bracket")
        await operator.sees("/50 2/2", "cert <150>")
        await operator.press("escape", "end")
        say([200])
        await operator.sees("cert <200>")
        await operator.press("y")
        assert app.clipboard.startswith("checking 41 of 380 certificates\ncert <0>\n")


async def test_variables_their_origins_secrets_and_an_expression(app):
    async with operating(app) as operator:
        await operator.press("4")
        await operator.sees("A secret is hidden")
        await operator.press("u")
        await operator.sees("swordfish")
        await operator.press("down")
        await operator.sees("8080", "set by group_vars front  group_vars/front.yml:3", "overrides role defaults")
        await operator.press("up")
        await operator.sees("A secret is hidden")
        await operator.press("equals_sign", "x", "enter")
        await operator.sees("x on web-07 at task 5")


async def test_the_task_view_folds_hosts_and_roles_and_finds_the_slowest(app):
    async with operating(app, (100, 44)) as operator:
        await operator.press("t", "up")
        await operator.sees("4 hosts changed", "+  gzip on;", "7 hosts ok")
        await operator.press("up", "enter")
        await operator.sees_no("Render vhosts")
        await operator.press("o")
        await operator.sees("Slowest tasks")
        assert "Install packages" in operator.lines[4]


async def test_log_and_workers(app, run):
    run.emit(e.Log, e.Level.VERBOSE, "connecting again", "web-01")
    async with operating(app) as operator:
        await operator.press("l")
        await operator.sees("package cache is 9 days old", "connecting again")
        await operator.press("f")
        await operator.sees_no("connecting again")
        await operator.press("w")
        await operator.sees("held by db-01", "worker 0, 1")


async def test_the_mouse(app):
    async with operating(app) as operator:
        await operator.click("web-03")
        await operator.sees("web-03 ›")
        await operator.click("Result")
        await operator.sees("rc: 0")
        await operator.click("1 failed")
        await operator.sees("1 of 12")
        await operator.click("web-07", times=2)
        await operator.sees("Set the time zone")
        await operator.click("help")
        await operator.sees("Next failure")


async def test_help_and_the_palette_come_from_the_bindings(app):
    async with operating(app, (160, 48)) as operator:
        await operator.press("question_mark")
        await operator.sees(*(key.description for key in BY_ACTION.values()))
        for word in ("finished", "password", "passphrase", "fingerprint", "rejected"):
            assert word not in operator.text.lower()
        await operator.press("escape", "colon", *"lock")
        await operator.sees("Workers, lock and plugins")
        await operator.sees_no("Next failure")
        await operator.press("enter")
        await operator.sees("held by db-01")


async def test_text_from_hosts_stays_text():
    nasty = "[b]x[/] [/etc] \x1b]0;owned\x07\x1b[2J\x9b2J\\"
    run = ScriptedRun(["[red]h\x1b[2J"], (e.TaskInfo(1, nasty, "shell", nasty, nasty, 1),))
    app = app_for(run)
    run.begin(1)
    run.emit(e.Output, run.hosts[0], 1, "stderr", nasty)
    run.emit(e.Log, e.Level.WARNING, nasty, nasty)
    run.emit(e.PluginLoaded, nasty, nasty, nasty, 0)
    run.end(
        run.hosts[0], 1, "failed", {"msg": nasty, nasty: nasty, "diff": {"before": "", "after": nasty}}, error=nasty
    )
    async with operating(app, (160, 30)) as operator:
        for key in "1235tlw":
            await operator.press(key)
            await operator.sees("[b]x[/] [/etc]")
            assert not {"\x1b", "\x07", "\x9b"} & set(operator.text)


async def test_any_size_works(app):
    async with operating(app, (160, 48)) as operator:
        for width, height in ((20, 5), (1, 1), (300, 90), (80, 24)):
            await operator.pilot.resize_terminal(width, height)
            await operator.press("t", "h")
        await operator.sees("web-07", "q quit", "Source")


async def test_the_theme_is_remembered_and_a_bad_one_is_reported(run, tmp_path):
    themes = tmp_path / "config/callboard/themes"
    themes.mkdir(parents=True)
    (themes / "broken.yml").write_text("colours: {ok: green}")
    async with operating(app_for(run)) as operator:
        await operator.press("T", "l")
        await operator.sees("Theme: colour-blind-safe", "was left out")
    assert app_for(ScriptedRun()).theme == "colour-blind-safe"


async def test_a_result_that_was_not_kept_says_so(run, monkeypatch):
    monkeypatch.setattr(results, "CACHE_BYTES", 1)
    app = app_for(run)
    run.play_to_the_middle()
    async with operating(app) as operator:
        await operator.press("left", "3")
        await operator.sees("not kept")


async def test_a_run_that_could_not_start_shows_why():
    run = ScriptedRun([])
    app = app_for(run)
    run.emit(e.RunFinished, 4, error="There is no keyword 'becom'.\nOrigin: site.yml:3:3")
    async with operating(app) as operator:
        await operator.sees("Finished", "exit 4", "no keyword 'becom'", "site.yml:3:3")


def journalled(run):
    def record(run):
        run.journal = JournalWriter(run.settings.playbooks, "/srv/site", pytest.fail)
        run.subscribe(run.journal)
        return run.journal

    return app_for(run, record=record)


def replay_of(run):
    return CallboardApp(ReplayMonitor(run.journal.path), threading.Event())


async def test_a_replay_ends_as_the_live_board_did(run):
    async def pictures(app):
        async with operating(app, (160, 48)) as operator:
            await operator.sees("Finished", EMERG)
            seen = []
            for keys in (["h"], ["left", "left", "left"], ["t", "up", "up", "up", "up"], ["l"], ["w"]):
                await operator.press(*keys)
                # The lines that differ on purpose: the replay badge, the Variables tab and the key bar.
                seen.append([line for line in operator.lines[1:-1] if "Source" not in line])
            return seen

    live = journalled(run)
    run.play_to_the_end()
    assert await pictures(live) == await pictures(replay_of(run))


async def test_a_cut_off_replay_says_so_and_has_no_steering_or_variables(run):
    journalled(run)
    run.play_to_the_middle()
    run.journal.close()
    async with operating(replay_of(run)) as operator:
        await operator.sees("Cut off", "replay", "1 stopped")
        assert "Variables" not in operator.text
        assert "Finished" not in operator.text
        for key, words in (("p", "cannot be steered"), ("4", "no variables"), ("r", "cannot be steered")):
            await operator.press(key)
            await operator.sees(words)


async def test_a_replay_follows_a_run_that_is_going_on(run):
    journalled(run)
    run.play_to_the_middle()
    run.journal.flush()
    async with operating(replay_of(run)) as operator:
        await operator.sees("replay", "1 running")
        assert "Cut off" not in operator.text
        run.end("db-02", 5)
        run.emit(e.RunFinished, 2, {})
        await operator.sees("Finished")


async def test_hosts_that_failed_alike_share_a_row_below_those_that_hold_up_the_run(own_directories):
    run = fleet_run()
    app = app_for(run)
    run.play_a_bad_day()
    async with operating(app, (80, 24)) as operator:
        await operator.sees("21 hosts", "/var is 90–98% full on HOST", "the others wait for web-frontend-101")
        assert [line.split()[2] for line in operator.lines[5:7]] == ["web-frontend-102", "web-frontend-103"]
        assert "example.com" not in "".join(operator.lines[4:12])
        await operator.press("down", "down", "down", "enter")
        await operator.sees("│ web-frontend-014", "│ web-frontend-028")


async def test_the_map_fits_2000_hosts_and_shows_the_selected_one(own_directories):
    run = fleet_run(2000)
    app = app_for(run)
    run.play_a_bad_day()
    async with operating(app, (200, 50)) as operator:
        await operator.press("m")
        await operator.sees("Map 2,000")
        cells = app.board_screen.panes.host_map.as_text()
        assert sum(map(cells.count, "▪◆▸⊘")) + len(re.findall(r"✗(?!\d)", cells)) == 2000
        await operator.press("right")
        await operator.sees("web-frontend-102 ›")
        await operator.click("⊘", after=3)
        await operator.sees("db-postgres-003 ›", "Connection refused")


async def test_every_tab_hides_a_vault_value_until_u(run, vault_value):
    app = app_for(run)
    run.begin(4, ["web-01"])
    diff = {"before": f"key {vault_value}\nold\n", "after": f"key {vault_value}\nnew\n"}
    run.end("web-01", 4, "changed", {"diff": diff, "stdout": f"key {vault_value}"})
    async with operating(app) as operator:
        for tab in "123":
            await operator.press(tab)
            await operator.sees("key ********", "u shows it")
            assert vault_value not in operator.text
            await operator.press("u")
            await operator.sees(f"key {vault_value}")
            await operator.press("u")


async def test_a_failure_shows_its_stderr_before_its_stdout(run):
    app = app_for(run)
    run.begin(5, ["web-01"])
    run.emit(e.Output, "web-01", 5, "stdout", "chatter\n" * 30)
    run.emit(e.Output, "web-01", 5, "stderr", "the reason\nthe last word\n")
    run.end("web-01", 5, "failed", {"rc": 1, "stderr": "the reason\nthe last word"})
    async with operating(app, (80, 24)) as operator:
        await operator.sees("the reason", "chatter")
        assert operator.text.index("the reason") < operator.text.index("chatter")


async def test_the_palette_offers_only_what_applies(run):
    app = app_for(run)
    run.play_to_the_end()
    async with operating(app):
        offered = [command.title for command in app.get_system_commands(app.screen)]
        assert offered[0] == "Summary"
        assert not {"Cancel this host's task", "Skip the task"} & set(offered)


async def test_time_left_comes_from_the_last_journal(run):
    journalled(run)
    run.play_to_the_end(exit_code=0)
    today = ScriptedRun()
    app = journalled(today)
    today.begin(1)
    async with operating(app) as operator:
        await operator.sees("~00:44 left")
    today.journal.close()


def test_a_crash_is_raised_and_shows_no_local_variables(app, monkeypatch, capfd):
    def draw(self, host, width):
        typed = "hunter" + "2"
        raise ZeroDivisionError(len(typed))

    monkeypatch.setattr(HostList, "draw", draw)
    monkeypatch.setattr(app, "run", lambda: CallboardApp.run(app, headless=True))
    with pytest.raises(ZeroDivisionError):
        app.show()
    assert "hunter2" not in "".join(capfd.readouterr())
