"""Keeps facts in a cache plugin."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import Any

from . import fork
from .messages import PluginSetup
from .values import from_ansible


def load(setup: PluginSetup) -> None:
    _plugin(setup)


def read(setup: PluginSetup, host: str) -> Any:
    try:
        return from_ansible(_plugin(setup).get(host))
    except KeyError:
        return {}


def write(setup: PluginSetup, host: str, facts: dict[str, Any]) -> None:
    _plugin(setup).set(host, facts)


def forget(setup: PluginSetup, host: str) -> None:
    with suppress(KeyError):
        _plugin(setup).delete(host)


@cache
def _plugin(setup: PluginSetup) -> Any:
    return fork.load_plugin(setup)
