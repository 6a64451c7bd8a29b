"""Tests of text."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlparse

from ...core.errors import TemplateError
from ..filter.text import as_text, regex_flags

_MATCHERS: dict[str, Callable[[str, str, int], object]] = {
    "match": re.match,
    "search": re.search,
    "fullmatch": re.fullmatch,
    "findall": re.findall,
}


def regex(
    value: Any = "", pattern: str = "", ignorecase: bool = False, multiline: bool = False, match_type: str = "search"
) -> bool:
    if match_type not in _MATCHERS:
        raise TemplateError(f"match_type must be one of {', '.join(_MATCHERS)}, not {match_type!r}.")
    return bool(_MATCHERS[match_type](pattern, as_text(value), regex_flags(ignorecase, multiline)))


def match(value: Any, pattern: str = "", ignorecase: bool = False, multiline: bool = False) -> bool:
    return re.match(pattern, as_text(value), regex_flags(ignorecase, multiline)) is not None


def search(value: Any, pattern: str = "", ignorecase: bool = False, multiline: bool = False) -> bool:
    return re.search(pattern, as_text(value), regex_flags(ignorecase, multiline)) is not None


def uri(value: Any, schemes: Any = None) -> bool:
    try:
        scheme = urlparse(value).scheme
    except (ValueError, TypeError, AttributeError):
        return False
    return not schemes or scheme in schemes


def url(value: Any, schemes: Any = None) -> bool:
    if not uri(value, schemes):
        return False
    parts = urlparse(value)
    return bool(parts.netloc) or parts.scheme == "file"


def urn(value: Any) -> bool:
    return uri(value, ["urn"])
