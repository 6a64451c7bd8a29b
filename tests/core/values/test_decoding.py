import pytest

from callboard.core.errors import ParseError
from callboard.core.values.decoding import decode_text, require_decoded


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_gives_the_encoding(encoding):
    assert decode_text("\ufeffé: 東\r\n".encode(encoding), "f") == "é: 東\r\n"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"a\n\xe9\n", "Line 2 of 'f' is not valid UTF-8"),
        (b"\xef\xbb\xbfa\n\n\xe9", "Line 3 of 'f' is not valid UTF-8"),
        ("Ċ\nb".encode("utf-16")[:-1], "Line 2 of 'f' is not valid UTF-16"),
    ],
)
def test_undecodable_bytes_are_placed(data, words):
    with pytest.raises(ParseError, match=words):
        decode_text(data, "f")


def test_a_lenient_reader_can_refuse_single_lines():
    good, bad = decode_text(b"caf\xc3\xa9\ncaf\xe9", "f", errors="surrogateescape").splitlines()
    require_decoded(good)
    with pytest.raises(ParseError, match="not valid UTF-8"):
        require_decoded(bad)
