"""`random` and `shuffle`. Playbooks rely on a seed giving the same values as in Ansible: those of Python's `Random`."""

from __future__ import annotations

from collections.abc import Iterable, Sized
from random import Random, SystemRandom
from typing import Any

from ...core.errors import TemplateError
from ...core.values.convert import type_name


def random(end: Any, start: int | None = None, step: int | None = None, seed: Any = None) -> Any:
    """A number below `end`, or one of its items."""
    draw = _generator(seed).randrange
    if isinstance(end, int):
        return draw(start or 0, end, step or 1)
    return end[draw(_count_choices(end, start, step))]


def _count_choices(choices: Any, start: int | None, step: int | None) -> int:
    if start or step:
        raise TemplateError(f"It has a '{type_name(choices)}', and start and step can only be used with a number.")
    if not isinstance(choices, Sized) or len(choices) == 0:
        raise TemplateError(f"{choices!r} offers no choice: random can only be used on a number, or on some items.")
    return len(choices)


def shuffle(mylist: Any, seed: Any = None) -> Any:
    if not isinstance(mylist, Iterable):
        return mylist
    items = list(mylist)
    _generator(seed or None).shuffle(items)  # here, unlike in `random`, 0 and "" are no seed
    return items


def _generator(seed: Any) -> Random:
    return SystemRandom() if seed is None else Random(seed)
