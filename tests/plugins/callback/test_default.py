"""The expected lines are what ansible-playbook 2.19 prints for the same results."""

import pytest

from callboard.core import events
from callboard.core.events import HostFinished, HostRecap, ItemFinished, Level, Log, Status, TaskInfo, TaskStarted
from callboard.core.settings import Settings
from callboard.plugins.callback.console import Console
from callboard.plugins.callback.default import DefaultOutput
from callboard.plugins.callback.summary import SHOWN_FAILURES, Summary

COMMAND = TaskStarted(TaskInfo(1, "web : Run", "command", role="web", path="/site.yml", line=3))
DEBUG = TaskStarted(TaskInfo(1, "debug", "ansible.builtin.debug"))


@pytest.fixture
def shown(capfd):
    def show(*happened, **fields):
        settings = Settings(**fields)
        console = Console(settings)
        output = DefaultOutput(settings, console)
        for event in happened:
            output(event)
        console.flush()
        return capfd.readouterr()

    return show


def result(status=Status.OK, data=None, host="a", task=1, **fields):
    return HostFinished(host, task, status, data or {}, **fields)


def lines(captured):
    return captured.out.splitlines()[2:]


def test_banners_fill_eighty_columns(shown):
    out = shown(COMMAND, TaskStarted(TaskInfo(2, "再起動", "command", handler=True))).out
    assert out == f"\nTASK [web : Run] {'*' * 63}\n\nRUNNING HANDLER [再起動] {'*' * 55}\n"


def test_each_verbosity_shows_more(shown):
    event = result(Status.CHANGED, {"rc": 0, "failed": False, "invocation": 1, "_ansible_x": 1}, delegate="b")
    assert lines(shown(COMMAND, event)) == ["changed: [a -> b]"]
    assert lines(shown(COMMAND, event, verbosity=1)) == ['changed: [a -> b] => {"rc": 0}']
    assert lines(shown(COMMAND, event, verbosity=3)) == [
        "task path: /site.yml:3",
        "changed: [a -> b] => {",
        '    "invocation": 1,',
        '    "rc": 0',
        "}",
    ]


def test_debug_shows_only_its_message_and_nothing_under_no_log(shown):
    item = ItemFinished("a", 1, Status.OK, {"msg": "é\n", "item": 1, "changed": False}, always_show=True, label="1")
    assert lines(shown(DEBUG, item, result(looped=True))) == ["ok: [a] => (item=1) => {", '    "msg": "é\\n"', "}"]
    assert lines(shown(DEBUG, result(data={"censored": "x"}, always_show=True, no_log=True))) == ["ok: [a]"]


def test_failures(shown):
    failed = result(Status.FAILED, {"msg": "no"}, error="Task failed: no", ignored=True)
    item = ItemFinished("b", 1, Status.FAILED, {"rc": 1}, label="x", error="Task failed: no")
    gone = result(Status.UNREACHABLE, {"unreachable": True}, host="c")
    assert lines(shown(COMMAND, failed, item, result(Status.FAILED, host="b", looped=True), gone)) == [
        "[ERROR]: Task failed: no",
        "",
        'fatal: [a]: FAILED! => {"msg": "no"}',
        "...ignoring",
        'failed: [b] (item=x) => {"rc": 1}',
        'fatal: [c]: UNREACHABLE! => {"unreachable": true}',
    ]
    assert "fatal: [a]" in shown(COMMAND, failed, display_failed_stderr=True).err


def test_hidden_results_take_their_banner_with_them(shown):
    quiet = {"display_ok_hosts": False, "display_skipped_hosts": False}
    assert shown(COMMAND, result(), result(Status.SKIPPED), **quiet).out == ""
    assert shown(COMMAND, result(), result(Status.CHANGED), **quiet).out.endswith("*\nchanged: [a]\n")


def test_a_free_strategy_repeats_a_banner_only_when_the_task_changes(shown):
    play = events.PlayStarted(1, "", ("a", "b"), (), strategy="free")
    other = TaskStarted(TaskInfo(2, "Other", "ping"))
    out = shown(play, COMMAND, COMMAND, result(), other, result(task=2), result(host="b")).out
    assert [line.rstrip(" *") for line in out.splitlines() if line] == [
        "PLAY",
        "TASK [web : Run]",
        "ok: [a]",
        "TASK [Other]",
        "ok: [a]",
        "TASK [web : Run]",
        "ok: [b]",
    ]


def test_diffs(shown):
    diffs = [{"before": "a\n", "after": "a\nb", "after_header": "/x"}, {"src_binary": 1}, {"prepared": "own"}]
    assert lines(shown(COMMAND, result(Status.CHANGED, {"diff": diffs}))) == [
        "--- before",
        "+++ after: /x",
        "@@ -1 +1,2 @@",
        " a",
        "+b",
        "\\ No newline at end of file",
        "",
        "diff skipped: source file appears to be binary",
        "own",
        "changed: [a]",
    ]


def test_results_as_yaml(shown):
    event = result(data={"stdout": "a \nb\n", "stdout_lines": ["a ", "b"], "list": ["yes", None]})
    assert lines(shown(COMMAND, event, verbosity=1, result_format="yaml")) == [
        "ok: [a] => ",
        "    list:",
        "    - 'yes'",
        "    - null",
        "    stdout: |-",
        "        a",
        "        b",
        "    stdout_lines: <omitted>",
    ]


def test_yaml_blocks_keep_their_indentation_and_lose_what_a_block_cannot_hold(shown):
    event = result(data={"msg": ["  a\n b  \n\n", "a\tb\r\nc\x01\t\n", "a\rb"]})
    expected = ["    - |4-", "          a", "         b", "    - |-", "        a       b", "        c", '    - "a\\rb"']
    assert lines(shown(COMMAND, event, verbosity=1, result_format="yaml"))[2:] == expected


def test_the_ending(shown):
    end = events.RunFinished(
        2, {"b": HostRecap(failed=1), "a": HostRecap(ok=12)}, {"restart": ("b",)}, {"_run": {"k": 1}, "a": {"j": [1]}}
    )
    captured = shown(end, show_custom_stats=True)
    counts = "changed=0    unreachable=0    failed={}    skipped=0    rescued=0    ignored=0   "
    assert lines(captured)[:2] == [f"{'a':26} : ok=12   {counts.format(0)}", f"{'b':26} : ok=0    {counts.format(1)}"]
    assert lines(captured)[5:] == ['\ta: { "j": [  1 ]}', "", '\tRUN: { "k": 1}', ""]
    assert captured.err == "[WARNING]: The handler 'restart' was notified and did not run on b.\n"


def test_warnings_go_to_stderr_once(shown):
    logs = [Log(Level.WARNING, "careful", "a"), Log(Level.WARNING, "careful", "b"), Log(Level.DEPRECATION, "old")]
    assert shown(*logs) == ("", "[WARNING]: careful\n[DEPRECATION WARNING]: old\n")
    assert shown(*logs, deprecation_warnings=False).err == "[WARNING]: careful\n"


def test_only_colour_reaches_the_terminal_and_ends_with_its_line(shown):
    item = ItemFinished("a", 1, Status.OK, {"msg": "\x9b2J"}, always_show=True, label="\x1b[35mx\x1b]0;title\x07")
    assert lines(shown(DEBUG, item)) == ["ok: [a] => (item=x) => {", '    "msg": "\\u009b2J"', "}"]
    coloured = shown(DEBUG, item, force_color=True, ini={("colors", "ok"): "bright blue"})
    assert lines(coloured)[0] == "\x1b[1;34mok: [a] => (item=\x1b[35mx) => {\x1b[0m"


def test_the_summary_has_real_failures_only_and_is_bounded(capfd):
    summary, console = Summary(Settings()), Console(Settings())
    harmless = [result(Status.FAILED, ignored=True), result(Status.FAILED, rescued=True)]
    failures = [result(Status.FAILED, {"msg": "x" * 10**5}, f"h{n}", error="why") for n in range(SHOWN_FAILURES + 2)]
    for event in (COMMAND, *harmless, *failures, events.RunFinished(2, {})):
        summary(event)
    summary.show(console)
    console.flush()
    out = capfd.readouterr().out
    assert (out.count("fatal: [h"), out.count("[ERROR]: why"), out.count("[a]")) == (SHOWN_FAILURES, 1, 0)
    assert "characters left out" in out
    assert f"also failed on h{SHOWN_FAILURES}, h{SHOWN_FAILURES + 1}." in out
    assert "PLAY RECAP" in out
