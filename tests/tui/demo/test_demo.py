import json

from callboard.tui.demo.command import FAILING_HOST, HOSTS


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
