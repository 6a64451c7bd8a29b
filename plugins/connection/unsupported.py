"""Connections that we know of and do not have."""

from __future__ import annotations

from typing import NoReturn

from ...core.errors import CallboardError
from ...core.transport.plugins import BaseConnection


class Windows(BaseConnection):
    @classmethod
    def for_tasks(cls, name: str) -> NoReturn:
        raise CallboardError(f"Windows hosts are not supported (the connection is '{name}').")
