"""Become methods that we know of and do not have."""

from __future__ import annotations

from abc import ABC
from typing import NoReturn

from ...core.errors import CallboardError
from ...core.transport.plugins import Become


class Windows(Become, ABC):
    @classmethod
    def for_tasks(cls, name: str) -> NoReturn:
        raise CallboardError(f"Windows hosts are not supported (the become method is '{name}').")
