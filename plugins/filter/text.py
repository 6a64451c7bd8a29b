"""Filters over text."""

from __future__ import annotations

import base64
import re
import shlex
import urllib.parse
from itertools import takewhile
from typing import Any

from ...core.errors import TemplateError
from ...core.values.convert import type_name

_URL_PARTS = ("fragment", "hostname", "netloc", "password", "path", "port", "query", "scheme", "username")
_POSIX_BASIC_ESCAPES = str.maketrans({character: "\\" + character for character in "$*.[\\]^"})

split = str.split


def as_text(value: Any) -> str:
    return value.decode("utf-8", "surrogateescape") if isinstance(value, bytes) else str(value)


def as_bytes(value: Any, encoding: str = "utf-8") -> bytes:
    return value if isinstance(value, bytes) else str(value).encode(encoding, "surrogateescape")


def regex_flags(ignorecase: bool, multiline: bool) -> int:
    return (re.IGNORECASE if ignorecase else 0) | (re.MULTILINE if multiline else 0)


def b64encode(string: Any, encoding: str = "utf-8", urlsafe: bool = False) -> str:
    return base64.b64encode(as_bytes(string, encoding), b"-_" if urlsafe else None).decode()


def b64decode(string: Any, encoding: str = "utf-8", urlsafe: bool = False) -> str:
    return base64.b64decode(as_bytes(string), b"-_" if urlsafe else None).decode(encoding, "surrogateescape")


def quote(a: Any) -> str:
    return shlex.quote("" if a is None else as_text(a))


def regex_replace(
    value: Any = "",
    pattern: str = "",
    replacement: str = "",
    ignorecase: bool = False,
    multiline: bool = False,
    count: int = 0,
    mandatory_count: int = 0,
) -> str:
    result, made = re.subn(pattern, replacement, as_text(value), count=count, flags=regex_flags(ignorecase, multiline))
    if mandatory_count and made != mandatory_count:
        raise TemplateError(f"'{pattern}' must occur {mandatory_count} times, but matches {made} places in '{value}'.")
    return result


def regex_findall(value: Any, regex: str, multiline: bool = False, ignorecase: bool = False) -> list[Any]:
    return re.findall(regex, as_text(value), regex_flags(ignorecase, multiline))


def regex_search(
    value: Any, regex: str, *references: str, ignorecase: bool = False, multiline: bool = False, **_ignored: Any
) -> str | list[str | None] | None:
    """The first match, or the listed groups of it. As in Ansible, other options have no effect."""
    groups = list(map(_referenced_group, references))
    found = re.search(regex, as_text(value), regex_flags(ignorecase, multiline))
    if found is None:
        return None
    return list(map(found.group, groups)) if groups else found.group()


def _referenced_group(reference: str) -> str | int:
    """The group that a text such as `\\1` or `\\g<name>` begins with."""
    first_word = str(reference).partition(" ")[0]
    opening, _, rest = first_word.partition("<")
    if opening == "\\g" and ">" in rest:
        return rest[: rest.rindex(">")]
    digits = "".join(takewhile(str.isdecimal, first_word[1:]))
    if not digits or first_word[0] != "\\":
        raise TemplateError(f"Unknown argument {reference!r}: name a group as \\1 or \\g<name>.")
    return int(digits)


def regex_escape(string: Any, re_type: str = "python") -> str:
    if re_type not in ("python", "posix_basic"):
        fault = "Regex type ({}) not yet implemented" if re_type == "posix_extended" else "Invalid regex type ({})"
        raise TemplateError(f"{fault.format(re_type)}: re_type must be 'python' or 'posix_basic'.")
    text = as_text(string)
    return re.escape(text) if re_type == "python" else text.translate(_POSIX_BASIC_ESCAPES)


def urldecode(string: str) -> str:
    return urllib.parse.unquote_plus(string)


def urlsplit(value: str, query: str = "", alias: Any = None) -> Any:
    """All the parts of a URL, or the one that `query` names. Ansible also takes `alias`, which changes no result."""
    if query and not isinstance(query, str):
        raise TemplateError(f"The part of a URL is named by a string, not by a value of type '{type_name(query)}'.")
    if query and query not in _URL_PARTS:
        raise TemplateError(f"{query!r} is an unknown URL component. There are {', '.join(_URL_PARTS)}.")
    url = urllib.parse.urlsplit(value)
    parts = {name: getattr(url, name) for name in _URL_PARTS}  # a bad port is an error, whichever part is wanted
    return parts[query] if query else parts
