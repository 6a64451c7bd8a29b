"""A module written for Ansible, as callboard runs it."""

from __future__ import annotations

from ...core.collections import BUILTIN
from ...core.plugin_api.action import Module
from .finders import core_file


def real_module(name: str) -> Module | None:
    return None
