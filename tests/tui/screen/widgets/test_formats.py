import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from callboard.core.errors import CallboardError
from callboard.core.events import TaskInfo
from callboard.tui.model.source import task_lines
from callboard.tui.screen.widgets.formats import MOST_LINES, diff_lines, limited, terminal_lines, yaml_lines
from callboard.tui.screen.widgets.lines import crop, duration, fit, plain, width_of, wrap
from support.screen import NGINX


def text_of(lines):
    return "\n".join(map(plain, lines))


def test_a_result_reads_back_as_the_same_yaml():
    result = {
        "stdout": "one\ntwo\n",
        "list": [{"a": 1, "b": [True, None, [2, 3]]}, "yes", "80", "a: b", "", " x", "last\nline"],
        "empty": {},
        "path": "/etc/hosts",
    }
    text = text_of(yaml_lines(result))
    assert "stdout: |\n  one\n  two\n" in text
    assert yaml.safe_load(text) == result


def test_only_colour_survives_in_output():
    lines = terminal_lines("\x1b]0;title\x07\x1b[2J\x1b[8;31mred\x1b[0m [b]x[/b]\n10%\r90%\rdone\r\n")
    assert text_of(lines) == "red [b]x[/b]\ndone"
    (red,) = [style for text, style in lines[0] if text == "red"]
    assert red.color.number == 1
    assert not red.conceal


def test_a_diff_of_a_large_file_shows_just_the_change():
    before = [f"line {n}\n" for n in range(50_000)]
    after = [*before[:30_000], "new\n", *before[30_001:]]
    shown = text_of(diff_lines({"before": "".join(before), "after": "".join(after)})).splitlines()
    assert shown[0] == "@@ line 29998"
    assert shown[4:6] == ["-line 30000", "+new"]
    assert len(shown) == 9


@pytest.mark.parametrize(
    ("diff", "words"),
    [
        ({"before": {"mode": "0644"}, "after": {"mode": "0600"}}, '+mode: "0600"'),
        ({"before": "a\r\n", "after": "a\n"}, "-a␍"),
        ({"before": "a\n", "after": "a"}, "no line break"),
        ({"prepared": "+nginx"}, "+nginx"),
        ({"dst_binary": 1}, "binary"),
    ],
)
def test_every_kind_of_diff_shows(diff, words):
    assert words in text_of(diff_lines(diff))


def test_what_is_cut_off_is_said_to_be():
    assert "limit" in plain(limited(yaml_lines(list(range(MOST_LINES * 2))))[-1])
    assert "limit" in text_of(yaml_lines(json.loads("[" * 500 + "]" * 500)))
    assert "limit" in plain(limited(yaml_lines(["x" * 200_000] * 100))[-1])
    assert "not shown" in plain(terminal_lines("x" * 1_000_000)[0])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("ab 東京é", max_size=60), st.integers(4, 30))
def test_text_fits_its_cells(text, width):
    line = [(text[:7], "bold"), (text[7:], "")]
    rows = wrap(line, width)
    assert all(width_of(row) <= width for row in rows)
    assert "".join(map(plain, rows)).replace(" ", "") == text.replace(" ", "")
    assert width_of([(fit(text, width), "")]) == width
    assert width_of(crop(line, width)) <= width


def test_durations():
    assert [duration(s) for s in (0.04, 9.96, 59.6, 754, 7_300)] == ["0.0s", "10s", "1m00", "12m34", "2h01"]


def test_a_task_has_just_its_own_lines():
    assert [number for number, _ in task_lines(TaskInfo(1, "", "", path=NGINX, line=5))] == [5, 6, 7, 8]


@pytest.mark.parametrize(("content", "words"), [("$ANSIBLE_VAULT;1.1;AES256\n61\n", "encrypted"), ("", "no longer")])
def test_a_source_that_cannot_be_shown_says_why(tmp_path, content, words):
    (tmp_path / "tasks.yml").write_text(content)
    with pytest.raises(CallboardError, match=words):
        task_lines(TaskInfo(1, "", "", path="tasks.yml", line=2))
