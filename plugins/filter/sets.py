"""Lists as sets. Ansible's order is that of a Python set, which for strings changes from run to run."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from jinja2 import Environment, filters, pass_environment

from ...core.errors import TemplateError


@pass_environment
def unique(environment: Environment, a: Any, case_sensitive: bool | None = None, attribute: Any = None) -> list[Any]:
    try:
        return list(filters.sync_do_unique(environment, a, bool(case_sensitive), attribute))
    except TypeError as error:
        if case_sensitive is False or attribute:
            hint = "With case_sensitive or attribute, it cannot fall back on comparing lists and dictionaries whole."
            raise TemplateError(f"{error}.", hint=hint) from error
        return _distinct(a)


def _distinct(items: Iterable[Any]) -> list[Any]:
    found: list[Any] = []
    for item in items:
        if item not in found:
            found.append(item)
    return found


def _as_sets(a: Any, b: Any, operation: Callable[[set[Any], set[Any]], set[Any]]) -> list[Any] | None:
    """None if the items cannot be put in a set."""
    try:
        members = operation(set(a), set(b))
    except TypeError:
        return None
    if any(isinstance(member, str) for member in members):
        # Any order is right, and a steady one keeps a rendered file from changing at every run.
        return [item for item in dict.fromkeys([*a, *b]) if item in members]
    return list(members)


def union(a: Any, b: Any) -> list[Any]:
    members = _as_sets(a, b, set.__or__)
    return _distinct(a + b) if members is None else members


def intersect(a: Any, b: Any) -> list[Any]:
    members = _as_sets(a, b, set.__and__)
    return _distinct(item for item in a if item in b) if members is None else members


def difference(a: Any, b: Any) -> list[Any]:
    members = _as_sets(a, b, set.__sub__)
    return _distinct(item for item in a if item not in b) if members is None else members


def symmetric_difference(a: Any, b: Any) -> list[Any]:
    members = _as_sets(a, b, set.__xor__)
    if members is None:
        return [item for item in union(a, b) if (item in a) != (item in b)]
    return members
