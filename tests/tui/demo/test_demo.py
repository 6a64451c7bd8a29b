import json

from callboard.tui.demo.command import FAILING_HOST, HOSTS, VAULT_PASSWORD
from support.terminal import ENTER, Terminal


def test_the_demo_runs_through_by_itself_and_shows_what_it_promises(project):
    project.write("ansible.cfg", "[defaults]\nforks = nonsense")
    scratch = project.path / "a temporary folder"
    scratch.mkdir()
    done = project.run("demo", "--json", CALLBOARD_DEMO_FAST="1", TMPDIR=str(scratch))
    assert done.returncode == 0, done.stderr
    assert "part of the show" in done.stderr
    assert list(scratch.iterdir()) == []

    events = [json.loads(line) for line in done.stdout.splitlines()]
    recap = events[-1]["recap"]
    assert set(recap) == set(HOSTS)
    assert [host for host in recap if recap[host]["failed"]] == [FAILING_HOST]
    assert [host for host in recap if recap[host]["rescued"]] == ["web-03"]
    assert {"output", "retrying", "item_finished"} <= {event["event"] for event in events}
    assert any(event.get("result", {}).get("diff") for event in events)
    assert not [event for event in events if event["event"] == "log"]
    assert not [event for event in events if "/site-packages/ansible/" in event.get("path", "")]


def test_the_dry_run_shows_a_plan_and_a_change_that_differs_from_it(project):
    with Terminal.callboard(project, "demo", "--check", CALLBOARD_DEMO_FAST="1") as terminal:
        terminal.reply("vault password", VAULT_PASSWORD + ENTER)
        terminal.reply("Finished", "A")
        terminal.reply("Apply the plan on 12 hosts", "t")
        terminal.reply("differs from the plan  release : Download from the fallback mirror", "a")
        terminal.reply("(?s)differs from the plan.*1 host  web-02.*-debug = true", "r")
        terminal.reply("unseen and unasked", "y")
        assert terminal.leave_screen() == 0
