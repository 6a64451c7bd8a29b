import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from callboard.core.values.text import clean

PIECES = ["\x1b", "[", "]", "31", "m", "2J", "\x07", "\\", "\x9b", "\x9d", "\r", "\n", "é", "P", "\x00", "\u202e", ";"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tabs\tand\nlines, 日本語", "tabs\tand\nlines, 日本語"),
        ("\x1b[31mred\x1b[0m", "red"),
        ("a\x1b[2J\x1b[Hb", "ab"),
        ("a\x1b]0;title\x07b", "ab"),
        ("\x1b]8;;http://example.org\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("a\x9b2Jb\x08\x7f", "ab"),
        ("one\r\ntwo\rthree", "one\ntwo\nthree"),
        ("\x1b]unfinished\nstill shown\x07", "unfinished\nstill shown"),
        ("safe\u202etxt.exe", "safetxt.exe"),
        ("bad \udcff byte", "bad \ufffd byte"),
    ],
)
def test_clean(text, expected):
    assert clean(text) == expected


def test_only_colour_is_kept_on_request():
    assert clean("\x1b[1;31mred\x1b[2J\x1b[>4;2m\x1b[0m", keep_colour=True) == "\x1b[1;31mred\x1b[0m"


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.booleans())
def test_no_control_character_survives(text, keep_colour):
    cleaned = clean(text, keep_colour=keep_colour)
    if keep_colour:
        cleaned = re.sub(r"\x1b\[[0-9;:]*m", "", cleaned)
    assert not [char for char in cleaned if unicodedata.category(char) in ("Cc", "Cf") and char != "\n"]
