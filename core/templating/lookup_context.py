"""A lookup is a function of its terms, its options and a context. It returns a list."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from .templar import Templar


class LookupContext(Struct, frozen=True):
    templar: Templar  # has `variables`, `loader` and `settings`
    action: str = ""  # set for `with_*`: the task's action, from which first_found picks its directory


Lookup = Callable[[list[Any], dict[str, Any], LookupContext], list[Any]]
