"""Jinja's own filters, as attributes."""

from typing import Any

from jinja2.filters import FILTERS


def __getattr__(name: str) -> Any:
    if name not in FILTERS:
        raise AttributeError(name)
    return FILTERS[name]
