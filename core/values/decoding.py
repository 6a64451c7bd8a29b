"""Bytes to text, for files as people really save them."""

from __future__ import annotations

import codecs

from ..errors import ParseError
from ..source import Origin

_MARKS = (  # UTF-32's little-endian mark starts with UTF-16's, so it comes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero byte beside each ASCII character.
    zeros = [byte == 0 for byte in data[:4]]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    if zeros == [True, False, True, False]:
        return "utf-16-be"
    return "utf-8"


def decode_text(data: bytes, path: str, *, comments: tuple[bytes, ...] = ()) -> str:
    """The text of a user's file, without its byte order mark. Line ends are left as they are.

    A line that starts with one of `comments` may be in any encoding.
    """
    encoding = encoding_of(data)
    if comments and encoding == "utf-8" and not data.isascii():
        data = b"\n".join(b"" if line.lstrip().startswith(comments) else line for line in data.splitlines())
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ParseError(
            f"Line {line} of '{path}' is not valid {encoding.upper()} text.",
            Origin(path),
            "Save the file in the UTF-8 encoding.",
        ) from None
