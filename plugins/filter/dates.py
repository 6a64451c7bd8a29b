"""Dates and times."""

from __future__ import annotations

import time
from datetime import datetime
from typing import Any

from ...core.errors import TemplateError


def to_datetime(string: str, format: str = "%Y-%m-%d %H:%M:%S") -> datetime:
    return datetime.strptime(string, format)


def strftime(string_format: str, second: Any = None, utc: bool = False) -> str:
    try:
        seconds = None if second is None else float(second)
    except (TypeError, ValueError):
        raise TemplateError(f"Invalid value for epoch value {second!r}: give the seconds since 1970.") from None
    return time.strftime(string_format, time.gmtime(seconds) if utc else time.localtime(seconds))
