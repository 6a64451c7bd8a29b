import pytest


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("mitogen_linear", "linear"), ("mitogen_free", "free"), ("serverscom.mitogen.mitogen_host_pinned", "host_pinned")],
)
def test_mitogens_strategies_run_as_ours_with_one_note(project, theirs, ours):
    events = project.events("- {hosts: a, gather_facts: false, tasks: [ping: ]}\n" * 2, ANSIBLE_STRATEGY=theirs)
    assert [event.get("strategy", "linear") for event in events if event["event"] == "play_started"] == [ours] * 2
    (note,) = [event["text"] for event in events if event["event"] == "log"]
    assert (f"'{theirs}' runs as '{ours}'" in note, events[-1]["exit_code"]) == (True, 0)
