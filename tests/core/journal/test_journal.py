import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from callboard.core.errors import CallboardError
from callboard.core.events import (
    HostFinished,
    HostRecap,
    ItemFinished,
    Level,
    Log,
    Output,
    QuestionAsked,
    RunFinished,
    RunStarted,
    Status,
    TaskInfo,
    TaskStarted,
)
from callboard.core.journal import (
    JournalWriter,
    ResultStore,
    directory,
    find_run,
    list_runs,
    previous_run,
    read_events,
    results,
    writer,
)
from callboard.core.questions import Question, QuestionKind
from callboard.core.source import trusted
from callboard.core.values import masking

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
RUN = [
    RunStarted(("site.yml",), "/project", 5),
    TaskStarted(TaskInfo(1, "Say é", "command")),
    Output("a", 1, "stdout", "é\n"),
    HostFinished("a", 1, Status.CHANGED, {"rc": 0, "stdout": "é"}, seconds=0.5),
    RunFinished(0, {"a": HostRecap(ok=1, changed=1)}),
]


def start(playbook="site.yml", where="/project"):
    return JournalWriter((playbook,), where, pytest.fail)


def write(events, **options):
    journal = start(**options)
    for event in events:
        journal(event)
    journal.close()
    return journal.path


def test_a_journal_is_private_and_gives_back_its_events():
    path = Path(write(RUN))
    assert list(read_events(path)) == RUN
    assert list(read_events(path, only=[HostFinished])) == [RUN[3]]
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


@settings(seeded, max_examples=40)
@given(json_values)
def test_any_result_comes_back_whole(value):
    event = HostFinished("a", 1, Status.OK, {"value": value})
    assert list(read_events(write([event]))) == [event]


def test_values_that_json_lacks_are_still_written():
    result = {"bytes": "a\udcffb", "keys": {None: 1}, "source": trusted("text")}
    (event,) = read_events(write([HostFinished("a", 1, Status.OK, result)]))
    assert event.result == {"bytes": "a\ufffdb", "keys": {"None": 1}, "source": "text"}


def test_a_journal_cut_anywhere_gives_the_events_before_the_cut():
    path = Path(write(RUN))
    whole = path.read_bytes()
    for size in range(whole.index(b"\n") + 1, len(whole)):
        path.write_bytes(whole[:size])
        assert list(read_events(path)) == RUN[: whole[: size + 1].count(b"\n") - 1]


@settings(seeded, max_examples=200)
@given(st.integers(0, 600), st.integers(0, 20), st.binary(max_size=8) | st.sampled_from([b"[" * 10**5, b"null"]))
def test_a_damaged_journal_gives_events_or_our_error(at, length, junk):
    path = Path(write(RUN))
    whole = path.read_bytes()
    path.write_bytes(whole[:at] + junk + whole[at + length :])
    try:
        assert len(list(read_events(path))) >= len(RUN) - 2
    except CallboardError as error:
        assert str(path) in error.message
    assert len(list(list_runs())) <= 1
    path.unlink()


def test_damage_is_reported_and_additions_of_later_releases_are_not():
    path = Path(write(RUN[:1]))
    with path.open("ab") as file:
        file.write(b'{"event":"from_the_future"}\n\0\0\0\n{"event":"no_hosts_left","at":1,"new_field":1}\n')
    _, warning, last = read_events(path)
    assert (warning.level, last.at) == (Level.WARNING, 1)
    assert "Line 4" in warning.text


def test_a_newer_version_is_refused(tmp_path):
    (tmp_path / "new").write_text('{"journal":2}\n')
    with pytest.raises(CallboardError, match="version 2"):
        list(read_events(tmp_path / "new"))


def test_no_secret_is_written():
    masking.add_sensitive("from-the-vault")
    masking.add_secret("typed-in")
    both = "from-the-vault typed-in"
    question = Question(QuestionKind.VARIABLE, words=both, default="private-default")
    path = write(
        [
            TaskStarted(TaskInfo(1, both, "debug")),
            ItemFinished("a", 1, Status.FAILED, {"deep": [{both: both}]}, error=both, label=both),
            Log(Level.WARNING, both),
            QuestionAsked(1, question, both),
            RunFinished(2, pending_handlers={both: ("a",)}, custom_stats={"a": both}, error=both),
        ]
    )
    text = Path(path).read_text()
    assert len(list(read_events(path))) == 5
    assert not [secret for secret in ("from-the-vault", "typed-in", "private-default") if secret in text]


def test_live_output_keeps_its_head_and_tail_and_says_what_is_left_out():
    flood = [Output("a", 1, "stdout", f"{number:0999}\n") for number in range(1000)]
    *kept, _ = read_events(write([*flood, HostFinished("a", 1, Status.OK, {})]))
    text, whole = ("".join(event.text for event in events) for events in (kept, flood))
    head, note, tail = text[: writer.OUTPUT_HEAD], text[writer.OUTPUT_HEAD :], text[-writer.OUTPUT_TAIL :]
    assert whole.startswith(head)
    assert whole.endswith(tail)
    assert note.startswith(f"\n[{len(whole) - len(head) - len(tail):,} characters are left out")


def test_a_journal_at_its_limit_still_records_what_happened(monkeypatch):
    monkeypatch.setattr(writer, "MAX_JOURNAL_BYTES", 1000)
    first, warning, second = read_events(write([HostFinished("a", n, Status.OK, {"x": "y" * 2000}) for n in (1, 2)]))
    assert len(first.result["x"]) == 2000
    assert "limit" in warning.text
    assert (second.status, list(second.result)) == (Status.OK, ["msg"])


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_costs_one_warning(monkeypatch):
    monkeypatch.setattr(writer, "_create", lambda path: os.open("/dev/full", os.O_WRONLY))
    warnings = []
    journal = JournalWriter(("site.yml",), "/", warnings.append)
    for event in RUN:
        journal(event)
        journal.flush()
    assert len(warnings) == 1
    assert "No space left" in warnings[0]


def test_runs_are_found_by_folder_playbook_and_id():
    complete = write(RUN)
    other = write([replace(RUN[0], playbooks=("other.yml",)), *RUN[1:]], playbook="other.yml")
    cut_off = write(RUN[:2])
    running = start(where="/elsewhere")
    running.flush()
    assert [(run.path, run.running) for run in list_runs()] == [
        (running.path, True),
        *((path, False) for path in (cut_off, other, complete)),
    ]
    running.close()
    again = replace(RUN[0], playbooks=("./site.yml",))
    assert previous_run(again) == complete
    assert previous_run(replace(again, tags=("web",))) is None
    assert find_run(None, "/project") == cut_off
    assert find_run(Path(other).stem[-6:], "/") == other
    with pytest.raises(CallboardError, match="fits 4 runs"):
        find_run("2", "/")


def test_old_journals_are_pruned_but_never_one_in_use(monkeypatch):
    monkeypatch.setattr(directory, "KEPT_RUNS", 2)
    in_use = start()
    in_use.flush()
    paths = [write(RUN) for _ in range(4)]
    assert [run.path for run in list_runs()] == [paths[3], paths[2], in_use.path]
    in_use.close()
    monkeypatch.setattr(directory, "KEPT_BYTES", 1)
    newest = write(RUN)
    assert [run.path for run in list_runs()] == [newest]


@pytest.fixture
def outcomes(monkeypatch):
    monkeypatch.setattr(results, "CACHE_BYTES", 5000)
    return [HostFinished("a", n, Status.OK if n else Status.FAILED, {"text": "é" * 500}) for n in range(20)]


def test_older_results_come_back_from_the_journal(outcomes):
    journal = start()
    store = ResultStore(journal)
    handles = [journal(outcome) or store.keep(outcome) for outcome in outcomes]
    assert [store.fetch(handle) for handle in handles] == outcomes
    assert store.fetch(handles[1]) is not outcomes[1]
    journal.close()
    replay = ResultStore(journal.path)
    handles = [replay.keep(event) for event in replay.events()]
    assert [replay.fetch(handle) for handle in handles] == outcomes


def test_results_that_the_journal_lacks_outlive_a_flood_and_then_say_so(outcomes):
    masking.add_sensitive("made-up-password")
    journal = start()
    store = ResultStore(journal)
    only_here = [
        HostFinished("a", 100, Status.OK, {"msg": "made-up-password"}, always_show=True),
        HostFinished("a", 101, Status.OK, {"msg": "from a vault"}, always_show=True, vaulted=True),
    ]
    flood = [HostFinished("a", n, Status.OK, {"text": "x" * 1000}, vaulted=True) for n in range(20)]
    handles = [journal(outcome) or store.keep(outcome) for outcome in [*only_here, *flood, *outcomes]]
    assert [store.fetch(handle) for handle in handles[:2]] == only_here
    assert store.fetch(handles[2]).withheld
    journal.close()


def test_without_a_journal_failures_outlive_a_flood_of_successes(outcomes):
    store = ResultStore()
    handles = [store.keep(outcome) for outcome in outcomes]
    assert [store.fetch(handles[n]) for n in (0, 1, -1)] == [outcomes[0], None, outcomes[-1]]
