"""Filters over text."""

from __future__ import annotations

import base64
import re
import shlex
import urllib.parse
from typing import Any

from ...core.errors import TemplateError

_COMMENT_STYLES = {
    "plain": {"decoration": "# "},
    "erlang": {"decoration": "% "},
    "c": {"decoration": "// "},
    "cblock": {"beginning": "/*", "decoration": " * ", "end": " */"},
    "xml": {"beginning": "<!--", "decoration": " - ", "end": "-->"},
}
_URL_PARTS = ("fragment", "hostname", "netloc", "password", "path", "port", "query", "scheme", "username")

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
    result, made = re.compile(pattern, regex_flags(ignorecase, multiline)).subn(replacement, as_text(value), count)
    if mandatory_count and made != mandatory_count:
        raise TemplateError(f"'{pattern}' should match {mandatory_count} times, but matches {made} times in '{value}'")
    return result


def regex_findall(value: Any, regex: str, multiline: bool = False, ignorecase: bool = False) -> list[Any]:
    return re.findall(regex, as_text(value), regex_flags(ignorecase, multiline))


def regex_search(value: Any, regex: str, *references: str, **options: Any) -> Any:
    groups = [_group(reference) for reference in references]
    flags = regex_flags(options.get("ignorecase", False), options.get("multiline", False))
    if (match := re.search(regex, as_text(value), flags)) is None:
        return None
    return [match[group] for group in groups] if groups else match[0]


def _group(reference: str) -> str | int:
    if named := re.match(r"\\g<(\S+)>", reference):
        return named[1]
    if numbered := re.match(r"\\(\d+)", reference):
        return int(numbered[1])
    raise TemplateError(f"Unknown argument {reference!r}: name a group as \\1 or \\g<name>.")


def regex_escape(string: Any, re_type: str = "python") -> str:
    if re_type == "python":
        return re.escape(as_text(string))
    if re_type == "posix_basic":
        return re.sub(r"[][.^$*\\]", r"\\\g<0>", as_text(string))
    if re_type == "posix_extended":
        raise TemplateError(f"Regex type ({re_type}) not yet implemented")
    raise TemplateError(f"Invalid regex type ({re_type})")


def comment(text: str, style: str = "plain", **options: Any) -> str:
    if style not in _COMMENT_STYLES:
        raise TemplateError(f"Invalid style {style!r}. Available styles: {', '.join(_COMMENT_STYLES)}")
    chosen = {**_COMMENT_STYLES[style], **options}
    newline, decoration = chosen.get("newline", "\n"), chosen["decoration"]
    bare = decoration.rstrip()
    prefix, postfix = chosen.get("prefix", bare), chosen.get("postfix", bare)
    head = f"{chosen['beginning']}{newline}" if chosen.get("beginning") else ""
    if prefix:
        head += (newline if prefix == newline else f"{prefix}{newline}") * int(chosen.get("prefix_count", 1))
    body = (decoration + text.replace(newline, newline + decoration)).replace(decoration + newline, bare + newline)
    tail = f"{newline}{postfix}" * chosen.get("postfix_count", 1)
    if chosen.get("end"):
        tail += f"{newline}{chosen['end']}"
    return f"{head}{body}{tail}"


def urldecode(string: str) -> str:
    return urllib.parse.unquote_plus(string)


def urlsplit(value: str, query: str = "", alias: str = "urlsplit") -> Any:
    url = urllib.parse.urlsplit(value)
    parts = {name: getattr(url, name) for name in _URL_PARTS}
    if query and query not in parts:
        raise TemplateError(f"{alias}: unknown URL component: {query}")
    return parts[query] if query else parts
