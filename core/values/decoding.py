"""Bytes to text, for files as people really save them."""

from __future__ import annotations

import json
import re

from ..errors import ParseError
from ..source import Origin

_SAVE_AS_UTF8 = "Save the file in the UTF-8 encoding."
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


def decode_text(data: bytes, path: str, *, errors: str = "strict") -> str:
    """UTF-8, UTF-16 or UTF-32 text, without its byte order mark. Line ends are left as they are."""
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        message = f"Line {line} of '{path}' is not valid {error.encoding.upper()} text."
        raise ParseError(message, Origin(path), _SAVE_AS_UTF8) from None


def require_decoded(line: str) -> None:
    """For a line of a file that was read with `errors="surrogateescape"`. The caller gives the error its place."""
    if _ESCAPED_BYTE.search(line):
        raise ParseError("This line is not valid UTF-8 text.", hint=_SAVE_AS_UTF8)
