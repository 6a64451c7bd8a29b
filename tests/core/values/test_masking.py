import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from callboard.core.values import masking
from callboard.core.values.masking import MASK, StreamMasker, mask


@pytest.fixture(autouse=True)
def no_secrets(monkeypatch):
    monkeypatch.setattr(masking, "listener", None)
    masking.forget()
    yield
    masking.forget()


def streamed(pieces):
    masker = StreamMasker()
    return "".join(map(masker.feed, pieces)) + masker.flush()


def test_masks_deeply_and_leaves_the_original_alone():
    masking.add_secret("hunter2")
    masking.add_secret("123456")
    value = {"msg": "it is hunter2!", "hunter2": [("xhunter2x",), 123456, 1234567, None, True]}
    assert mask(value) == {"msg": f"it is {MASK}!", MASK: [(f"x{MASK}x",), MASK, 1234567, None, True]}
    assert value["msg"] == "it is hunter2!"


def test_clean_data_comes_back_as_the_same_object():
    masking.add_secret("hunter2")
    value = {"a": ["b", {"c": 1.5}]}
    assert mask(value) is value


def test_vaulted_values_are_masked_only_on_request_and_in_streams():
    masking.add_sensitive("db-token")
    assert mask("db-token") == "db-token"
    assert mask("db-token", sensitive=True) == streamed(["db-", "token"]) == MASK


def test_overlapping_secrets_leave_no_piece():
    masking.add_secret("abcdef")
    masking.add_secret("defghi")
    assert mask("<abcdefghi>") == f"<{MASK}>"


def test_a_short_secret_is_masked_only_as_a_word():
    masking.add_secret("e")
    assert mask("e: the end, e") == f"{MASK}: the end, {MASK}"


def test_a_result_keeps_its_own_keys():
    masking.add_secret("changed")
    assert mask({"changed": True, "msg": "changed"}) == {"changed": True, "msg": MASK}


def test_quoted_and_split_forms():
    secret = 'pä"ss\\word\nsecond line'
    masking.add_secret(secret)
    assert mask(json.dumps(secret)) == f'"{MASK}"'
    assert mask(repr(secret)) == f"'{MASK}'"
    assert mask(secret.splitlines()) == [MASK, MASK]


def test_thousands_of_values():
    for number in range(3000):
        masking.add_sensitive(f"token-{number:05}")
    assert mask("a token-02999 b token-9", sensitive=True) == f"a {MASK} b token-9"


def test_the_listener_hears_each_secret_once(monkeypatch):
    heard = []
    monkeypatch.setattr(masking, "listener", lambda *news: heard.append(news))
    for value in ("one-secret", "one-secret", "", " "):
        masking.add_secret(value)
    masking.add_sensitive("one-secret")
    assert heard == masking.known() == [(False, "one-secret"), (True, "one-secret")]


def test_a_stream_holds_back_only_what_may_become_a_secret():
    masking.add_secret("hunter2")
    masker = StreamMasker()
    assert masker.feed("progress 10%\n") == "progress 10%\n"
    assert masker.feed("pass: hunt") == "pass: "
    assert masker.feed("ing, hunte") == "hunting, "
    assert masker.feed("r2") == MASK
    assert masker.feed(" hun") + masker.flush() == " hun"


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.lists(st.text("ab-", min_size=1, max_size=6), max_size=4), st.lists(st.text("ab-", max_size=5), max_size=10))
def test_a_stream_is_masked_alike_wherever_it_is_cut(secrets, pieces):
    masking.forget()
    for secret in secrets:
        masking.add_secret(secret)
    assert streamed(pieces) == mask("".join(pieces))


def test_a_long_list_of_lines_is_masked_like_a_short_one():
    masking.add_secret("hunter2")
    masking.add_secret("abc")
    lines = ["hun", "ter2", "abcd"] * 1000
    assert masking.mask(lines) is lines
    assert masking.mask([*lines, "a hunter2", "abc", *lines]) == [*lines, "a ********", "********", *lines]
