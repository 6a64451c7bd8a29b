import difflib

from hypothesis import given
from hypothesis import strategies as st

from callboard.plugins.callback.diffs import diff_parts
from support.inputs import seeded

files = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n", "+d\n"]), max_size=20)


def shown(before, after, context=3):
    return "".join(text for text, _ in diff_parts({"before": "".join(before), "after": "".join(after)}, context))


@seeded
@given(files, files, st.integers(0, 3))
def test_hunks_are_those_of_a_unified_diff(before, after, context):
    assert shown(before, after, context) == "".join(difflib.unified_diff(before, after, "before", "after", n=context))


def test_a_change_in_a_huge_file_keeps_its_line_numbers():
    before = [f"{n}\n" for n in range(1, 30_001)]
    after = [*before[:19_999], "new\n", *before[20_000:]]
    assert shown(before, after, 1).splitlines()[2:] == ["@@ -19999,3 +19999,3 @@", " 19999", "-20000", "+new", " 20001"]


def test_too_much_to_compare_is_shown_as_replaced():
    rows = shown(["old\n", *["same\n"] * 15_000, "old\n"], ["new\n", *["same\n"] * 15_000, "new\n"]).splitlines()
    assert rows[2] == "@@ -1,15002 +1,15002 @@"
    assert (rows.count("-same"), rows.count("+same")) == (15_000, 15_000)


def test_the_reasons_for_not_comparing():
    parts = diff_parts({"src_binary": 1, "dst_binary": 1, "src_larger": 5, "dst_larger": 6}, 3)
    assert "".join(text for text, _ in parts).splitlines() == [
        "diff skipped: destination file appears to be binary",
        "diff skipped: source file appears to be binary",
        "diff skipped: destination file size is greater than 6",
        "diff skipped: source file size is greater than 5",
    ]
