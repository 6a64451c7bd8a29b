"""Reads an argument spec as a role's meta/argument_specs.yml writes it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from ...core.errors import CallboardError
from ...core.source import origin_of
from .requirements import Requirement, if_equal, if_set, one_of, together
from .spec import Parameter, Spec


def read_argument_spec(options: Mapping[str, Any]) -> Spec:
    return _read_nested({"options": options})


def _read_nested(entry: Mapping[str, Any]) -> Spec:
    """The rules between options are written beside `options`, so the outermost ones have none."""
    parameters = {name: _read_parameter(name, written) for name, written in entry["options"].items()}
    return Spec(parameters, exclusive=entry.get("mutually_exclusive") or (), requirements=list(_requirements(entry)))


def _read_parameter(name: str, entry: Any) -> Parameter:
    if not isinstance(entry, dict) or not isinstance(entry.get("aliases") or [], list):
        message = f"The argument spec of '{name}' must be a dictionary, and its aliases a list."
        raise CallboardError(message, origin_of(name))
    kind = str(entry.get("type") or "str")
    elements = str(entry["elements"]) if entry.get("elements") else None
    holds_dictionaries = kind == "dict" or (kind == "list" and elements == "dict")
    is_nested = holds_dictionaries and entry.get("options") is not None
    if is_nested and not isinstance(entry["options"], dict):
        raise CallboardError(f"The options in the argument spec of '{name}' must be a dictionary.", origin_of(name))
    return Parameter(
        type=kind,
        default=entry.get("default"),
        required=bool(entry.get("required")),
        aliases=entry.get("aliases") or (),
        choices=entry.get("choices"),
        elements=elements,
        no_log=bool(entry.get("no_log")),
        nested=partial(_read_nested, entry) if is_nested else None,
        apply_defaults=bool(entry.get("apply_defaults")),
    )


def _requirements(entry: Mapping[str, Any]) -> Iterator[Requirement]:
    for names in entry.get("required_together") or ():
        yield together(*names)
    for names in entry.get("required_one_of") or ():
        yield one_of(*names)
    for name, value, needed, *one_is_enough in entry.get("required_if") or ():
        yield if_equal(name, value, needed, one_is_enough=any(one_is_enough))
    for name, needed in (entry.get("required_by") or {}).items():
        yield if_set(name, [needed] if isinstance(needed, str) else needed)
