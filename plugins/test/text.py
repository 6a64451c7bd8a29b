"""Tests of text."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import urlparse

from ...core.errors import TemplateError
from ..filter.text import as_text, regex_flags

_MATCH_TYPES = ("search", "match", "fullmatch", "findall")


def regex(
    value: Any = "", pattern: str = "", ignorecase: bool = False, multiline: bool = False, match_type: str = "search"
) -> bool:
    if match_type not in _MATCH_TYPES:
        raise TemplateError(f"Invalid match_type specified. Expected one of: {', '.join(_MATCH_TYPES)}.")
    return bool(getattr(re.compile(pattern, regex_flags(ignorecase, multiline)), match_type)(as_text(value)))


def match(value: Any, pattern: str = "", ignorecase: bool = False, multiline: bool = False) -> bool:
    return regex(value, pattern, ignorecase, multiline, "match")


def search(value: Any, pattern: str = "", ignorecase: bool = False, multiline: bool = False) -> bool:
    return regex(value, pattern, ignorecase, multiline, "search")


def uri(value: Any, schemes: Any = None) -> bool:
    try:
        scheme = urlparse(value).scheme
    except (ValueError, TypeError, AttributeError):
        return False
    return not schemes or scheme in schemes


def url(value: Any, schemes: Any = None) -> bool:
    return uri(value, schemes) and bool((parts := urlparse(value)).netloc or parts.scheme == "file")


def urn(value: Any) -> bool:
    return uri(value, ["urn"])
