"""The machine that a job's action talks to: its own host, its delegate or the controller."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ...loader import DataLoader
from ...plugin_api.play_context import PlayContext
from ...settings import Settings
from ...templating import Templar
from ...transport.play_context import make_play_context, python_places


class Destination(Struct, dict=True, kw_only=True):
    """Its variables and its PlayContext are worked out only if the action uses them."""

    host: str
    keywords: Mapping[str, Any]  # the task's connection keywords, rendered
    make_templar: Callable[[], Templar]
    settings: Settings
    lock_descriptor: int
    connect_timeout: int | None = None  # in place of the user's
    path: str | None = None  # the PATH that the task's `environment` sets

    @cached_property
    def templar(self) -> Templar:
        return self.make_templar()

    @cached_property
    def play_context(self) -> PlayContext:
        context = make_play_context(self.settings, self.host, self.keywords, self.templar, self.lock_descriptor)
        if self.path:
            context = replace(context, python_places=python_places(context.python, self.path))
        if self.connect_timeout and "timeout" in context.options:
            return replace(context, options={**context.options, "timeout": self.connect_timeout})
        return context

    def as_controller(self, loader: DataLoader) -> Destination:
        variables = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
        templar = Templar(variables, loader, self.settings)
        return replace(self, host="localhost", keywords={"become": False}, make_templar=lambda: templar)
