import os

import pytest

from callboard.core.runtime.file_cache import parse_cached
from support.cli import wait_until


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    path = tmp_path / "words"
    path.write_text("one " * 1000)
    return path


def first_word(path, parse=lambda content: content.decode().split()[0]):
    return parse_cached(str(path), parse, str, "test-1")


def test_an_unchanged_file_is_parsed_once(source):
    assert first_word(source) == "one"
    assert first_word(source, parse=lambda content: "parsed again") == "one"


def test_a_change_is_seen_even_with_the_same_size_and_mtime(source):
    before = source.stat()
    assert first_word(source) == "one"

    def rewritten():
        source.write_text("two " * 1000)
        os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
        return source.stat().st_ctime_ns != before.st_ctime_ns

    wait_until(rewritten)
    assert first_word(source) == "two"


@pytest.mark.parametrize("damage", [b"", b"[1, 2]", b"\xff{"])
def test_a_damaged_entry_is_replaced(source, tmp_path, damage):
    first_word(source)
    (entry,) = (tmp_path / "cache").rglob("*.json")
    entry.write_bytes(damage)
    assert first_word(source) == "one"
    assert first_word(source, parse=lambda content: "parsed again") == "one"


def test_a_cache_that_cannot_be_written_is_no_error(source, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert first_word(source) == "one"
