"""Rules that make one option depend on others. Roles read these messages in `argument_errors`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

# Takes the options that are given or have a default, and says what is wrong with them, if anything.
Requirement = Callable[[Mapping[str, Any]], str | None]


def not_null(*names: str) -> Requirement:
    def check(values: Mapping[str, Any]) -> str | None:
        if all(values.get(name) is not None for name in names):
            return None
        return f"{' and '.join(names)} {'is' if len(names) == 1 else 'are'} required"

    return check


def together(*names: str) -> Requirement:
    def check(values: Mapping[str, Any]) -> str | None:
        if values.keys() >= set(names) or values.keys().isdisjoint(names):
            return None
        return f"parameters are required together: {', '.join(names)}"

    return check


def one_of(*names: str) -> Requirement:
    def check(values: Mapping[str, Any]) -> str | None:
        if values.keys().isdisjoint(names):
            return f"one of the following is required: {', '.join(names)}"
        return None

    return check


def if_equal(name: str, value: object, needed: Sequence[str], *, one_is_enough: bool = False) -> Requirement:
    def check(values: Mapping[str, Any]) -> str | None:
        if name not in values or values[name] != value:
            return None
        missing = [other for other in needed if other not in values]
        if not missing or (one_is_enough and len(missing) < len(needed)):
            return None
        amount = "any" if one_is_enough else "all"
        return f"{name} is {value} but {amount} of the following are missing: {', '.join(missing)}"

    return check


def if_set(name: str, needed: Sequence[str]) -> Requirement:
    def check(values: Mapping[str, Any]) -> str | None:
        missing = [other for other in needed if values.get(other) is None]
        if not missing or values.get(name) is None:
            return None
        return f"missing parameter(s) required by '{name}': {', '.join(missing)}"

    return check
