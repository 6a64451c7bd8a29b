"""Jinja's own tests, as attributes."""

from typing import Any

from jinja2.tests import TESTS


def __getattr__(name: str) -> Any:
    if name not in TESTS:
        raise AttributeError(name)
    return TESTS[name]
